"""The site's own style sheets, pictures and social links, as the templates need them."""

import posixpath
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote, urlsplit

from kbpublic.base import css
from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, suffix
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import local_target
from kbpublic.site.attachments import IMAGE_SUFFIXES
from kbpublic.slice.design import Design, is_link, site_path
from kbpublic.slice.model import PublicFile, Slice

_ICON = regex(r"[\w-]+(?:/[\w-]+)+", re.ASCII)
_ANY_ICON = "material/link-variant"
_SCHEME = regex(r"""(data-md-color-scheme\s*=\s*["']?)([\w-]+)""")


class Look:
    """Addresses start at the site's top, and are empty where the design has none."""

    def __init__(self, design: Design, places: Mapping[str, str]) -> None:
        def url(path: str, kinds: frozenset[str]) -> str:
            return quote(places[path]) if suffix(places.get(path, "")) in kinds else ""

        self.logo = url(design.logo, IMAGE_SUFFIXES)
        self.favicon = url(design.favicon, IMAGE_SUFFIXES)
        sheets = (url(path, frozenset({".css"})) for path in design.stylesheets)
        self.stylesheets = list(filter(None, sheets))
        self.social = [
            (link.url, link.name or urlsplit(link.url).netloc or link.url, _icon(link.icon))
            for link in design.social
            if is_link(link.url)
        ]


def material_folder() -> Path:
    """MkDocs would read the metadata of every installed package to find it."""
    return Path(str(files("material")), "templates")


def style_sheets(public: Slice) -> list[str]:
    """Those that the design names or imports. Any other is an attachment, and served as text."""
    found, unread = [], list(public.design.stylesheets)
    while unread:
        path = unread.pop()
        if path in public.files and path not in found and suffix(path) == ".css":
            found.append(path)
            imports = (
                each for each, is_sheet in css.addresses(_text(public.files[path])) if is_sheet
            )
            unread += [_named(public, path, address)[0] for address in imports]
    return found


def served_sheet(public: Slice, path: str, places: Mapping[str, str]) -> bytes:
    """Its addresses lead to the site's files, and its schemes get the names of the theme's two."""

    def destination(address: str, is_sheet: bool) -> str | None:
        named, fragment = _named(public, path, address)
        if named not in places:
            return None
        href = posixpath.relpath(f"/{places[named]}", f"/{posixpath.dirname(places[path])}")
        return quote(href) + (f"#{quote(fragment)}" if fragment else "")

    ours = {public.design.light.scheme: "default", public.design.dark.scheme: "slate"}
    text = _SCHEME.sub(lambda m: m[1] + ours.get(m[2], m[2]), _text(public.files[path]))
    return css.rewritten(text, destination).encode()


def _named(public: Slice, sheet: str, address: str) -> tuple[str, str]:
    """The cut wrote the address for the sheet's path in the slice."""
    is_moved = public.design.has_top and not sheet.startswith(KNOWLEDGE)
    target = local_target(SITE_FOLDER + sheet if is_moved else sheet, address)
    if target is None:
        return "", ""
    return site_path(target.path, False, public.design.has_top), target.fragment


def _text(file: PublicFile) -> str:
    return file.content.decode("utf-8", "replace")


def _icon(name: str) -> str:
    """The template of one of Material's icons."""
    file = material_folder() / ".icons" / f"{name}.svg"
    is_known = len(name) < 100 and _ICON.fullmatch(name) and file.is_file()
    return f".icons/{name if is_known else _ANY_ICON}.svg"
