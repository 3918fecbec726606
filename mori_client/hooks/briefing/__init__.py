"""Fetches the brief, handoffs and team notices, and puts them before the agent."""
