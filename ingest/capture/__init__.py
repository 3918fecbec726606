"""Sessions and their events, as agents' hooks send them."""
