"""Uploaded files, and the parsers that split them into sections."""
