"""The canons as their owner reads them: every root, withheld pages included."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from kbpublic.base import cache
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.maps import Hint, registry_hints
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.source import Entry
from kbpublic.search.answer import Collection
from kbpublic.search.database import SearchFile
from kbpublic.search.files import file_text, is_searchable


def knowledge_entries(root: Root) -> list[Entry]:
    """Lists the files: no symlink, backup or control file, nor a read-only root's hot file."""
    return [
        entry
        for entry in root.source.entries
        if entry.kind == "file"
        and (entry.path.startswith(KNOWLEDGE) or (entry.path == HOT_FILE and root.is_primary))
        and not housekeeping_kind(entry.path)
    ]


def named_hints(canons: Canons) -> list[Hint]:
    """The library knows files by their owner's names for them."""
    hints = registry_hints(canons)
    return [replace(hint, path=canons.name_of(hint.root, hint.path)) for hint in hints]


def owner_collection(canons: Canons) -> Collection:
    encoding = canons.primary.encoding
    hints = named_hints(canons)

    def read(root: Root, entry: Entry) -> str:
        return file_text(entry.path, root.source.read(entry), encoding)

    def lifts(path: str, roots: Sequence[str]) -> bool:
        return any(hint.root in roots and hint.covers(path) for hint in hints)

    files = [
        SearchFile(
            root.id,
            as_text(root.name_of(entry.path)),
            entry.stamp,
            partial(read, root, entry),
            root.dialect,
        )
        for root in canons.roots
        for entry in knowledge_entries(root)
        if is_searchable(entry.path)
    ]
    name = cache.name_for("canons", [(root.id, root.path) for root in canons.roots], encoding)
    return Collection("canon", name, tuple(root.id for root in canons.roots), files, lifts)


def as_text(path: str) -> str:
    """Escapes the bytes of a file name that are not Unicode, which SQLite refuses."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
