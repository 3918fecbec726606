"""Finds credentials in text: by their own shape, by the name they are given, or by their place."""
