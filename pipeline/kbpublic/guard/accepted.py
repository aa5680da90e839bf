"""`knowledge/public-kb.accepted`: findings that the owner has reviewed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Canons
from kbpublic.canon.toml import Table
from kbpublic.guard import rules
from kbpublic.guard.checked import CheckedFile, passage_hash
from kbpublic.guard.copies.matching import Exempt
from kbpublic.guard.copies.words import SHINGLE

ACCEPTED_FILE = "knowledge/public-kb.accepted"
VERSION = 1
COPY_RULES = ("org-copy", "private-copy")
# The cut finds the broken links.
RULES = (*(rule.name for rule in rules.RULES if rule.acceptable), "broken-link")

_HEADER = f"# Findings reviewed with `kbpublic accept`. Commit this file.\nversion = {VERSION}\n"


@dataclass(frozen=True)
class Entry:
    path: str
    rule: str
    hash: str


@dataclass
class Accepted:
    """Remembers which entries were of use, so that the others can be reported."""

    text: str
    entries: dict[tuple[str, str], list[Entry]]
    used: set[Entry] = field(default_factory=set)

    @classmethod
    def read(cls, canons: Canons) -> "Accepted":
        source = canons.primary.source
        text = canons.primary.control_text(ACCEPTED_FILE) or ""
        table = Table.parse(text, f"{ACCEPTED_FILE} in {source.label}")
        table.require_version(VERSION)
        entries: dict[tuple[str, str], list[Entry]] = {}
        for row in table.tables("accepted"):
            entry = Entry(row.text("path"), row.text("rule"), row.text("hash"))
            entries.setdefault((fold(entry.path), entry.rule), []).append(entry)
        return cls(text, entries)

    def unaccepted(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self._covers(finding)]

    def own_passages(self, file: CheckedFile, rule: str) -> Exempt:
        """By their words, not by a finding: the hook and a build can see a copy end differently."""
        own = Exempt()
        for entry in self.entries.get((fold(file.path), rule), ()):
            if place := file.find_passage(entry.hash):
                self.used.add(entry)
                start, end = place
                own.shingles.update(file.fingerprint.shingles[start : end - SHINGLE + 1])
                if end - start == len(file.words):
                    own.digests.add(file.fingerprint.digest)
        return own

    def unused(self) -> list[Entry]:
        return [
            entry for group in self.entries.values() for entry in group if entry not in self.used
        ]

    def text_with(self, entries: Iterable[Entry], reason: str) -> str:
        """Appends, so that the owner's comments stay."""
        text = self.text.rstrip("\n") + "\n" if self.text.strip() else _HEADER
        for entry in entries:
            fields = {"path": entry.path, "rule": entry.rule, "hash": entry.hash, "reason": reason}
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
    if finding.rule not in RULES or finding.path is None:
        return None
    return Entry(finding.path, finding.rule, finding.passage or passage_hash(finding.message))


def _quoted(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
