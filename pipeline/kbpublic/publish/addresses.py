"""The addresses that front matter and `mkdocs.yml` ask for, and their retraction.

A manifest's `retracted` holds the `path_hash` of such a place, as it does of a path.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.paths import is_markdown
from kbpublic.markdown.front_matter import FrontMatter, body_start, key_line, read_front_matter
from kbpublic.site.old_addresses import asked_by, old_place
from kbpublic.slice.design import Design, site_path
from kbpublic.slice.manifest import Manifest, path_hash
from kbpublic.slice.model import PublicFile, Slice


class Wish(NamedTuple):
    """One value of a page's front matter. `places` are hashes."""

    page: str
    key: str
    typed: str
    places: frozenset[str]


def place_hash(address: str) -> str:
    """Empty for what can be no old address, the home page included."""
    place = old_place(address.removeprefix("/"))
    return path_hash(place) if place else ""


def wishes(files: Iterable[PublicFile], of: Slice | Manifest) -> Iterator[Wish]:
    for file in (file for file in files if is_markdown(file.path)):
        path = site_path(file.path, of.at_top, of.design.has_top)
        for key, typed, places in asked_by(path, file):
            yield Wish(file.path, key, typed, frozenset(map(path_hash, places)))


def without_redirects(design: Design, places: Collection[str]) -> Design:
    kept = (pair for pair in design.redirects if place_hash(pair[0]) not in places)
    return replace(design, redirects=tuple(kept))


def without_wish(file: PublicFile, wish: Wish) -> PublicFile:
    """Takes the value out as a person would, so that the same edit in the canon changes nothing."""
    text, end = file.text, body_start(file.text)
    start = len(text) - len(text.split("\n", key_line(text, wish.key) - 1)[-1])
    value = rf"""["']?{re.escape(wish.typed)}["']?"""
    forms = (
        rf"^[ \t]*(?:-|\w+[ \t]*[:=])?[ \t]*{value},?[ \t]*\n",
        rf",\s*{value}(?=\s*[,\]])",
        rf"(?<=\[)\s*{value}\s*(?:,\s*|(?=\]))",
    )
    found = re.compile("|".join(forms), re.MULTILINE).search(text, start, end)
    after = text[: found.start()] + text[found.end() :] if found else text
    if not _lacks_only(_front(text), _front(after), wish):
        raise KbError(
            f"Cannot take that address out of `{wish.key}` in {wish.page}, so nothing was "
            "retracted. Retract that page too, or remove the address in the canon and publish."
        )
    return replace(file, content=after.encode())


def _front(text: str) -> FrontMatter:
    try:
        return read_front_matter(text)
    except UnreadableError:
        return FrontMatter()


def _lacks_only(before: FrontMatter, after: FrontMatter, wish: Wish) -> bool:
    def values(front: FrontMatter) -> Counter[tuple[str, str]]:
        return Counter(
            (key.lower(), str(each).strip())
            for key, value in front.meta.items()
            for each in (value if isinstance(value, list) else [value])
            if each
        )

    return values(after) + Counter([(wish.key, wish.typed)]) == values(before)
