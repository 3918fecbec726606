"""Everything that comes in: sessions, their events, and documents."""
