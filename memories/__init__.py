"""Projects, memories, their versions, the audit log and the search index."""
