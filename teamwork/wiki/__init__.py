"""Canon as Markdown, in a git repository for each project. The database is the source."""
