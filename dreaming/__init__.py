"""Turns sessions and documents into proposals."""
