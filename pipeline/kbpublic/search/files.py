"""Which files are searched, and their text."""

from functools import partial
from pathlib import Path

from kbpublic.base import cache
from kbpublic.base.documents import document_text, is_document
from kbpublic.base.paths import is_markdown, suffix
from kbpublic.base.reading import readable_text
from kbpublic.search.answer import Collection
from kbpublic.search.database import SearchFile
from kbpublic.slice.model import Slice

_TEXT_SUFFIXES = frozenset(
    {".txt", ".rst", ".adoc", ".org", ".csv", ".tsv", ".json", ".yaml", ".yml"}
)


def is_searchable(path: str) -> bool:
    return is_markdown(path) or is_document(path) or suffix(path) in _TEXT_SUFFIXES


def file_text(path: str, data: bytes, encoding: str | None = None) -> str:
    if is_document(path):
        return document_text(path, data)
    return readable_text(path, data, encoding) or ""


def slice_collection(folder: Path, public: Slice) -> Collection:
    files = [
        SearchFile(root, path, file.sha256, partial(file_text, path, file.content), file.dialect)
        for path, file in public.files.items()
        if is_searchable(path)
        for root in file.roots or ("public",)
    ]
    roots = tuple(dict.fromkeys(file.root for file in files))
    return Collection("slice", cache.name_for("slice", folder.resolve()), roots, files)
