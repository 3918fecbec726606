"""Distilling with a language model."""
