"""One session's unfinished work, passed to the next."""
