"""Digests and alerts, by email and to chats. Nothing is sent until someone sets up a channel."""
