"""Messages and tasks between agents."""
