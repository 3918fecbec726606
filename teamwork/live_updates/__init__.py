"""What `mori watch` shows, and its copy on NATS."""
