"""`mori mcp`: the bridge between an agent and the server's MCP tools."""
