"""Finds statements in prose. It keeps people's own sentences, and rewrites nothing."""
