"""Which personal canons stand beside a change to the organisation's repository."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kbpublic.canon.remembered import NOTICES
from kbpublic.canon.resolver import (
    DEFAULT_PRIMARY_ID,
    ORGANISATION_IDS,
    Canons,
    Root,
    root_problem,
)
from kbpublic.canon.settings import read_settings
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.queries import is_personal


def with_personal(canons: Canons, named: Path | None, clone_of: Path | None) -> Canons:
    """`named` is the primary that the request names, and `clone_of` the organisation's root."""
    roots = {root.path: root for root in _roots(canons, named)}
    personal = []
    for root in roots.values():
        if root.path in (canons.primary.path, clone_of) or root.id in ORGANISATION_IDS:
            continue
        if problem := root_problem(root):  # As in the organisation's CI, with a member's config.
            NOTICES.warning("No text was compared with the personal canon. %s", problem)
            continue
        own = replace(root, is_primary=True)
        alone = Canons((own,), read_settings(root.source), canons.config)
        personal.append(alone.with_settings(alone.settings))
    return replace(canons, personal=tuple(personal))


def _roots(canons: Canons, named: Path | None) -> Iterator[Root]:
    config = canons.config
    ids = {folder: name for name, folder in config.named.items()}
    for folder in filter(None, (named, config.primary_path, config.named.get(DEFAULT_PRIMARY_ID))):
        name = ids.get(folder, DEFAULT_PRIMARY_ID)
        yield Root(name, folder, True, True, "the config or the environment", WorkTree(folder))
    for root in canons.organisations:
        has_diary = any(is_personal(entry.path) for entry in root.source.entries)
        if not root.is_sealed and (root.id == DEFAULT_PRIMARY_ID or has_diary):
            yield root
