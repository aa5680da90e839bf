"""Fills a document's slots, now that every page and anchor is known. No link is left dead."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import quote

from kbpublic.adr.log import DecisionLog
from kbpublic.base.cache import name_for
from kbpublic.base.paths import fold, suffix
from kbpublic.base.pure import cached_under, in_memory
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import PathSet, local_target
from kbpublic.site.attachments import IMAGE_SUFFIXES
from kbpublic.site.document import (
    Address,
    CodeSpan,
    Drawing,
    Image,
    LinkEnd,
    LinkStart,
    Pdf,
    Phrase,
    RecordMention,
    TagMention,
)
from kbpublic.site.media import PLAYER_ATTRIBUTES, PLAYERS
from kbpublic.site.named_paths import NamedPaths
from kbpublic.site.raw_html import escape
from kbpublic.site.strings import with_own_words
from kbpublic.site.tag_pages import TagPages
from kbpublic.site.tree import Node, Tree

_SAFE_ELSEWHERE = regex(r"(?:https?:|ftp:)?//|mailto:|tel:", re.IGNORECASE)
# GitHub's and Material's fragments for a picture that suits one colour scheme.
_ONE_SCHEME = regex(r"#(?:gh-(dark|light)-mode-only|only-(dark|light))$")
_PAGES_KEPT = 1000  # All of a large site would be its HTML a second time in memory.
_name_for = in_memory(name_for)


@dataclass(frozen=True)
class _Destination:
    href: str
    is_picture: bool = False
    kind: str | None = None
    download_as: str = ""
    node: Node | None = None


@dataclass(frozen=True)
class Filled:
    """A page's HTML, parted after its title, and the pages that it links to."""

    opening: str
    rest: str
    targets: frozenset[Node]


class Linker:
    def __init__(
        self,
        tree: Tree,
        places: Mapping[str, str],
        decisions: DecisionLog,
        tags: TagPages,
        strings: Mapping[str, str],
        strings_of: Callable[[Node], Mapping[str, str]] | None = None,
    ) -> None:
        """`places`: where each file of the slice is served."""
        self._tree = tree
        self._places = places
        self._paths = PathSet(places)
        self._named_paths = NamedPaths(tree)
        self._decisions = decisions
        self._tags = tags
        self._strings = strings_of or (lambda page: strings)
        self._folded_anchors: dict[Node, dict[str, str]] = {}
        self.filled = lru_cache(_PAGES_KEPT)(self._fill)

    def body(self, page: Node, under_title: str = "") -> str:
        filled = self.filled(page)
        return filled.opening + under_title + filled.rest

    @cached_property
    def targets(self) -> dict[Node, list[Node]]:
        """Those of each page, which hold while pages, records and tags keep their places."""
        pages = {node: node.document for node in self._tree.nodes() if node.document}
        nodes = {node.place: node for node in (*self._tree.nodes(), *self._tags.nodes())}
        linked = _name_for(
            tuple(self._places),
            tuple(self._places.values()),
            tuple(nodes),
            tuple(node.source for node in pages),
            tuple(node.roots for node in pages),
            tuple(each.declared for each in pages.values()),
        )
        found = cached_under(
            "targets",
            [(linked, node.place, each.key) for node, each in pages.items()],
            lambda jobs: (
                sorted(to.place for to in self.filled(nodes[job[1]]).targets) for job in jobs
            ),
        )
        return {page: [nodes[at] for at in to] for page, to in zip(pages, found, strict=True)}

    def _fill(self, page: Node) -> Filled:
        if page.document is None:
            return Filled("", "", frozenset())
        html: list[str] = []
        followed: list[_Destination] = []
        title_end = 0
        # The label of a dead link names something else than our page of that name or number.
        in_label = in_link = False
        for piece in page.document.pieces:
            if isinstance(piece, str):
                html.append(with_own_words(piece, self._strings(page)))
            elif isinstance(piece, CodeSpan | RecordMention | TagMention):
                label = (
                    f"<code>{escape(piece.text)}</code>"
                    if isinstance(piece, CodeSpan)
                    else piece.html
                )
                if not in_label and (to := self._named(page, piece)):
                    label = f"{_open_link(to)}{label}</a>"
                    followed.append(to)
                html.append(label)
            elif isinstance(piece, LinkStart | LinkEnd):
                if in_link:
                    html.append("</a>")
                in_label, in_link = isinstance(piece, LinkStart), False
                if isinstance(piece, LinkStart) and (to := self._resolve(page, piece.href)):
                    html.append(_open_link(to, piece.title, piece.classes))
                    followed.append(to)
                    in_link = True
            elif isinstance(piece, Image):
                html.append(self._image(page, piece, in_link))
            elif isinstance(piece, Address):
                to = self._resolve(page, piece.href)
                html.append(escape(to.href) if to and to.kind else "")
            elif isinstance(piece, Drawing):
                html.append(piece.html)
            elif isinstance(piece, Pdf):
                html.append(self._pdf(page, piece))
            elif isinstance(piece, Phrase):
                html.append(self._strings(page)[piece.key])
            elif page.document.shows_title:
                title_end = len(html)
        html.append("</a>" if in_link else "")
        targets = frozenset(to.node for to in followed if to.node)
        return Filled("".join(html[:title_end]), "".join(html[title_end:]), targets)

    def _named(
        self, page: Node, piece: CodeSpan | RecordMention | TagMention
    ) -> _Destination | None:
        source, fragment = page.source or "", ""
        if isinstance(piece, TagMention):
            node = self._tags.page(piece.name)
        elif isinstance(piece, RecordMention):
            series, _, digits = piece.digits.rpartition(" ")
            record = self._decisions.by_number(source, int(digits), len(digits), series)
            node = self._tree.pages[record.path] if record else None
        else:
            node, fragment = self._named_paths.find(source, piece.text) or (None, "")
        is_elsewhere = node is not page or fragment
        return self._to_page(page, node, fragment) if node and is_elsewhere else None

    def _image(self, page: Node, image: Image, in_link: bool) -> str:
        to = self._resolve(page, image.src) if image.src else None
        extra = "".join(f' {name}="{escape(value)}"' for name, value in image.attributes)
        scheme = _ONE_SCHEME.search(image.src)
        only = f"kb-only-{scheme[1] or scheme[2]}" if scheme else ""
        if to and (player := PLAYERS.get(to.kind or "")):
            named = f' aria-label="{escape(image.alt)}"' if image.alt else ""
            return f'<{player} src="{escape(to.href)}"{PLAYER_ATTRIBUTES}{named}{extra}></{player}>'
        if to and to.is_picture:
            extra += f' class="{only}"' if only else ""
            return f'<img src="{escape(to.href)}" alt="{escape(image.alt)}"{extra}>'
        if to is None:
            return escape(image.alt)
        # Showing a remote image would tell its host about every reader.
        words = escape(image.alt or self._strings(page)["image"])
        label = f'<span class="{f"kb-image {only}".strip()}">{words}</span>'
        return label if in_link else f"{_open_link(to)}{label}</a>"

    def _pdf(self, page: Node, pdf: Pdf) -> str:
        """The link stays in sight, since a phone's browser shows no PDF in a page."""
        label = escape(pdf.label or "PDF")
        if (to := self._resolve(page, pdf.src)) is None:
            return label
        return (
            f'<div class="kb-embed"><p class="kb-embed-source">{_open_link(to)}{label}</a></p>'
            f'<object data="{escape(to.href)}" type="application/pdf" title="{label}">'
            "</object></div>"
        )

    def _resolve(self, page: Node, href: str) -> _Destination | None:
        href = href.strip()
        target = local_target(page.source or "", href)
        if target is None:
            return _Destination(href) if _SAFE_ELSEWHERE.match(href) else None
        path = self._paths.file(target.path)
        if path and path not in self._tree.pages:
            return self._attachment(page, path, target.fragment)
        node = self._tree.pages[path] if path else self._tree.folders.get(fold(target.path))
        return self._to_page(page, node, target.fragment) if node else None

    def _to_page(self, page: Node, node: Node, fragment: str = "") -> _Destination:
        anchor = self._anchor(node, fragment)
        if node is page and anchor:
            return _Destination("#" + quote(anchor, safe=":"))
        href = page.to_top + node.url + ("#" + quote(anchor) if anchor else "")
        return _Destination(href, node=node)

    def _attachment(self, page: Node, path: str, fragment: str) -> _Destination:
        place = self._places[path]
        kind = suffix(place)
        pdf_page = f"#{fragment}" if kind == ".pdf" and re.fullmatch(r"page=\d+", fragment) else ""
        return _Destination(
            page.to_top + quote(place) + pdf_page,
            is_picture=kind in IMAGE_SUFFIXES,
            kind=kind,
            download_as=posixpath.basename(path) if kind == ".bin" else "",
        )

    def _anchor(self, node: Node, fragment: str) -> str | None:
        if not fragment or node.document is None:
            return None
        anchors = node.document.anchors
        if fragment in anchors:
            return fragment
        # GitHub forgives case, and the prefix that it gives every id.
        if node not in self._folded_anchors:
            self._folded_anchors[node] = {fold(anchor): anchor for anchor in sorted(anchors)}
        return self._folded_anchors[node].get(fold(fragment).removeprefix("user-content-"))


def _open_link(to: _Destination, title: str = "", classes: str = "") -> str:
    attributes = {"title": title, "class": classes, "download": to.download_as}
    extra = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    return f'<a href="{escape(to.href)}"{extra}>'
