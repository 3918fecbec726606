"""What passes to the next session: handoffs and the brief."""
