"""Memories themselves: their content, scopes, pins and versions, and the one write."""
