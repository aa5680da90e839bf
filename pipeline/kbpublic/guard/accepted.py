"""`knowledge/public-kb.accepted`: findings that the owner has reviewed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold
from kbpublic.canon.accepted import ACCEPTED_FILE, DOUBT, VERSION, Entry, read_entries
from kbpublic.canon.layout import Layout
from kbpublic.canon.resolver import Canons
from kbpublic.canon.wording import with_names
from kbpublic.guard import rules
from kbpublic.guard.checked import CheckedFile, passage_hash
from kbpublic.guard.copies.matching import Exempt
from kbpublic.guard.copies.words import SHINGLE

__all__ = [
    "ACCEPTED_FILE",
    "COPY_RULES",
    "RULES",
    "VERSION",
    "Accepted",
    "Entry",
    "as_reported",
    "entry_for",
]

COPY_RULES = ("org-copy", "org-retold", "private-copy", "withheld-import")
# The cut finds the broken links and the doubts.
RULES = (*(rule.name for rule in rules.RULES if rule.acceptable), "broken-link", DOUBT)

_HEADER = f"# Findings reviewed with `kbpublic accept`. Commit this file.\nversion = {VERSION}\n"


@dataclass
class Accepted:
    """Remembers which entries were of use, so that the others can be reported."""

    text: str
    entries: dict[tuple[str, str], list[Entry]]
    used: set[Entry] = field(default_factory=set)
    layout: Layout = field(default_factory=Layout)

    @classmethod
    def read(cls, canons: Canons) -> "Accepted":
        text, listed = read_entries(canons.primary)
        entries: dict[tuple[str, str], list[Entry]] = {}
        for entry in listed:
            entries.setdefault((fold(entry.path), entry.rule), []).append(entry)
        return cls(text, entries, layout=canons.primary.source.layout)

    def unaccepted(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self._covers(finding)]

    def own_passages(self, file: CheckedFile, rule: str) -> Exempt:
        """By their words, not by a finding: the hook and a build can see a copy end differently."""
        own = Exempt()
        for entry in self.entries.get((fold(file.path), rule), ()):
            literals = file.find_literals(entry.hash)
            if place := file.find_passage(entry.hash):
                start, end = place
                literals = file.literals_among(start, end)
                own.shingles.update(file.fingerprint.pairs[start : end - 1])
                own.shingles.update(file.fingerprint.shingles[start : end - SHINGLE + 1])
                if end - start == len(file.words):
                    own.digests.add(file.fingerprint.digest)
            if literals is not None:
                self.used.add(entry)
                own.shingles.update(file.fingerprint.literals[at] for at in literals)
        return own

    def unused(self) -> list[Entry]:
        return [
            entry for group in self.entries.values() for entry in group if entry not in self.used
        ]

    def text_with(self, entries: Iterable[Entry], reason: str) -> str:
        """Appends, so that the owner's comments stay."""
        text = self.text.rstrip("\n") + "\n" if self.text.strip() else _HEADER
        for entry in entries:
            path = self.layout.name(entry.path)
            fields = {"path": path, "rule": entry.rule, "hash": entry.hash, "reason": reason}
            text += "\n[[accepted]]\n" + "".join(f"{k} = {_quoted(v)}\n" for k, v in fields.items())
        return text

    def _covers(self, finding: Finding) -> bool:
        entry = entry_for(finding)
        known = self.entries.get((fold(entry.path), entry.rule), ()) if entry else ()
        matching = [other for other in known if entry and other.hash == entry.hash]
        self.used.update(matching)
        return bool(matching)


def entry_for(finding: Finding) -> Entry | None:
    """None for a finding that cannot be accepted."""
    is_for_the_page_to_settle = finding.rule == DOUBT and finding.passage is None
    if finding.rule not in RULES or finding.path is None or is_for_the_page_to_settle:
        return None
    return Entry(finding.path, finding.rule, finding.passage or passage_hash(finding.message))


def as_reported(canons: Canons, findings: list[Finding]) -> list[Finding]:
    """With their owner's names for files. That changes messages, which must not change an entry."""
    return [
        replace(named, passage=entry.hash)
        if named != found and (entry := entry_for(found))
        else named
        for found, named in zip(findings, with_names(canons, findings), strict=True)
    ]


def _quoted(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
