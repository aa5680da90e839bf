"""`kbpublic mcp`."""

from importlib.util import find_spec

import click

from kbpublic.errors import KbError


@click.command()
def mcp() -> int:
    """Serve the canons, or one slice, to an agent: read-only MCP over stdio."""
    if not all(map(find_spec, ("mcp", "httpx2", "pydantic"))):
        raise KbError("The MCP server needs kbpublic's extra `mcp`. Install kbpublic[mcp].")
    raise KbError("The MCP server is not built yet.")
