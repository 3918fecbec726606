"""Removing data: when it expires, and when a secret has leaked."""
