"""Turns the links of an Obsidian page into ordinary relative ones, so that later steps know them.

An embedded note becomes `![Name](Name.md)` and no copy. The site fills it in from the slice.
"""

import html
import json
import posixpath
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, partial
from urllib.parse import unquote

from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown, nfc
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.record_links import RecordLinks
from kbpublic.cut.relink import unlinked
from kbpublic.cut.repoint import relative_href, repoint_edits
from kbpublic.cut.text import Edit, Text
from kbpublic.cut.vault_anchors import VaultAnchors
from kbpublic.cut.vault_names import VaultNames, is_unread
from kbpublic.markdown.front_matter import body_start
from kbpublic.markdown.obsidian import SIZE
from kbpublic.markdown.pointers import parse_pointer
from kbpublic.markdown.scan import Link, Span
from kbpublic.markdown.slugs import slugify
from kbpublic.markdown.targets import NOT_PUBLISHED, Target, local_target

_MARKUP = regex(r"[\\*\[\]<|$]|[=~](?=[=~])|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_VALUE = regex(r"""[^"']*[-:\[,]\s*""")


class VaultLinks:
    """`pages` are the texts that ship, before their links change."""

    def __init__(self, files: Collection[Candidate], pages: Mapping[Candidate, Text]) -> None:
        self._names, self._pages = VaultNames(files, pages), pages
        self._records = RecordLinks(files)
        self._anchors = cache(self._read_anchors)

    def resolved(self, page: Candidate) -> tuple[Text, list[tuple[int, Target]]]:
        """Returns the text, and the line and target of each wikilink that became plain text."""
        text, dropped = self._pages[page], []
        body, wikilinks = body_start(text.content), _wikilinks(text)
        edits = repoint_edits(page.public_path, lambda _, href: self._meant(page, href), text)
        for link in wikilinks:
            start = link.span[0]
            target, is_open = self._target(page, link, in_properties=start < body)
            href = relative_href(page.public_path, target)
            if not is_open:
                dropped.append((text.line_at(start), target))
                edits += _plain(text.content, link, self._records, page, target.path)
            elif start < body:
                edits.append(_as_property(text.content, link, page, href))
            else:
                write = _as_html if _is_inside(start, text.scan.html_blocks) else _as_markdown
                edits.append(write(text.content, link, page, href))
        return text.edited(edits) if edits else text, dropped

    def _target(self, page: Candidate, link: Link, in_properties: bool) -> tuple[Target, bool]:
        """Also whether it may be linked to. An attachment's fate is settled later."""
        name, parts = _split(link.hrefs[0])
        file = self._names.find(page, name) if name else page
        if file is None:
            return Target(KNOWLEDGE + name.lstrip("/")), False
        if not file.is_page:
            # The site shows no properties, so a file would ship for one unseen.
            is_open = not in_properties and not is_unread(page, file)
            shown = next((part for part in parts if part.startswith("page=")), "")
            return Target(file.public_path, shown), is_open
        if file not in self._pages:
            return Target(file.public_path), False
        anchor = self._anchor(file, parts)
        target = Target(file.public_path, slugify(parts[-1]) if anchor is None else anchor)
        return target, anchor is not None or file.marker is None

    def _meant(self, page: Candidate, href: str) -> Target | None:
        """A Markdown link may go by name too, and name a heading by its words.

        None for one that is right as it is, or that leads to nothing published.
        """
        typed = local_target(page.public_path, href)
        if typed is None or typed.on_a_machine or not href:
            return None
        name, parts = _split(nfc(unquote(href)))
        file = self._names.find(page, name, beside_first=True) if name else page
        if file is None or (file.is_page and file not in self._pages):
            return None
        anchor = self._anchor(file, parts) if file.is_page else None
        meant = Target(file.public_path, anchor or typed.fragment)
        return None if meant == typed else meant

    def _anchor(self, page: Candidate, parts: list[str]) -> str | None:
        return self._anchors(page).find(parts) if parts else ""

    def _read_anchors(self, page: Candidate) -> VaultAnchors:
        return VaultAnchors(self._pages[page], partial(self._as_shown, page))

    def _as_shown(self, page: Candidate, heading: str) -> str:
        line = Text(heading, dialect=page.dialect)
        edits: list[Edit] = []
        for link in _wikilinks(line) if "[[" in heading else ():
            name = _split(link.hrefs[0])[0]
            file = self._names.find(page, name) if name else page
            if file and (file in self._pages or not file.is_page):
                edits.append(_as_markdown(heading, link, page, "x"))
            else:
                edits += _plain(
                    heading, link, self._records, page, file.public_path if file else name
                )
        return line.edited(edits).content


def _wikilinks(text: Text) -> list[Link]:
    """Leaves out pointers, formulas, and `[[1]](https://…)`, a link with brackets in its label."""
    ordinary = text.scan.wikilinks_as_typed | {
        link.span[0]
        for link in text.scan.links
        if link.hrefs[0].startswith("#") or local_target("", link.hrefs[0]) is None
    }
    return [
        link
        for link in text.scan.wikilinks
        if text.content.startswith(("[[", "![["), link.span[0])
        and link.span[0] not in ordinary
        and link.hrefs[0].strip()
        and not parse_pointer(link.hrefs[0])
    ]


def _split(typed: str) -> tuple[str, list[str]]:
    name, *parts = (part.strip() for part in typed.split("#"))
    return name, list(filter(None, parts))


def _is_inside(offset: int, spans: list[Span]) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]


def _label(content: str, link: Link) -> tuple[str, str]:
    """The label as typed, and an embed's size."""
    label = content[slice(*link.label)].replace("\\|", "|").strip() if link.label else ""
    size = SIZE.search(label) if content[link.span[0]] == "!" else None
    return (label[: size.start()], size[0].strip("| ")) if size else (label, "")


def _shown_name(link: Link, page: Candidate) -> str:
    name, parts = _split(link.hrefs[0])
    is_attachment = re.search(r"\.(?!md$)[a-z]\w{1,4}$", name, re.IGNORECASE)
    headings = () if is_attachment else (part for part in parts if not part.startswith("^"))
    own_name = posixpath.splitext(posixpath.basename(page.path))[0]
    return " > ".join(filter(None, (name, *headings))) or own_name


def _as_markdown(content: str, link: Link, page: Candidate, href: str) -> Edit:
    (start, end), (label, size) = link.span, _label(content, link)
    label = label.replace("|", "\\|") or _MARKUP.sub(r"\\\g<0>", _shown_name(link, page))
    embed = "!" if content[start] == "!" else ""
    size = f"\\|{size}" if size else ""
    # A block id needs no space after a wikilink, and needs one after anything else.
    gap = " " if content.startswith("^", end) and not content.startswith("^[", end) else ""
    return Edit(start, end, f"{embed}[{label}{size}]({href}){gap}")


def _as_html(content: str, link: Link, page: Candidate, href: str) -> Edit:
    label, size = _label(content, link)
    label = html.escape(label or _shown_name(link, page))
    if content[link.span[0]] != "!" or is_markdown(href.partition("#")[0]):
        return Edit(*link.span, f'<a href="{href}">{label}</a>')
    width = f' width="{size.partition("x")[0]}"' if size else ""
    return Edit(*link.span, f'<img src="{href}" alt="{label}"{width}>')


def _as_property(content: str, link: Link, page: Candidate, href: str) -> Edit:
    """Front matter must stay YAML, so there are no escapes, and a bare value gets quotes."""
    start, end = link.span
    written = f"[{_label(content, link)[0] or _shown_name(link, page)}]({href})"
    if _OPENS_A_VALUE.fullmatch(content, content.rfind("\n", 0, start) + 1, start):
        written = json.dumps(written, ensure_ascii=False)
    return Edit(start, end, written)


def _plain(
    content: str, link: Link, records: RecordLinks, page: Candidate, path: str
) -> list[Edit]:
    """Judges the label by the typed name, so that a withheld note reads as a missing one does."""
    name, label = _split(link.hrefs[0])[0], _label(content, link)[0]
    stem = posixpath.basename(name).removesuffix(".md")
    if left := records.left_of(label or stem, path, page.public_path):
        return [Edit(*link.span, left)]
    if not label or fold(label) == fold(stem) or link.label is None:
        return [Edit(*link.span, NOT_PUBLISHED)]
    whole = replace(link, label=None, alt=label.replace("|", "\\|"))
    return unlinked(content, whole, Target(KNOWLEDGE + name), records, page.public_path)
