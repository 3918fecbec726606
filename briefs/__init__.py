"""What an agent is told: the brief at a start, and recall as it works."""
