"""Follows a session's events, and keeps a handoff for each unfinished task."""
