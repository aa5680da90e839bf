"""Puts the files that are not pages in a form that no browser will run."""

import re
from dataclasses import dataclass
from xml.parsers import expat

from kbpublic.base.paths import suffix
from kbpublic.base.regex import regex
from kbpublic.slice.model import PublicFile

IMAGE_SUFFIXES = frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp"}
)
# An allow-list, since a server may send an unknown type as HTML or leave it to the browser's guess.
_INERT_SUFFIXES = IMAGE_SUFFIXES | {
    *(".csv", ".json", ".tsv", ".txt", ".pdf", ".epub", ".tif", ".tiff"),
    *(".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx"),
    *(".flac", ".m4a", ".mov", ".mp3", ".mp4", ".ogg", ".wav", ".webm"),
    *(".m4v", ".ogv", ".opus", ".vtt"),
    *(".7z", ".bz2", ".gz", ".tar", ".tgz", ".xz", ".zip"),
}
_SVG = "http://www.w3.org/2000/svg"
_XHTML = "http://www.w3.org/1999/xhtml"
_ACTIVE_ELEMENTS = frozenset({"script", "handler", "listener", "iframe", "audio", "video"})
# draw.io and Mermaid write their labels as HTML.
_LABEL_ELEMENTS = frozenset(
    {"a", "b", "body", "br", "code", "div", "em", "font", "h1", "h2", "h3", "h4", "hr", "i", "li"}
    | {"ol", "p", "pre", "s", "span", "strong", "style", "sub", "sup", "u", "ul"}
    | {"table", "tbody", "td", "th", "thead", "tr"}
)
_FETCHING_ATTRIBUTES = frozenset({"href", "src", "background", "base", "ping"})
_EMBEDDED = r"#|data:(?:image/(?:png|jpe?g|gif|webp)|font/|application/(?:x-)?font)"
_EMBEDDED_TARGET = regex(_EMBEDDED, re.IGNORECASE)
_WEB_LINK = regex(r"https?://|mailto:", re.IGNORECASE)
_FETCHING_CSS = regex(rf"""@import|image-set\(|url\((?![\s"']*(?:{_EMBEDDED}|\)))""", re.IGNORECASE)
_WEB_FONT = regex(rb"""(?:@import\s{0,9})?url\(\s{0,9}["']?https?://[^()<>\s]{0,999}\)""")


@dataclass(frozen=True)
class Attachment:
    """`served_as` is the slice path, with `.txt` or `.bin` added if its own type is not inert."""

    served_as: str
    content: bytes


def make_inert(file: PublicFile) -> Attachment:
    if suffix(file.path) == ".svg":
        if (picture := as_picture(file.content)) is not None:
            return Attachment(file.path, picture)
    elif suffix(file.path) in _INERT_SUFFIXES:
        return Attachment(file.path, file.content)
    is_binary = b"\0" in file.content[:8192]
    return Attachment(file.path + (".bin" if is_binary else ".txt"), file.content)


class _ActiveContentError(Exception):
    pass


def as_picture(svg: bytes) -> bytes | None:
    """Returns the SVG without web fonts, or None if it could run code or fetch anything else."""
    svg = _WEB_FONT.sub(b"", svg)
    try:
        _Inspector().read(svg)
    except (_ActiveContentError, expat.ExpatError, ValueError, LookupError):
        return None
    return svg


class _Inspector:
    def __init__(self) -> None:
        self._open: list[str] = []
        self._css: list[str] = []

    def read(self, svg: bytes) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _name: self._open.pop()
        parser.CharacterDataHandler = self._text
        parser.ProcessingInstructionHandler = self._instruction
        parser.Parse(svg, True)
        css = "".join(self._css)
        # A CSS escape can spell `url(` in any number of ways.
        _refuse_if("\\" in css or _FETCHING_CSS.search(css))

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        namespace, _, element = qualified.rpartition(" ")
        _refuse_if(not self._open and (namespace, element) != (_SVG, "svg"))
        _refuse_if(element.lower() in _ACTIVE_ELEMENTS)
        _refuse_if(namespace == _XHTML and element not in _LABEL_ELEMENTS)
        self._open.append(element)
        for qualified_name, value in attributes.items():
            name = qualified_name.rpartition(" ")[2].lower()
            _refuse_if(name.startswith("on"))
            if name in _FETCHING_ATTRIBUTES:
                is_link = element == "a" and name == "href" and _WEB_LINK.match(value)
                _refuse_if(not is_link and not _EMBEDDED_TARGET.match(value))
            elif name == "attributename":
                animated = value.strip().rpartition(":")[2].lower()
                _refuse_if(animated in _FETCHING_ATTRIBUTES or animated.startswith("on"))
            elif name != "content" and " " not in qualified_name and "(" in value:
                self._css.append(f" {value} ")

    def _text(self, text: str) -> None:
        if self._open and self._open[-1] == "style":
            self._css.append(text)

    def _instruction(self, target: str, _data: str) -> None:
        _refuse_if(target.lower() == "xml-stylesheet")


def _refuse_if(condition: object) -> None:
    if condition:
        raise _ActiveContentError
