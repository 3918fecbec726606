"""What leaves the store as it changes: the wiki and live updates."""
