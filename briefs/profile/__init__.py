"""What follows one person across projects, machines and agents."""
