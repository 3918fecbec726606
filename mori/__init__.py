"""Assembly. Keep this file light: `mori hook` passes through it on every tool call."""

import mori_client.old_names  # noqa: F401
