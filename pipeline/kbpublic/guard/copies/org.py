"""`org-copy`: the organisation's text in the primary."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import read_settings
from kbpublic.cut.attachments import listed
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.model import Cut, Shipped
from kbpublic.cut.policy import Policy, read_policies
from kbpublic.cut.rules import CONTENT_RULES, PATH_RULES, Rule, first_withholding, no_marker
from kbpublic.cut.run import cut_around
from kbpublic.cut.text import Text
from kbpublic.guard.checked import Suspect
from kbpublic.guard.context import IMPORT_LIST, Context
from kbpublic.guard.copies.findings import copy_finding
from kbpublic.guard.copies.fingerprints import Fingerprint, file_fingerprint
from kbpublic.guard.copies.matching import Copy, Own, find_copies
from kbpublic.guard.copies.renames import Earlier

RULE = "org-copy"

Innocent = Callable[[], Iterable[Fingerprint]]
EarlierPaths = Callable[[Iterable[str]], dict[str, Earlier]]


def copies_in_added_text(
    context: Context, added: Mapping[Suspect, Own], had_before: Innocent
) -> list[tuple[Suspect, Finding]]:
    suspects = {
        suspect: own for suspect, own in added.items() if not context.is_reviewed(suspect.path)
    }
    for suspect, own in suspects.items():
        own.shingles |= (accepted := context.accepted.own_passages(suspect, RULE)).shingles
        own.digests |= accepted.digests
    copies = _copies(context, suspects, had_before)
    return [(copy.suspect, _finding(root, copy)) for root, copy in copies]


def copies_in_public_text(
    context: Context, result: Cut, earlier_paths: EarlierPaths, shipped_before: Innocent = tuple
) -> list[Finding]:
    """The organisation was seeded from the primary, so its public text at a path is ours too."""
    if not context.canons.organisations:
        return []
    primary = context.canons.primary.id
    ours = [
        shipped
        for shipped in result.shipped.values()
        if shipped.file.root == primary and not context.is_reviewed(shipped.file.path)
    ]
    attachments = [shipped.file.path for shipped in ours if not shipped.file.is_page]
    seeded = [_Seeded(context.canons, root, attachments) for root in context.canons.organisations]
    suspects: dict[Suspect, Own] = {}
    for shipped in ours:
        if not any(org.has_unchanged(shipped) for org in seeded):
            suspect = Suspect.shipping(shipped)
            suspects[suspect] = context.accepted.own_passages(suspect, RULE)
            for org in seeded:
                org.add_open_text(suspect.path, suspects[suspect])

    def innocent() -> Iterator[Fingerprint]:
        yield from shipped_before()
        for path, shipped in result.shipped.items():
            if result.public.files[path].roots != (primary,):
                yield Suspect.shipping(shipped).fingerprint

    copying = {copy.suspect for _, copy in _copies(context, suspects, innocent)}
    earlier = earlier_paths(suspect.path for suspect in copying) if copying else {}
    renamed = [path for found in earlier.values() for path in found.paths if not is_markdown(path)]
    seeded = [_Seeded(context.canons, root, renamed) for root in context.canons.organisations]
    remaining = {}
    for suspect in copying:
        if not any(map(context.is_reviewed, earlier[suspect.path].sure)):
            remaining[suspect] = suspects[suspect]
            for org in seeded:
                for path in earlier[suspect.path].paths:
                    org.add_open_text(path, remaining[suspect])
    return [_finding(root, copy) for root, copy in _copies(context, remaining, innocent)]


class _Seeded:
    """An organisation's files, as they would pass the cut if that canon were the primary."""

    def __init__(self, canons: Canons, root: Root, attachments: list[str]) -> None:
        self._root = replace(root, is_primary=True, published=True)
        self._config = canons.config
        self._attachments = attachments

    def has_unchanged(self, ours: Shipped) -> bool:
        # Equal text has equal marks and front matter, and ours has passed.
        theirs = self._passing(ours.file.path, (no_marker,))
        try:
            return theirs is not None and theirs.content == ours.file.content
        except UnreadableError:
            return False

    def add_open_text(self, path: str, own: Own) -> None:
        file = self._passing(path, CONTENT_RULES)
        if file is None:
            return
        try:
            public = Text(file.text[: file.marker]).settled(hidden_edits) if file.is_page else None
        except UnreadableError:
            return
        own.add(file_fingerprint(path, public.content if public else file.content))

    def _passing(self, path: str, rules: tuple[Rule, ...]) -> Candidate | None:
        entry = self._root.source.find(path)
        if entry is None:
            return None
        file = Candidate(self._policy, entry)
        if first_withholding(PATH_RULES + rules, file):
            return None
        ships = file.is_page or listed(file) or entry.path in self._shipped_attachments
        return file if ships else None

    @cached_property
    def _canons(self) -> Canons:
        return Canons((self._root,), read_settings(self._root.source), self._config)

    @cached_property
    def _policy(self) -> Policy:
        return read_policies(self._canons)[0]

    @cached_property
    def _shipped_attachments(self) -> set[str]:
        result = cut_around(self._canons, self._attachments)
        return {shipped.file.path for shipped in result.shipped.values()}


def _copies(
    context: Context, suspects: Mapping[Suspect, Own], innocent: Innocent
) -> Iterator[tuple[str, Copy]]:
    for root in context.canons.organisations if suspects else ():
        sources = {
            path: found
            for path, found in context.fingerprints(root).items()
            if not _is_control_file(path)
        }
        for copy in find_copies(
            suspects,
            sources,
            context.old_versions(root),
            lambda: (*context.already_public(), *innocent()),
        ):
            yield root.id, copy


def _is_control_file(path: str) -> bool:
    """Two canons have the same settings without either having copied knowledge."""
    return path.rpartition("/")[2].lower().startswith((".git", "public-kb."))


def _finding(root: str, copy: Copy) -> Finding:
    ways_out = (
        f"Replace it with a thin pointer (a line that names {copy.source} in `{root}`), list the "
        f"file in {IMPORT_LIST} as a reviewed import (and stage that list), or"
    )
    return copy_finding(RULE, "error", root, copy, ways_out)
