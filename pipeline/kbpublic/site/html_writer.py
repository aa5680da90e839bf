"""Collects a page's pieces, and decides which of the author's tags are markup."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from kbpublic.base.paths import nfc
from kbpublic.markdown.html_tags import MEDIA_TAGS, VOID_TAGS, Tag, split_html
from kbpublic.markdown.mkdocs.attributes import known_classes
from kbpublic.site import media
from kbpublic.site.document import Image, LinkEnd, LinkStart, Piece
from kbpublic.site.raw_html import ALLOWED_ATTRIBUTES, escape, sanitize

_IMAGE_ATTRIBUTES = ("align", "height", "title", "width")
_CLOSE_THEMSELVES = frozenset({"dd", "dt", "li", "p", "td", "th", "tr"})
# A browser ignores an `</a>` across these, and the link would run on into the footer.
_END_A_LINK = frozenset({"caption", "table", "td", "th"})
# Parsing HTML takes time quadratic in its depth.
_MAX_OPEN = 50


class HtmlWriter:
    def __init__(self, closed_tags: frozenset[str]) -> None:
        """`closed_tags`: the names that have a closing tag somewhere on the page."""
        self._closed_tags = closed_tags
        self._pieces: list[Piece] = []
        self._anchors: set[str] = set()
        self._open: Counter[str] = Counter()
        self._remote_media: list[Image] = []
        self._in_link = False
        self._has_author_tags = False
        self.write = self._pieces.append

    def id_attribute(self, anchor: str) -> str:
        self._anchors.add(anchor)
        return f' id="{escape(anchor)}"'

    def attributes(self, given: Mapping[str, str]) -> str:
        """Writes out the harmless ones of an author's attributes."""
        if not given:
            return ""
        kept = {name: value for name, value in given.items() if name in ALLOWED_ATTRIBUTES}
        kept |= known_classes(given.get("class", ""))
        return "".join(
            self.id_attribute(nfc(value)) if name == "id" else f' {name}="{escape(nfc(value))}"'
            for name, value in kept.items()
        )

    def start_link(self, href: str, title: str, classes: str = "") -> None:
        self.end_link()
        self.write(LinkStart(href, title, classes))
        self._in_link = True

    def end_link(self) -> None:
        if self._in_link:
            self.write(LinkEnd())
            self._in_link = False

    def author_html(self, source: str, in_prose: bool) -> str:
        """Writes HTML from the page's source. Returns the part that a reader sees as text."""
        shown = []
        for part in split_html(source):
            if isinstance(part, Tag) and self._is_markup(part, in_prose):
                self._write_tag(part)
            else:
                shown.append(part if isinstance(part, str) else part.source)
                self.write(escape(shown[-1]))
        return "".join(shown)

    def finish(self) -> tuple[tuple[Piece, ...], frozenset[str]]:
        """The pieces and the anchors. What Markdown alone made is safe and balanced already."""
        pieces, anchors = self._pieces, self._anchors
        if self._has_author_tags:
            pieces, anchors = sanitize(pieces)
        return tuple(_join_strings(pieces)), frozenset(anchors)

    def _is_markup(self, tag: Tag, in_prose: bool) -> bool:
        if tag.is_placeholder:
            return False
        if tag.name in VOID_TAGS or (tag.name in MEDIA_TAGS and "src" in tag.attributes()):
            return True
        if tag.closing:
            return self._open[tag.name] > 0
        if tag.name == "a" and tag.attributes().keys() & {"href", "id", "name"}:
            return True
        if self._open[tag.name] >= _MAX_OPEN and tag.name not in _CLOSE_THEMSELVES:
            return False
        # In a sentence, a `<table>` or `<b>` that nothing closes is a placeholder.
        return not in_prose or tag.name in self._closed_tags or tag.source in ("<p/>", "<p />")

    def _write_tag(self, tag: Tag) -> None:
        self._has_author_tags = True
        self._open[tag.name] += -1 if tag.closing else 1
        if tag.name in MEDIA_TAGS:
            self._write_media(tag)
            return
        if tag.name == "a" or tag.name in _END_A_LINK:
            self.end_link()
        if tag.closing:
            if tag.name != "a":
                self.write(f"</{tag.name}>")
            return
        given = tag.attributes()
        if "markdown" not in given:  # Without it, the tag was not written for Material.
            given.pop("class", None)
        if tag.name not in ("a", "img"):
            self.write(f"<{tag.name}{self.attributes(given)}>")
            return
        for anchor in dict.fromkeys(filter(None, (given.get("id"), given.get("name")))):
            self.write(f"<span{self.id_attribute(nfc(anchor))}></span>")
        if tag.name == "img":
            sizes = tuple((name, given[name]) for name in _IMAGE_ATTRIBUTES if name in given)
            self.write(Image(given.get("src", ""), given.get("alt", ""), sizes))
        elif "href" in given:
            self.start_link(given["href"], given.get("title", ""))

    def _write_media(self, tag: Tag) -> None:
        if not tag.closing:
            self._pieces += media.opening_tag(tag)
            self._remote_media += filter(None, [media.remote_source(tag)])
        if tag.name in VOID_TAGS:
            return
        # A player hides all that it holds, so one left open would hide the rest of the page.
        ends_itself = tag.source.endswith("/>") or tag.name not in self._closed_tags
        if tag.closing or ends_itself:
            self._open[tag.name] = 0
            self._pieces += (f"</{tag.name}>", *self._remote_media[:1])
            self._remote_media.clear()


def _join_strings(pieces: Iterable[Piece]) -> Iterable[Piece]:
    for kind, run in groupby(pieces, type):
        if kind is str:
            yield "".join(map(str, run))
        else:
            yield from run
