"""Background work. It is always a row in the database; a message only wakes a worker."""
