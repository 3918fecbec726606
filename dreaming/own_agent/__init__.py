"""Dreams that a person's own agent does, on their machine."""
