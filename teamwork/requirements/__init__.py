"""A project's requirements."""
