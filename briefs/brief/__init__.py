"""The brief: what a session is told at its start, and after a compaction."""
