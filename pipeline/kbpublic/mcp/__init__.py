"""The read-only MCP server. It needs the extra `mcp`."""
