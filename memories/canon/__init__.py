"""Memories themselves: their content, scopes, pins and versions, and `write_memory`."""
