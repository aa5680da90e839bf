"""A page, parsed once. It depends on no other page, so it can be pickled and cached.

No class here has `slots`, with which unpickling takes twice as long.
"""

import pickle
from dataclasses import dataclass

from kbpublic.adr.read import Declared
from kbpublic.search.page_index import PageIndex


@dataclass(frozen=True)
class LinkStart:
    href: str
    title: str = ""
    classes: str = ""


@dataclass(frozen=True)
class LinkEnd:
    pass


@dataclass(frozen=True)
class Image:
    src: str
    alt: str
    attributes: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Address:
    """A file's address, inside an attribute."""

    href: str


@dataclass(frozen=True)
class Drawing:
    """Finished MathML or SVG, which the page's sanitizer must not see."""

    html: str


@dataclass(frozen=True)
class Embed:
    """Another page, or a part of one."""

    src: str
    label: str


@dataclass(frozen=True)
class Pdf:
    src: str
    label: str


@dataclass(frozen=True)
class CodeSpan:
    text: str


@dataclass(frozen=True)
class Phrase:
    """Interface text, which waits for the site's language."""

    key: str


@dataclass(frozen=True)
class RecordMention:
    """`digits`: the number as it is spelled."""

    html: str
    digits: str


@dataclass(frozen=True)
class TagMention:
    html: str
    name: str


@dataclass(frozen=True)
class FirstHeadingEnd:
    """Where a record's panel goes, if that heading is the page's title."""


Slot = (
    LinkStart
    | LinkEnd
    | Image
    | Embed
    | Pdf
    | CodeSpan
    | Phrase
    | RecordMention
    | TagMention
    | FirstHeadingEnd
    | Address
    | Drawing
)
# A string is finished HTML. A slot is filled once every page is known.
Piece = str | Slot


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class Document:
    """`title`, the headings and the tags are plain text.

    `shows_title`: the body has its own top heading. `declared`: what it says of itself, if it is a
    decision record. `markdown`: its text without the comments, if it has any. `key` is equal
    only for equal pieces and contents lists. `packed_pieces` stay pickled: that takes less memory,
    and a rebuild needs those of few pages.
    """

    title: str
    shows_title: bool
    toc: tuple[Heading, ...]
    anchors: frozenset[str]
    packed_pieces: bytes
    has_diagram: bool
    tags: tuple[str, ...]
    declared: Declared | None
    index: PageIndex
    markdown: str | None
    description: str = ""
    key: str = ""
    has_embeds: bool = False

    @property
    def pieces(self) -> tuple[Piece, ...]:
        pieces: tuple[Piece, ...] = pickle.loads(self.packed_pieces)
        return pieces


def packed(pieces: tuple[Piece, ...]) -> bytes:
    return pickle.dumps(pieces, pickle.HIGHEST_PROTOCOL)
