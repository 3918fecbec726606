"""The Django project. Keep this light: `mori hook` passes through it on every tool call."""
