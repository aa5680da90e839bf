"""Links to what is not in the slice lose their target and keep their words."""

import html
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from urllib.parse import unquote

from kbpublic.base.paths import fold, fold_text
from kbpublic.base.regex import regex
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.record_links import RecordLinks
from kbpublic.cut.text import Edit, Text
from kbpublic.cut.wikilinks import Names
from kbpublic.cut.zones import zone_of
from kbpublic.markdown.pointers import parse_pointer
from kbpublic.markdown.scan import Link, Scan, scan
from kbpublic.markdown.targets import NOT_PUBLISHED, Target, local_target

_PLACEHOLDER = regex(r"\{[^{}/]+\}|<[^<>/]+>")
_PICTURE_SIZE = regex(r"\\\|\d+(?:x\d+)?$")
_NOT_A_PLAIN_WORD = regex(r"[-_.\d ]")


@dataclass
class Relinker:
    """`dropped` collects the source line and the target of each link that it removed.

    A pointer that is still one by now leads to nothing published. It goes too, as is meant.
    """

    page: str
    is_public: Callable[[Target], bool]
    dropped: list[tuple[int, Target]] = field(default_factory=list)
    names: Names = field(default_factory=lambda: Names((), ()))
    is_withheld: Callable[[Target], bool] = lambda target: True
    records: RecordLinks = field(default_factory=RecordLinks)

    def edits(self, text: Text) -> list[Edit]:
        if hidden := hidden_edits(text):
            return hidden
        edits = []
        edited_to = 0
        for link, target in sorted(self._private_links(text), key=lambda pair: pair[0].span[1]):
            # One that holds another waits for the next pass, and is judged by its words alone.
            if link.span[0] >= edited_to:
                edited_to = link.span[1]
                if not any(map(parse_pointer, link.hrefs)):
                    self.dropped.append((text.line_at(link.span[0]), target))
                edits += unlinked(text.content, link, target, self.records, self.page)
        return edits

    def _private_links(self, text: Text) -> Iterator[tuple[Link, Target]]:
        for offset, found in ((0, text.scan), *_scans_of_kept_comments(text)):
            for link in found.links:
                if target := self._private_target(link):
                    yield _moved(link, offset), target
            for link in found.lookalikes:
                target = self._private_target(link)
                if target and (self.is_withheld(target) or any(map(_pointed, link.hrefs))):
                    yield _moved(link, offset), target
            for link in found.wikilinks:
                pointed = _pointed(link.hrefs[0])
                target = pointed or self.names.target(self.page, link.hrefs[0])
                if target and (pointed or not self.is_public(target)):
                    yield replace(_moved(link, offset), alt=NOT_PUBLISHED), target

    def _private_target(self, link: Link) -> Target | None:
        for href in link.hrefs:
            if pointed := _pointed(href):
                return pointed
            target = local_target(self.page, href)
            if target and not self.is_public(target) and not _is_placeholder(target):
                return target
        return None


def _pointed(href: str) -> Target | None:
    pointer = parse_pointer(href)
    return Target(f"{pointer.root}/{pointer.path}") if pointer else None


def _is_placeholder(target: Target) -> bool:
    return bool(_PLACEHOLDER.search(target.path)) and not (
        target.on_a_machine or zone_of(target.path)
    )


def _scans_of_kept_comments(text: Text) -> Iterator[tuple[int, Scan]]:
    for start, end in text.scan.comments:
        offset = start + len("<!--")
        inside = text.content[offset : end - len("-->")]
        if "[" in inside or "<" in inside:
            yield offset, scan(inside)


def _moved(link: Link, offset: int) -> Link:
    label = link.label and (link.label[0] + offset, link.label[1] + offset)
    return replace(link, span=(link.span[0] + offset, link.span[1] + offset), label=label)


def unlinked(
    content: str, link: Link, target: Target, records: RecordLinks, page: str
) -> list[Edit]:
    start, end = link.span
    label = content[slice(*link.label)] if link.label else link.alt
    if left := records.left_of(label, target.path, page):
        return [Edit(start, end, left)]
    if _repeats_target(label, target):
        return [Edit(start, end, NOT_PUBLISHED)]
    ends = records.ends_of_numbers(page, label)
    if link.label is None:
        marked = f" {NOT_PUBLISHED}".join(label[a:b] for a, b in pairwise([0, *ends, None]))
        return [Edit(start, end, " ".join(marked.split()))]
    # Each mark replaces the character before it: an edit of no width would be dropped.
    marks = [
        Edit(link.label[0] + at - 1, link.label[0] + at, f"{label[at - 1]} {NOT_PUBLISHED}")
        for at in ends
    ]
    size = _PICTURE_SIZE.search(label) if content[start] == "!" else None
    closing = Edit(link.label[1] - len(size[0] if size else ""), end)
    return [Edit(start, link.label[0]), *marks, closing]


def _repeats_target(label: str, target: Target) -> bool:
    """A name without its suffix counts too, unless it is an ordinary word such as `notes`."""
    words = fold_text(unquote(html.unescape(re.sub(r"\\(?=[\W_])", "", label)))).replace("\\", "/")
    folder, name = posixpath.split(fold(target.path).rstrip("/"))
    stem = posixpath.splitext(name)[0]
    if not name:
        return False
    if words.strip("`*_/ ") == name or f"{name}/" in words or "kb:/" in words:
        return True
    telling = [
        part for part in (name, stem) if _NOT_A_PLAIN_WORD.search(part) and not part.isdigit()
    ]
    telling.append(f"{posixpath.basename(folder)}/{stem}")
    return any(
        part in words and re.search(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", words)
        for part in telling
    )
