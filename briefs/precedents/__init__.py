"""Precedents: what earlier sessions, commits and reviews settled, quoted without review."""
