"""How often each memory is told and read."""
