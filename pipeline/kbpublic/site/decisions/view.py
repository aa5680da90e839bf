"""What the panel, the log and the graph all need: the records, their URLs and the words."""

import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kbpublic.adr.model import KINDS, Record, Relation
from kbpublic.site.navigation import short
from kbpublic.site.raw_html import escape

INDEX_FORMAT = 1
INDEX_NAME = "index.json"

_LONGEST_TITLE = 160
_SHORT_NAME = 32


@dataclass(frozen=True)
class DecisionView:
    """URLs are percent-encoded and start at the site's top. `urls` and `roots` go by path.

    `svg_href` is the attribute that holds the address of a link in the graph.
    """

    records: Mapping[str, Record]
    urls: Mapping[str, str]
    log_url: str
    index_url: str
    strings: Mapping[str, str]
    roots: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    svg_href: str = "href"

    @cached_property
    def folders(self) -> dict[str, list[Record]]:
        """Each folder's records, oldest first."""
        found: dict[str, list[Record]] = {}
        for record in self.records.values():
            found.setdefault(posixpath.dirname(record.path), []).append(record)
        return found

    @cached_property
    def in_order(self) -> list[Record]:
        return [record for records in self.folders.values() for record in records]

    @cached_property
    def root_ids(self) -> list[str]:
        return sorted({root for path in self.records for root in self.roots.get(path, ())})

    def href(self, from_url: str, url: str) -> str:
        return escape(("../" * from_url.count("/") or "./") + url)

    def link(self, from_url: str, record: Record) -> str:
        number = f"<b>{escape(record.name)}</b> " if record.label else ""
        href = self.href(from_url, self.urls[record.path])
        return f'<a href="{href}">{number}{escape(short(record.title, _LONGEST_TITLE))}</a>'

    def short_name(self, record: Record) -> str:
        return record.name or short(record.title, _SHORT_NAME)

    def badge(self, record: Record) -> str:
        word = self.strings[f"status_{record.standing}"]
        return f'<span class="kb-badge kb-{record.standing}">{word}</span>'

    def headed(self, record: Record) -> dict[str, list[Relation]]:
        """Its relations by the key of their heading, strongest first.

        A supersession that never took effect has a heading of its own.
        """
        found: dict[str, list[Relation]] = {}
        for relation in sorted(record.relations, key=lambda each: KINDS.index(each.kind)):
            key: str = relation.kind
            effect = record.effect(relation, self.records[relation.path])
            if key in ("supersedes", "superseded_by") and effect in ("proposed", "rejected"):
                key += f"_{effect}"
            found.setdefault(key, []).append(relation)
        return found

    def filter_classes(self, record: Record) -> str:
        """A root goes by its position, since its id is the user's text."""
        roots = (f" kb-r{self.root_ids.index(root)}" for root in self.roots.get(record.path, ()))
        return f"kb-entry kb-{record.standing}{''.join(roots)}"

    def index_json(self) -> bytes:
        records = [
            record.to_json()
            | {"url": self.urls[record.path], "roots": self.roots.get(record.path, ())}
            for record in self.in_order
        ]
        text = json.dumps({"format": INDEX_FORMAT, "records": records}, ensure_ascii=False)
        return f"{text}\n".encode()
