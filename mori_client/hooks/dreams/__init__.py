"""This machine's part in dreams."""
