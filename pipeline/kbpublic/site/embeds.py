"""Fills each embed with the note, section or block that it names, as the slice has it."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from kbpublic.base.cache import name_for
from kbpublic.base.regex import regex
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.pointers import with_fragment
from kbpublic.markdown.targets import PathSet, Target, local_target
from kbpublic.site.document import (
    Address,
    Document,
    Embed,
    FirstHeadingEnd,
    Image,
    LinkEnd,
    LinkStart,
    Pdf,
    Piece,
    RecordMention,
    packed,
)
from kbpublic.site.parts import PageParts
from kbpublic.site.raw_html import escape
from kbpublic.site.render import render_tokens
from kbpublic.slice.model import PublicFile

# Past either bound an embed is a link. Notes that each embed the next twice would double for ever.
_MAX_DEPTH = 8
_CHARACTERS_IN_PAGE = 1_000_000
_CHARACTERS_IN_FRAME = 100
# Text is escaped, so these match only the markup that we wrote.
_ID = regex(r'(<[^<>]*?) id="[^"]*"')
_LINK_IN_PAGE = regex(r'<a (?:class="headerlink" )?href="#([^"]*)"[^<>]*>([^<]*)</a>')


def with_embeds(
    documents: Mapping[str, Document], files: Mapping[str, PublicFile]
) -> dict[str, Document]:
    parts = _Parts(documents, files)
    return {
        path: _Page(parts, path).filled(document) if document.has_embeds else document
        for path, document in documents.items()
    }


class _Parts:
    def __init__(self, documents: Mapping[str, Document], files: Mapping[str, PublicFile]) -> None:
        self._documents, self._files = documents, files
        self.pages = PathSet(documents)
        self.read = cache(self._read)
        self._parsed = cache(self._parse)

    def _parse(self, path: str) -> PageParts:
        return PageParts(parse_page(self._files[path].text, self._files[path].dialect)[1])

    def _read(self, target: Target) -> tuple[list[Piece], int, bool]:
        """Returns the pieces, their size, and whether they draw a diagram."""
        whole = self._documents[target.path]
        pieces, has_diagram = whole.pieces, whole.has_diagram
        if target.fragment:
            pieces, has_diagram = render_tokens(self._parsed(target.path).named(target.fragment))
        moved = [each for piece in pieces for each in _away_from_home(piece)]
        size = sum(len(str(each)) for each in moved)
        return moved, size, has_diagram


def _away_from_home(piece: Piece) -> Iterator[Piece]:
    """Anchors stay with the note, and so does what a record's number means."""
    if isinstance(piece, str):
        first, *rest = _LINK_IN_PAGE.split(_ID.sub(r"\1", piece))
        yield first
        for anchor, label, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            yield from (LinkStart(f"#{unquote(anchor)}"), label, LinkEnd()) if label else ()
            yield after
    elif isinstance(piece, RecordMention):
        yield piece.html
    elif not isinstance(piece, FirstHeadingEnd):
        yield piece


class _Page:
    def __init__(self, parts: _Parts, path: str) -> None:
        self._parts, self._path = parts, path
        self._left = _CHARACTERS_IN_PAGE
        self._has_diagram = False

    def filled(self, document: Document) -> Document:
        within = (Target(self._path),)
        pieces = tuple(each for piece in document.pieces for each in self._shown(piece, within))
        has_diagram = document.has_diagram or self._has_diagram
        key = name_for(document.key, pieces)
        return replace(document, packed_pieces=packed(pieces), has_diagram=has_diagram, key=key)

    def _shown(self, piece: Piece, within: tuple[Target, ...]) -> Iterator[Piece]:
        """`within`: the page, and the embeds that lead to this piece."""
        source = within[-1].path
        if isinstance(piece, Embed):
            yield '<div class="kb-embed"><p class="kb-embed-source">'
            link = LinkStart(self._from_here(source, piece.src))
            yield from (link, escape(piece.label), LinkEnd(), "</p>")
            yield from self._content(local_target(source, piece.src), within)
            yield "</div>"
        elif isinstance(piece, LinkStart | Address):
            yield replace(piece, href=self._from_here(source, piece.href))
        elif isinstance(piece, Image | Pdf):
            yield replace(piece, src=self._from_here(source, piece.src))
        else:
            yield piece

    def _content(self, typed: Target | None, within: tuple[Target, ...]) -> Iterator[Piece]:
        self._left -= _CHARACTERS_IN_FRAME
        path = typed and self._parts.pages.file(typed.path)
        if not typed or not path or len(within) > _MAX_DEPTH or self._left < 0:
            return
        target = Target(path, typed.fragment)
        pieces, size, has_diagram = self._parts.read(target)
        if target not in within and size <= self._left:
            self._left -= size
            self._has_diagram |= has_diagram
            for piece in pieces:
                yield from self._shown(piece, (*within, target))

    def _from_here(self, source: str, href: str) -> str:
        target = local_target(source, href) if href and source != self._path else None
        if target is None or target.path.startswith(".."):
            return href if target is None else ""
        path = posixpath.relpath(f"/{target.path}", f"/{posixpath.dirname(self._path)}")
        return with_fragment(path, target.fragment)
