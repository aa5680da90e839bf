"""Tells whether an SVG is only a picture. Opened by its own URL, an SVG can run code."""

import re
from xml.parsers import expat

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
_EMBEDDED_TARGET = re.compile(_EMBEDDED, re.IGNORECASE)
_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_FETCHING_CSS = re.compile(
    rf"""@import|image-set\(|url\((?![\s"']*(?:{_EMBEDDED}|\)))""", re.IGNORECASE
)
_WEB_FONT = re.compile(rb"""(?:@import\s{0,9})?url\(\s{0,9}["']?https?://[^()<>\s]{0,999}\)""")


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
