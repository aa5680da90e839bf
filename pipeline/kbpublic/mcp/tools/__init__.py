"""The tools: each module holds one's arguments, answer and call."""

from typing import Any

from kbpublic.mcp.contract import Tool
from kbpublic.mcp.tools import card, change, issue, read, route, search

TOOLS: tuple[Tool[Any, Any], ...] = (
    search.TOOL,
    change.TOOL,
    issue.TOOL,
    route.TOOL,
    read.FILE_TOOL,
    read.HOT_TOOL,
    card.TOOL,
)
