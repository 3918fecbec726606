"""Turns sessions and documents into proposals."""

import mori_client.old_names  # noqa: F401
