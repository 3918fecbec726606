"""Advice from the model."""
