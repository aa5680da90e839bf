"""Reads the other addresses that pages ask for or once had. Each is untrusted text."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, is_markdown, nfc
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import front_source, key_line, read_front_matter
from kbpublic.site.addresses import INDEX_FILE, page_place
from kbpublic.slice.design import site_path
from kbpublic.slice.model import PublicFile, Slice

_PERMALINK, _ALIASES = "permalink", "aliases"
_KEYS = (_PERMALINK, _ALIASES, "redirect_from")
_MAY_ASK = regex("|".join(_KEYS), re.IGNORECASE)
_SAYS_NOTHING = ("", "~", "null", "false", "no", "true")
_MOST_PER_KEY = 100
_LONGEST_NAME, _LONGEST_PATH = 240, 600
# A scheme or host, a way up, a hidden name, or what Windows takes for no file name.
_UNSAFE = regex(
    r"""[\\<>:"|?*#\x00-\x1f\x7f\ud800-\udfff]"""
    r"""|(?:^|/)(?:/|\.|(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$))""",
    re.IGNORECASE,
)
_THE_SITES_OWN = regex(
    r"(?:assets|search|tags|decisions|404\.html|cname|[^/]*\.(?:xml|gz|txt))(?:/|$)", re.IGNORECASE
)


@dataclass
class Wishes:
    """`permalinks` has a place by page. `others` are the places that should lead to a page."""

    permalinks: dict[str, str] = field(default_factory=dict)
    others: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def read_wishes(public: Slice) -> Wishes:
    wishes, files = Wishes(), public.files
    pages = {
        path: files[path]
        for path in sorted(filter(is_markdown, files))
        if files[path].formerly or _values(files[path].text)
    }
    for path, file in pages.items():
        former = (site_path(old, public.at_top, public.design.has_top) for old in file.formerly)
        wishes.others += ((place, path) for place in map(old_place, former) if place)
    for path, file in pages.items():
        for key, typed, places in asked_by(path, file):
            wishes.others += ((place, path) for place in places)
            if key == _PERMALINK and places and places[0].endswith("/"):
                wishes.permalinks.setdefault(path, places[0])
            # An alias may be just a name, as in Obsidian.
            if not places and typed != "/" and (key != _ALIASES or typed.startswith("/")):
                message = f"A `{key}` value has no effect. Write a free path, as in /old/page/."
                root, line = next(iter(file.roots), None), key_line(file.text, key)
                wishes.findings.append(warning("address", root, path, message, line))
    return wishes


def asked_by(path: str, file: PublicFile) -> Iterator[tuple[str, str, list[str]]]:
    """Each key and value in the front matter of the page at a site path, with its places."""
    for key, typed in _values(file.text):
        yield key, typed, [place for each in _readings(path, key, typed) if (place := _asked(each))]


def old_place(path: str) -> str | None:
    """The place of a page's path, or of an address. None unless it is safe to write there."""
    path = path.removeprefix("./")
    if _UNSAFE.search(path) or _is_too_long(path):
        return None
    folder, name = posixpath.split(path.rstrip("/"))
    if name.lower() == INDEX_FILE:
        return page_place(f"{folder}/index.md")
    if name.lower().endswith((".html", ".htm")):
        return page_place(f"{folder}/index.md") + name
    return page_place(path if is_markdown(path) else f"{path}/index.md")


def _is_too_long(path: str) -> bool:
    sizes = [len(name.encode()) for name in path.split("/")]
    return max(sizes) > _LONGEST_NAME or sum(sizes) + len(sizes) > _LONGEST_PATH


def _asked(path: str) -> str | None:
    place = old_place(path)
    return None if not place or _THE_SITES_OWN.match(place) else place


def _readings(page: str, key: str, typed: str) -> list[str]:
    """Jekyll reads a relative address from the site's top, and Hugo from the page's folder."""
    path = nfc(unquote(typed))
    if path.startswith("/") or key == _PERMALINK:
        return [path.removeprefix("/")]
    if _UNSAFE.search(re.sub(r"^(?:\.\.?/)+", "", path)):
        return []
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
    return [path] if path.startswith(KNOWLEDGE) else [beside, path]


@in_memory
def _values(text: str) -> tuple[tuple[str, str], ...]:
    if not _MAY_ASK.search(front_source(text)):
        return ()
    try:
        front = read_front_matter(text)
    except UnreadableError:
        return ()
    found = []
    for key in _KEYS:
        value = front.get(key)
        for each in value[:_MOST_PER_KEY] if isinstance(value, list) else [value]:
            if isinstance(each, str) and each.strip().lower() not in _SAYS_NOTHING:
                found.append((key, each.strip()))
    return tuple(found)
