"""Answers for a lead: what is behind a file, what happened lately, and what a source says."""
