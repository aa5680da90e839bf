"""Reads the sources of imports as they are now, with the verdicts of their own canon."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Literal

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.reading import extract_text
from kbpublic.canon.imports import Import, read_imports
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import read_settings
from kbpublic.cut import rules
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.policy import Policy, read_policies
from kbpublic.cut.run import cut_around
from kbpublic.cut.text import Text
from kbpublic.slice.model import GROUP

_CLOSED_TO_ALL = (rules.hard_zone, rules.housekeeping, rules.ignore, *rules.CONTENT_RULES)


@dataclass(frozen=True)
class Stale:
    path: str
    root: str
    source: str
    why: Literal["changed", "removed", "withheld"]

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def alone(canons: Canons, root: Root) -> Canons:
    """A root under its own settings, were it the primary."""
    settings = read_settings(root.source)
    settings = replace(settings, legacy_encoding=settings.legacy_encoding or root.encoding)
    return Canons((replace(root, is_primary=True),), settings, canons.config).with_settings(
        settings
    )


def current(source: Canons, paths: Collection[str]) -> dict[str, Import | UnreadableError]:
    """What an import of each path would record. `source` comes from `alone`."""
    group = read_policies(source.for_audience(GROUP))[0]
    found: dict[str, Import | UnreadableError] = {}
    wanted = set(paths)
    for file, made in cut_around(source, wanted).decisions.items():
        if file.path in wanted:
            try:
                found[file.path] = _as_import(file, made, group)
            except UnreadableError as problem:
                found[file.path] = problem
    return found


def same_content(one: Import, other: Import) -> bool:
    return (one.sha256 or one.text) == (other.sha256 or other.text)


def stale_imports(canons: Canons) -> Iterator[Stale]:
    """Of the roots that are mounted as folders, under their names on disk."""
    for each in _stale(canons):
        source = canons.name_of(each.root, each.source)
        yield replace(each, path=canons.primary.name_of(each.path), source=source)


def _stale(canons: Canons) -> Iterator[Stale]:
    imports = read_imports(canons.primary)
    for root in canons.read_only:
        own = [each for each in imports if each.root == root.id]
        if not own or root.is_sealed:
            continue
        entries = {each: root.source.find(each.source) for each in own}
        try:
            found = current(alone(canons, root), [e.path for e in entries.values() if e])
        except KbError:  # A canon whose rules cannot be read publishes nothing.
            yield from (Stale(each.path, root.id, each.source, "withheld") for each in own)
            continue
        for each, entry in entries.items():
            now = found.get(entry.path) if entry else None
            if now is None:
                yield Stale(each.path, root.id, each.source, "removed")
            elif isinstance(now, UnreadableError) or (now.withheld and not each.withheld):
                yield Stale(each.path, root.id, each.source, "withheld")
            elif not same_content(each, now) or (each.withheld and not now.withheld):
                yield Stale(each.path, root.id, each.source, "changed")


def _as_import(file: Candidate, made: Decision, group: Policy) -> Import:
    root = file.policy.root
    record = Import(path=file.path, root=root.id, source=file.path)
    if made.verdict == "withhold":
        is_closed = rules.first_withholding(_CLOSED_TO_ALL, replace(file, policy=group))
        record = replace(record, withheld=made.rule, for_group=not is_closed)
    if file.is_page:
        above = Text(file.text[: file.marker], dialect=file.dialect)
        visible = above.settled(hidden_edits).content
        return replace(record, text=file.text, visible=None if visible == file.text else visible)
    data = root.source.read(file.entry)
    text = root.readable_text(file.path, data)
    if text is None:
        digest = hashlib.sha256(data).hexdigest()
        return replace(record, sha256=digest, text=extract_text(file.path, data).text)
    return replace(record, text=text)
