"""Distilling ingested documents, and choosing which findings to propose."""
