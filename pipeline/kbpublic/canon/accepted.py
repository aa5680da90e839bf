"""Reads `knowledge/public-kb.accepted`: the findings that the owner has reviewed."""

from dataclasses import dataclass

from kbpublic.canon.resolver import Root
from kbpublic.canon.toml import Table

ACCEPTED_FILE = "knowledge/public-kb.accepted"
VERSION = 1
DOUBT = "doubt"


@dataclass(frozen=True)
class Entry:
    path: str
    rule: str
    hash: str


def read_entries(primary: Root) -> tuple[str, list[Entry]]:
    """The file's text, and what it lists."""
    source = primary.source
    text = primary.control_text(ACCEPTED_FILE) or ""
    table = Table.parse(text, f"{primary.name_of(ACCEPTED_FILE)} in {source.label}")
    table.require_version(VERSION)
    return text, [
        Entry(source.layout.path(row.text("path")), row.text("rule"), row.text("hash"))
        for row in table.tables("accepted")
    ]
