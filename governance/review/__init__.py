"""What a reviewer is asked to decide, and in what order."""
