"""Finds the files that a path means when a person or an agent types it."""

import os
import posixpath
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import walk
from kbpublic.base.paths import KNOWLEDGE, fold, from_disk, nfc, on_disk
from kbpublic.canon.resolver import Canons, Root


def normal(typed: str) -> str:
    return posixpath.normpath(typed.replace("\\", "/"))


def meanings(typed: str) -> tuple[str, str]:
    """From a root's top, and from its `knowledge/`."""
    return normal(typed), KNOWLEDGE + normal(typed)


def places(canons: Canons, typed: str) -> list[tuple[Root, str]]:
    """The likeliest first: its `meanings`, then from the working folder. `ID:PATH` picks a root."""
    name, _, rest = from_disk(typed).partition(":")
    named = canons.get(name) if rest else None
    roots, spelled = ((named,), rest) if named else (canons.roots, from_disk(typed))
    absolute = Path(os.path.abspath(on_disk(Path(), normal(spelled))))  # noqa: PTH100 (keeps symlinks)
    named_files = [(root, root.source.layout.path(normal(spelled))) for root in roots]
    return [*named_files, *((root, nfc(meanings(spelled)[1])) for root in roots)] + [
        (root, root.source.layout.path(from_disk(form.relative_to(root.path).as_posix())))
        for form in (absolute, absolute.parent.resolve() / absolute.name)
        for root in roots
        if form.is_relative_to(root.path)
    ]


def locate_file(canons: Canons, typed: str) -> tuple[Root, str]:
    candidates = places(canons, typed)
    for root, path in candidates:
        if entry := root.source.find(path):
            return root, entry.path
    for root, path in candidates:
        if _is_inside(path) and root.file_of(path).is_file():
            return root, path
    raise KbError(
        f"No root has the file {typed}. Give its path from the canon's top, as in "
        f"{canons.primary.name_of(KNOWLEDGE)}adr/001-start.md."
    )


def locate_folder(canons: Canons, typed: str) -> list[tuple[Root, str]]:
    """The files in a folder, of each root that has it."""
    found: dict[str, list[tuple[Root, str]]] = {}
    for root, path in places(canons, typed):
        if not found and root.source.find(path):
            break
        name = root.name_of(path)
        start = "" if name == "." else root.source.layout.path(f"{name}/")
        paths = [e.path for e in root.source.entries if fold(e.path).startswith(fold(start))]
        if not paths and _is_inside(path) and (folder := root.file_of(path)).is_dir():
            paths = sorted(nfc(start + below) for below, *_ in walk(folder, lambda _: True))
        if paths:
            found.setdefault(root.id, [(root, path) for path in paths])
    return [file for files in found.values() for file in files]


def _is_inside(path: str) -> bool:
    return not path.startswith("/") and ".." not in path.split("/") and not Path(path).is_absolute()
