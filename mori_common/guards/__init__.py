"""Guards: checks that are approved with a memory, and that a program applies with no model."""
