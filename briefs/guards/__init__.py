"""What guards have done, and what one would have done."""
