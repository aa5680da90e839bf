"""The files that a server may read, from the canons or from a slice.

A request's path is only ever looked up in this list, and never reaches the file system.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from kbpublic.base.documents import document_text, is_document
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import fold
from kbpublic.base.reading import readable_text
from kbpublic.canon.maps import Hint
from kbpublic.canon.resolver import DEFAULT_PRIMARY_ID, PUBLIC_ID, Canons
from kbpublic.library.collection import as_text, knowledge_entries, named_hints, owner_collection
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.mcp.errors import ToolError
from kbpublic.search.answer import Collection, Source, file_source
from kbpublic.search.database import text_digest
from kbpublic.search.files import slice_collection
from kbpublic.slice.manifest import TOP_FILES
from kbpublic.slice.model import Slice
from kbpublic.slice.store import read_slice

# What the owner's notes call the primary.
_PRIMARY_ALIAS = "user"


@dataclass(frozen=True)
class File:
    root: str
    path: str
    read: Callable[[], bytes]
    dialect: str = DEFAULT_DIALECT


Files = Mapping[str, File]


@dataclass(frozen=True)
class Library:
    """`roots` holds each root's files by path. `home` is the root that a bare path means."""

    collection: Collection
    home: str
    roots: Mapping[str, Files]
    hints: Sequence[Hint] = ()
    encoding: str | None = None
    # The pages' folder of each root that does not use `knowledge/`.
    folders: Mapping[str, str] = field(default_factory=dict)

    def files_of(self, root: str) -> Files:
        """Returns a root's files. An empty name is the primary's."""
        root = root.casefold()
        if root not in self.roots and root not in ("", _PRIMARY_ALIAS):
            known = ", ".join(self.roots)
            raise ToolError("NOT_FOUND", f"There is no such root. The roots are: {known}.")
        return self.roots.get(root, self.roots[self.home])

    def text(self, file: File) -> str:
        try:
            if is_document(file.path):
                return document_text(file.path, file.read())
            text = readable_text(file.path, file.read(), self.encoding)
        except UnreadableError as problem:
            raise ToolError("UNREADABLE", f"Cannot read {file.path}: {problem}.") from None
        if text is None:
            raise ToolError("UNREADABLE", f"Cannot read {file.path}: it is not text.")
        return text

    def source(self, file: File, text: str) -> Source:
        """Cites a file, with the revision that a search cites for the same text."""
        return file_source(self.collection.system, file.root, file.path, text_digest(text))

    def source_of_many(self, sources: Iterable[Source]) -> Source:
        cited = "\n".join(f"{source.url} {source.revision}" for source in sources)
        return file_source(self.collection.system, self.home, "", text_digest(cited))


def find(own: Files, path: str) -> File | None:
    """Finds a file by its very spelling, else in any case or Unicode form."""
    folded = fold(path)
    return own.get(path) or next((f for f in own.values() if fold(f.path) == folded), None)


def canon_library(canons: Canons) -> Library:
    roots: dict[str, dict[str, File]] = {root.id: {} for root in canons.roots}
    for root in canons.roots:
        for entry in knowledge_entries(root):
            path = as_text(root.name_of(entry.path))
            roots[root.id][path] = File(
                root.id, path, partial(root.source.read, entry), root.dialect
            )
    hints, encoding = named_hints(canons), canons.primary.encoding
    folders = {root.id: root.source.layout.content or "" for root in canons.roots}
    return Library(owner_collection(canons), canons.primary.id, roots, hints, encoding, folders)


def slice_library(folder: Path) -> Library:
    """Reads a slice as roots: `public` holds every page, and each label its own."""
    public = read_slice(folder)
    roots: dict[str, dict[str, File]] = {PUBLIC_ID: {}}
    for path, listed in public.files.items():
        for root in listed.roots or (PUBLIC_ID,):
            file = File(root, path, partial(bytes, listed.content), listed.dialect)
            roots.setdefault(root, {})[path] = file
            roots[PUBLIC_ID].setdefault(path, file)
    collection = slice_collection(folder, public)
    order = _primary_first(collection.roots, public)
    return Library(replace(collection, roots=order), PUBLIC_ID, roots)


def _primary_first(roots: Sequence[str], public: Slice) -> tuple[str, ...]:
    """A manifest names no primary. But the top files are its, and it leads any list of labels."""
    at_top = {
        root for path, file in public.files.items() if path in TOP_FILES for root in file.roots
    }
    later = {root for file in public.files.values() for root in file.roots[1:]}
    return tuple(
        sorted(
            roots, key=lambda root: (root not in at_top, root in later, root != DEFAULT_PRIMARY_ID)
        )
    )
