"""Assembly. Keep this file light: `mori hook` passes through it on every tool call."""
