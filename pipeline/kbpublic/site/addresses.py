"""Gives every page, folder and attachment a place in the site, also where two want the same one.

Places are compared without case, since the site must survive Windows and macOS.
"""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, fold, folders_above, is_markdown, parents
from kbpublic.base.pure import in_memory
from kbpublic.slice.model import PublicFile

INDEX_FILE = "index.html"
LLMS_FILE = "llms.txt"
DOCUMENTS_FILE = "search/documents.json"


@dataclass
class Addresses:
    """Places are not percent-encoded. A page's ends with `/`; the home page's is empty."""

    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    folder_texts: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def assign_addresses(
    files: Mapping[str, PublicFile],
    served_as: Mapping[str, str],
    index_first: bool = False,
    has_top: bool = False,
) -> Addresses:
    """Assigns every place. `served_as` maps each attachment to its preferred name.

    With `has_top`, `index.md` goes first outside `knowledge/`, and the canon's README steps aside.
    """
    plan, clashes = _assigned(tuple(files), tuple(sorted(served_as.items())), index_first, has_top)
    findings = [
        warning("url-clash", next(iter(files[path].roots), None), path, message)
        for path, message in clashes.items()
    ]
    # `grant_permalinks` changes `files`, so that part is a copy.
    return replace(plan, files=dict(plan.files), findings=findings)


@in_memory
def _assigned(
    paths: tuple[str, ...], served_as: tuple[tuple[str, str], ...], index_first: bool, has_top: bool
) -> tuple[Addresses, dict[str, str]]:
    """Also returns a message for each file that did not get the place it wants."""

    def goes_first(path: str) -> bool:
        is_on_top = has_top and not path.startswith(KNOWLEDGE)
        return (index_first or is_on_top) and _claim_rank(path) == 1

    plan = Addresses()
    pages = sorted(
        filter(is_markdown, paths),
        key=lambda path: (not goes_first(path), _claim_rank(path), path),
    )
    folders = {"": ""}
    for nearest in dict.fromkeys(path[: path.rfind("/") + 1] for path in sorted(pages)):
        for folder in parents(nearest):
            folders.setdefault(fold(folder), folder)
    plan.folders = {folder: _directory(folder) for folder in folders.values()}
    folder_at = {fold(place): folder for folder, place in plan.folders.items()}

    preferred = {path: page_place(path) for path in pages}
    # A file that keeps its name goes before one that was renamed to it.
    for path, name in sorted(served_as, key=lambda item: (item[0] != item[1], item[0])):
        preferred[path] = _directory(posixpath.dirname(name)) + posixpath.basename(name)
    # No file may take the name of a directory.
    directories = sorted(folders_above(preferred.values()))
    owners = {fold(directory): f"the folder {directory}/" for directory in directories}
    owners |= {place: f"the site's own {place}" for place in (LLMS_FILE, DOCUMENTS_FILE)}

    clashing = []
    for path, wanted in preferred.items():
        key = fold(wanted)
        if key in owners:
            clashing.append(path)
            continue
        owners[key] = path
        plan.files[path] = wanted
        if key in folder_at:
            plan.folder_texts[folder_at[key]] = path
            plan.files[path] = plan.folders[folder_at[key]]
    clashes = {}
    for path in clashing:
        place = next(
            place
            for place in _second_choices(path, preferred[path])
            if fold(place) not in owners and fold(place.removesuffix("/")) not in owners
        )
        owners[fold(place)] = owners[fold(place.removesuffix("/"))] = path
        plan.files[path] = place
        if has_top and path == "README.md":
            continue
        clashes[path] = (
            f"wants the same URL as {owners[fold(preferred[path])]}, so it is served at {place}; "
            "rename one of the two"
        )
    return plan, clashes


def grant_permalinks(
    plan: Addresses, permalinks: Mapping[str, str], files: Mapping[str, PublicFile]
) -> list[tuple[str, str]]:
    """Moves each page to the place it asks for, if that is free. Returns the places they left.

    A folder's page stays with its listing.
    """
    if not permalinks:
        return []
    taken = {fold(place).rstrip("/") for place in (*plan.files.values(), *plan.folders.values())}
    plain = {fold(place) for place in plan.files.values() if not place.endswith("/")}
    left = []
    for path, place in permalinks.items():
        if fold(place) == fold(plan.files[path]) or path in plan.folder_texts.values():
            continue
        if fold(place).rstrip("/") in taken or not plain.isdisjoint(parents(fold(place))):
            message = f"keeps its URL, since its `permalink` {place} is taken; choose another"
            root = next(iter(files[path].roots), None)
            plan.findings.append(warning("url-clash", root, path, message))
        else:
            left.append((plan.files[path], path))
            plan.files[path] = place
            taken.add(fold(place).rstrip("/"))
    return left


def free_name(places: Iterable[str], *names: str) -> str:
    """The first name that no place at the site's top has. After those, the last with a number."""
    taken = set(map(fold, {place.partition("/")[0] for place in places}))
    stem, ending = posixpath.splitext(names[-1])
    numbered = (f"{stem}-{number}{ending}" for number in count(2))
    return next(name for name in chain(names, numbered) if name not in taken)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _claim_rank(path: str) -> int:
    return {"readme": 0, "index": 1}.get(_stem(path).lower(), 2)


@in_memory
def page_place(path: str) -> str:
    speaks_for_folder = _claim_rank(path) < 2
    return _directory(posixpath.dirname(path) if speaks_for_folder else posixpath.splitext(path)[0])


def _directory(path: str) -> str:
    """Windows drops a name's last dots and spaces, and `index.html` is each page's own file."""
    names = (name.rstrip(". ") or "_" for name in path.split("/") if name)
    return "".join(f"{name}_/" if name.lower() == INDEX_FILE else f"{name}/" for name in names)


def _second_choices(path: str, wanted: str) -> Iterator[str]:
    if is_markdown(path):
        stem, ending = _directory(posixpath.splitext(path)[0]).removesuffix("/"), "/"
    else:
        stem, ending = posixpath.splitext(wanted)
    yield stem + ending
    for number in count(2):
        yield f"{stem}-{number}{ending}"
