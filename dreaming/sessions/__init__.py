"""Dreaming agents' sessions. Start at `pipeline.dream`."""
