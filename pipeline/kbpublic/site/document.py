"""A page, parsed once. It depends on no other page, so it can be pickled and cached."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LinkStart:
    href: str
    title: str = ""


@dataclass(frozen=True, slots=True)
class LinkEnd:
    pass


@dataclass(frozen=True, slots=True)
class Image:
    src: str
    alt: str
    attributes: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class CodeSpan:
    text: str


@dataclass(frozen=True, slots=True)
class Phrase:
    """Interface text, which waits for the site's language."""

    key: str


Slot = LinkStart | LinkEnd | Image | CodeSpan | Phrase
# A string is finished HTML. A slot is filled once every page is known.
Piece = str | Slot


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True, slots=True)
class Document:
    """`title` and the headings are plain text. `shows_title`: the body has its own top heading."""

    title: str
    shows_title: bool
    toc: tuple[Heading, ...]
    anchors: frozenset[str]
    pieces: tuple[Piece, ...]
    has_diagram: bool
