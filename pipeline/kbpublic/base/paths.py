"""Canon paths: POSIX, NFC, relative to the canon, and compared without case."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

KNOWLEDGE = "knowledge/"
# Where the `docs_dir` of a canon's mkdocs.yml lies inside the program, if it is a second folder.
SITE_FOLDER = f"{KNOWLEDGE}@site/"
HOT_FILE = "agent-notes.md"
# The file that marks an output folder as ours.
OUTPUT_SIGN = ".kbpublic-out"
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
# For a question about a path alone, which a review asks many times over.
for_each_path = lru_cache(maxsize=1 << 15)


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold_text(text: str) -> str:
    return text.lower() if text.isascii() else nfc(nfc(text).casefold())


@for_each_path
def fold(path: str) -> str:
    """The form in which two spellings of one path are equal."""
    return fold_text(path)


@for_each_path
def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


@for_each_path
def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def parents(path: str) -> Iterator[str]:
    """The folders above a path, outermost first: `a`, `a/b` for `a/b/c.md`."""
    end = path.find("/")
    while end != -1:
        yield path[:end]
        end = path.find("/", end + 1)


def folders_above(paths: Iterable[str]) -> set[str]:
    nearest = {path[: path.rfind("/") + 1] for path in paths}
    return {folder for each in nearest for folder in parents(each)}


def from_disk(name: str) -> str:
    """A name from the file system as text, also under an ASCII locale."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "surrogateescape")


def disk_name(path: str) -> str:
    """A canon path as the file system wants it, also under an ASCII locale."""
    return os.fsdecode(path.encode("utf-8", "surrogateescape"))


def on_disk(folder: Path, path: str) -> Path:
    return folder / disk_name(path)


def expand_home(path: str) -> str:
    """Unlike `Path.expanduser`, which raises where it knows no such home."""
    return os.path.expanduser(path)  # noqa: PTH111


def knowledge_folders_above(place: Path) -> Iterator[Path]:
    """Finds the canons that a folder lies in, also those that the command does not read."""
    signs = (".git", HOT_FILE, f"{KNOWLEDGE}public-kb.toml", f"{KNOWLEDGE}public-kb.ignore")
    for above in (place, *place.parents):
        if fold(f"{above.name}/") == KNOWLEDGE and any((above.parent / s).exists() for s in signs):
            yield above
