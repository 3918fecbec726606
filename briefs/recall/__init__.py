"""Recall: the few approved memories that bear on a prompt."""
