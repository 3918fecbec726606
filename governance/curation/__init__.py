"""Keeping memory true: editing, retiring, flags and standards."""
