"""The MCP tools. Importing a module registers its tools."""

from mori.mcp_tools import advising, history, reading, reviewing, sessions, team, writing

__all__ = ["advising", "history", "reading", "reviewing", "sessions", "team", "writing"]
