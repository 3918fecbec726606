"""The team's skills, and which machines have them."""
