"""Finding projects, and narrowing lists to one."""
