"""What people and agents send each other."""
