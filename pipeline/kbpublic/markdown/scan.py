"""Where the comments, links and code of a page lie in its source.

markdown-it gives the blocks, but its inline tokens have no positions, so the inside of each block
is scanned here. In doubt the scan sees a link or a comment, because the cut removes what it sees.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from markdown_it.common.html_re import HTML_TAG_RE
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination, parseLinkTitle

from kbpublic.base.regex import regex
from kbpublic.markdown.comments import OTHER_OPENING, Comment, Comments, opens_line
from kbpublic.markdown.dialects import DEFAULT_DIALECT, DIALECTS
from kbpublic.markdown.front_matter import body_start
from kbpublic.markdown.headings import HTML_HEADING
from kbpublic.markdown.maths import formula_at
from kbpublic.markdown.mkdocs.attributes import ATTRIBUTE_LIST, read_attributes
from kbpublic.markdown.parser import parse_blocks

Span = tuple[int, int]
_Region = Literal["prose", "row", "html", "code", "definition"]

_REGIONS: dict[str, _Region] = {
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "tr_open": "row",
    "definition": "definition",
    "paragraph_open": "prose",
    "heading_open": "prose",
    "math_block": "prose",
}
_COMMENT_OPENING = regex(rf"<!--|%%|{OTHER_OPENING}")
_SYNTAX_IN_HTML = regex(r"<[!a-zA-Z/?% ]|!?\[|\]|%%++|\{")
_SYNTAX = regex(rf"\\[^\w\s]|`+|\$|{_SYNTAX_IN_HTML.pattern}")
# MkDocs indents the body of an admonition, a tab or a definition as a list item's.
_INDENTING_LINE = regex(
    r"""^([ \t>]*+)(?:(?:!!!|\?\?\?\+?|:::++) *+\w|===[!+]* ++["']|:(?: {3}|\t)).*""", re.MULTILINE
)
_CONTAINER_TAG = regex(
    r"<(/?)(?:details|div|section|aside|blockquote|center|figure|table|[uod]l)\b", re.IGNORECASE
)
_INDENT = regex(r"^[ \t]++", re.MULTILINE)
_ONLY_COMMENT = regex(r"[\s>]*+(?:<!--.*-->|%%.*%%|\[//\]: .*)", re.DOTALL)
# `[//]: # (aside)`, where Markdown takes it for no definition.
_LINK_COMMENT = regex(
    r"""\[(?:(?://|(?i:comment))\]:|[^\[\]\n]{1,999}+\]:(?=[ \t]*+(?:#|<>)[ \t]*+(?:[("']|$)))"""
    r"""[ \t]*+(?:#|<>|//)(?:\s*+(?:\([^()]*+\)|"[^"]*+"|'[^'\n]*+'))?.*""",
    re.MULTILINE,
)
_WIKILINK = regex(r"!?\[\[([^\[\]|\n]{1,999}?)(?:\\?\|((?:[^\[\]\n]|\[[^\[\]\n]*+\])*+))?\]\]")
_HIDING_STYLE = regex(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDDEN_ATTRIBUTE = regex(r"""(?:"[^"]*+"|'[^']*+'|[^"'])*?\shidden(?![\w-])""", re.IGNORECASE)
_BACKTICKS = regex(r"`+")
_CELL_BORDER = regex(r"(?<!\\)\|")
_GAP = regex(r"[ \t]*(?:\n[ \t>]*)?")
_QUOTE_PREFIX = regex(r"\n[ \t>]*")
_REFERENCE = regex(r"\[((?:[^\[\]\\]|\\.){0,999}+)\]", re.DOTALL)
# Not a link on GitHub, for its spaces or a stray quote, but meant as one and as telling.
_LOOSE_DESTINATION = regex(
    r"""\(\s?((?:[^()\n"]|\([^()\n]{0,80}\)){1,400}?(?:\.[a-zA-Z]\w{1,7}|/)(?:#[^()\n"]{0,200}?)?)"""
    r"""(?:\s{1,9}["'“«][^\n]{0,400}?)?\s?\)"""
)
# No definition either, for its spaces or for want of a blank line above it.
_DEFINITION_END = (
    r"""(?:#[^\s>]{0,200}+)?>?(?:(?:[ \t]{1,9}["'(“«]|[ \t]*+\n[ \t>]*+["“«])[^\n]{0,400}+)?"""
    r"(?=[ \t]*+$)"
)
_LOOSE_DEFINITION = regex(
    r""":[ \t]{0,9}<?(\.\.?[/\\][^\n"<>]{1,400}?\.[a-zA-Z]\w{1,7}|[^\s"<>]{1,400}?\.md)"""
    + _DEFINITION_END,
    re.MULTILINE,
)
# This may be prose as well, so it counts only if it names a withheld file.
_NAMING_DEFINITION = regex(
    rf""":[ \t]{{0,9}}<?([^\n"<>]{{1,400}}?\.[a-zA-Z]\w{{1,7}}){_DEFINITION_END}""", re.MULTILINE
)
_LOOKS_LIKE_PATH = regex(r"[/\\]|\.(?:md|png|jpe?g|gif|svg|webp|pdf|docx?|xlsx?|txt)\b", re.I)
_AUTOLINK = regex(r"<([a-zA-Z][a-zA-Z0-9+.-]{1,31}:[^\s<>]*+)>")
_TAG = regex(r"""<(/?)([a-zA-Z][\w-]*+)((?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>""")
_ATTRIBUTE = regex(r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_TITLE_LINE = regex(r"^title[ \t]*[:=].*", re.IGNORECASE | re.MULTILINE)
_URL_ATTRIBUTES = ("href", "src", "data", "xlink:href", "background", "cite")


@dataclass(frozen=True)
class Link:
    """`label` is the part to keep as text, or `alt` where it is an attribute."""

    span: Span
    hrefs: tuple[str, ...]
    label: Span | None = None
    alt: str = ""
    reference: str | None = None


@dataclass(frozen=True)
class Definition:
    """A link definition, or a footnote, whose name starts with `^` and which has no href."""

    span: Span
    name: str
    href: str | None


@dataclass(frozen=True)
class Heading:
    start: int
    level: int
    source: str


@dataclass
class Scan:
    """`doubtful` holds the starts of doubtful comments, `wikilinks` the links that go by name.

    `lookalikes` stand in a formula or the front matter's title, where they are shown as typed.
    """

    comments: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    used_names: set[str] = field(default_factory=set)
    code_spans: list[Span] = field(default_factory=list)
    code_blocks: list[Span] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    doubtful: list[int] = field(default_factory=list)
    wikilinks: list[Link] = field(default_factory=list)
    lookalikes: list[Link] = field(default_factory=list)
    html_headings: list[str] = field(default_factory=list)
    wikilinks_as_typed: set[int] = field(default_factory=set)
    html_blocks: list[Span] = field(default_factory=list)


def scan(text: str, dialect: str = DEFAULT_DIALECT) -> Scan:
    return _Scanner(text, dialect).run()


def scan_line(line: str, hrefs: dict[str, str]) -> Scan:
    """Scans a piece of a paragraph. `hrefs` are the page's link definitions."""
    scanner = _Scanner(line)
    scanner.hrefs = hrefs
    scanner.inline(0, len(line), "prose")
    return scanner.found


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


class BacktickRuns:
    """Finds the end of a code span without scanning ahead again for each opening."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._starts: dict[int, list[int]] = defaultdict(list)
        for run in _BACKTICKS.finditer(text, start, end):
            self._starts[len(run[0])].append(run.start())

    def closing_end(self, opening: Span) -> int | None:
        length = opening[1] - opening[0]
        starts = self._starts[length]
        index = bisect_left(starts, opening[1])
        return starts[index] + length if index < len(starts) else None


class _Scanner:
    def __init__(self, text: str, dialect: str = DEFAULT_DIALECT) -> None:
        self.text = text
        self.dialect = dialect
        self.found = Scan()
        self.hrefs: dict[str, str] = {}
        self.footnote_starts: set[int] = set()
        # For `a`, `video` and `audio`: which link their closing tag ends.
        self.open_links: dict[str, int] = {}
        self.as_typed: list[Span] = []
        self.comments = Comments(text)
        # In front matter, <pre> and <code>, only HTML's own comments count.
        self.verbatim_to = 0
        self.indented_comments: set[int] = set()

    def run(self) -> Scan:
        position = 0
        regions = self._regions()
        self.comments.code_blocks = [(start, end) for start, end, kind in regions if kind == "code"]
        for start, end, region in regions:
            if position >= end:
                continue
            if region == "code":
                if position > start:
                    # The fence began inside a comment, so the blocks after it were misread.
                    # Whoever removes that comment scans again.
                    break
                self.found.code_blocks.append((start, end))
            elif region != "definition":
                position = self.inline(max(start, position), end, region)
        spans = (link.span for link in self.found.wikilinks)
        self.found.wikilinks_as_typed = {span[0] for span in spans if self._is_as_typed(span)}
        links, self.found.links = self.found.links, []
        for link in links:
            (self.found.lookalikes if self._is_as_typed(link.span) else self.found.links).append(
                link
            )
        if DIALECTS[self.dialect].has_attribute_lists:
            self._attribute_lists()
        return self.found

    def _attribute_lists(self) -> None:
        """One that follows a link is part of it, and goes with it."""
        lists = {found.start(): found for found in ATTRIBUTE_LIST.finditer(self.text)}
        self.found.ids.update(read_attributes(found[0]).get("id", "") for found in lists.values())
        for index, link in enumerate(self.found.links):
            if link.label and (found := lists.get(link.span[1])):
                self.found.links[index] = replace(link, span=(link.span[0], found.end()))

    def _is_as_typed(self, span: Span) -> bool:
        index = bisect_left(self.as_typed, (span[0], 0))
        return index > 0 and span[1] <= self.as_typed[index - 1][1]

    def _regions(self) -> list[tuple[int, int, _Region]]:
        text = self.text
        body = self.verbatim_to = body_start(text)
        starts = [body + start for start in line_starts(text[body:])] + [len(text)]
        self.as_typed += (title.span() for title in _TITLE_LINE.finditer(text, 0, body))
        # Lines in no block count as prose.
        kinds: dict[int, _Region] = {0: "html", body: "prose"}
        source = text[body:]
        if not DIALECTS[self.dialect].has_boxes:
            source = _INDENTING_LINE.sub(_as_list_item, source)
        tokens = parse_blocks(source, self.dialect)
        containers = 0
        for index, token in enumerate(tokens):
            if token.map is None:
                continue
            start, end = starts[token.map[0]], starts[token.map[1]]
            if region := _REGIONS.get(token.type):
                kinds[start] = region
                kinds.setdefault(end, "prose")
            if token.type == "html_block":
                self.found.html_blocks.append((start, end))
                for tag in _CONTAINER_TAG.finditer(text, start, end):
                    containers = max(0, containers + (-1 if tag[1] else 1))
            elif token.type == "code_block" and containers:
                kinds |= self._indented_prose(starts[token.map[0] : token.map[1] + 1])
            elif token.type == "code_block" and _ONLY_COMMENT.fullmatch(text[start:end].rstrip()):
                kinds[start] = "prose"
                self.indented_comments.add(end - len(text[start:end].lstrip(" \t\n>")))
            elif token.type == "heading_open":
                heading = Heading(start, int(token.tag[1]), tokens[index + 1].content)
                self.found.headings.append(heading)
            elif token.type == "definition":
                self.hrefs.setdefault(token.meta["id"], token.meta["url"])
                self._define(text.index("[", start), end, token.meta["id"], token.meta["url"])
            elif token.type == "footnote_reference_open":
                start = text.index(f"[^{token.meta['label']}]:", start)
                self.footnote_starts.add(start)
                self._define(start, end, normalizeReference(f"^{token.meta['label']}"), None)
        borders = sorted({*kinds, len(text)})
        return [(start, end, kinds[start]) for start, end in pairwise(borders)]

    def _indented_prose(self, starts: list[int]) -> dict[int, _Region]:
        """Inside an HTML element, people indent for looks. Only a fence is code there."""
        kinds: dict[int, _Region] = {starts[0]: "prose"}
        for token in parse_blocks(_INDENT.sub("", self.text[starts[0] : starts[-1]]), self.dialect):
            if token.map and token.type in _REGIONS:
                kinds[starts[token.map[0]]] = "code" if token.type == "fence" else "prose"
                kinds.setdefault(starts[token.map[1]], "prose")
        return kinds

    def _define(self, start: int, end: int, name: str, href: str | None) -> None:
        end = start + len(self.text[start:end].rstrip())
        self.found.definitions.append(Definition((start, end), name, href))

    def inline(self, position: int, end: int, region: _Region) -> int:
        text = self.text
        syntax = _SYNTAX_IN_HTML if region == "html" else _SYNTAX
        runs = BacktickRuns(text, position, end)
        cells = _CELL_BORDER.finditer(text, position, end) if region == "row" else ()
        borders = [border.start() for border in cells]
        openings: list[Span] = []
        # A formula is scanned like other text, but its brackets do not pair with those around it.
        formula_end, around = 0, None
        while match := syntax.search(text, position, end):
            start, position = match.span()
            if around is not None and start >= formula_end:
                openings, around = around or openings, None
            if text[start] == "$":
                cell = bisect_right(borders, start)
                limit = borders[cell] if cell < len(borders) else end
                if start >= formula_end and (formula := formula_at(text, start, limit)):
                    self.as_typed.append(formula.span())
                    formula_end, around, openings = formula.end(), openings, openings[-1:]
            elif text[start] == "`":
                closing = runs.closing_end(match.span())
                if closing and bisect_right(borders, start) == bisect_right(borders, closing - 1):
                    self.found.code_spans.append((start, closing))
                    position = closing
            elif comment := self._comment(start, end):
                position = self._hide(start, comment)
            elif text[start] == "<":
                position = self._angle_bracket(start, end)
            elif text[start] in "![":
                openings.append(match.span())
                if wikilink := _WIKILINK.match(text, start, end):
                    label = wikilink.span(2) if wikilink[2] else None
                    self.found.wikilinks.append(Link(wikilink.span(), (wikilink[1],), label))
            elif text[start] == "]" and openings:
                position = self._bracket(openings.pop(), start, end)
        return max(position, end)

    def _comment(self, start: int, end: int) -> Comment | None:
        text = self.text
        if text.startswith("<!--", start):
            return self.comments.html(start)
        if start < self.verbatim_to:
            return None
        if text[start] == "%":
            return self.comments.percent(start, end)
        if text[start] == "[":
            found = _LINK_COMMENT.match(text, start, end)
            return Comment(found.end()) if found and opens_line(text, start) else None
        return self.comments.other(start) if _COMMENT_OPENING.match(text, start) else None

    def _hide(self, start: int, comment: Comment) -> int:
        self.found.comments.append((start, comment.end))
        if comment.doubtful or start in self.indented_comments:
            self.found.doubtful.append(start)
        return comment.end

    def _bracket(self, opening: Span, closing: int, end: int) -> int:
        text, label, after = self.text, (opening[1], closing), closing + 1
        if text.startswith("(", after, end) and (target := self._destination(after, end)):
            self.found.links.append(Link((opening[0], target[1]), (target[0],), label))
            return target[1]
        if text.startswith(":", after) and text[opening[1]] != "^" and opens_line(text, opening[0]):
            if loose := _LOOSE_DEFINITION.match(text, after, end):
                self.found.links.append(Link((opening[0], loose.end()), (loose[1],), label))
                return loose.end()
            if loose := _NAMING_DEFINITION.match(text, after, end):
                self.found.wikilinks.append(Link((opening[0], loose.end()), (loose[1],), label))
        if closing - opening[1] > 999 or not (self.hrefs or self.footnote_starts):
            return after
        name = text[opening[1] : closing]
        if name.startswith("^"):
            if opening[1] - 1 not in self.footnote_starts:
                self.found.used_names.add(normalizeReference(name))
            return after
        full = _REFERENCE.match(text, after, end)
        name = normalizeReference(_QUOTE_PREFIX.sub(" ", (full and full[1]) or name))
        if name not in self.hrefs:
            return after
        after = full.end() if full else after
        if not self._is_as_typed((opening[0], after)):
            self.found.used_names.add(name)
        self.found.links.append(Link((opening[0], after), (self.hrefs[name],), label, "", name))
        return after

    def _destination(self, parenthesis: int, end: int) -> tuple[str, int] | None:
        text = self.text
        position = self._after_gap(parenthesis + 1, end)
        destination = parseLinkDestination(text, position, end)
        if destination.ok:
            position = self._after_gap(destination.pos, end)
            title = parseLinkTitle(text, position, end) if position > destination.pos else None
            if title and title.ok:
                position = self._after_gap(title.pos, end)
        if text.startswith(")", position, end):
            return (destination.str if destination.ok else ""), position + 1
        loose = _LOOSE_DESTINATION.match(text, parenthesis, end)
        return (loose[1], loose.end()) if loose and _LOOKS_LIKE_PATH.search(loose[1]) else None

    def _after_gap(self, position: int, end: int) -> int:
        gap = _GAP.match(self.text, position, end)
        return gap.end() if gap else position

    def _angle_bracket(self, start: int, end: int) -> int:
        if autolink := _AUTOLINK.match(self.text, start, end):
            self.found.links.append(Link(autolink.span(), (autolink[1],), autolink.span(1)))
            return autolink.end()
        tag = _TAG.match(self.text, start, end)
        if tag is None:
            return start + 1
        if _hides(tag) and start in self.comments.element_ends:
            return self._hide(start, Comment(self.comments.element_ends[start], doubtful=True))
        if tag[2].lower() in ("pre", "code", "script", "style") or "mermaid" in tag[3]:
            self.verbatim_to = max(self.verbatim_to, self.comments.element_ends.get(start, 0))
        self._tag(tag)
        well_formed = "<!--" not in tag[0] and HTML_TAG_RE.fullmatch(tag[0])
        return tag.end() if well_formed else start + 1

    def _tag(self, tag: re.Match[str]) -> None:
        links, element = self.found.links, tag[2].lower()
        index = self.open_links.pop(element, None)
        if tag[1]:
            if index is not None:
                opened = links[index]
                label = (opened.span[1], tag.start())
                links[index] = Link((opened.span[0], tag.end()), opened.hrefs, label)
            return
        if heading := HTML_HEADING.match(self.text, tag.start()):
            self.found.html_headings.append(heading[0])
        hrefs, alt = [], ""
        for match in _ATTRIBUTE.finditer(tag[3]):
            name, raw = match[1].lower(), match[2] or match[3] or match[4] or ""
            if name in _URL_ATTRIBUTES:
                hrefs.append(html.unescape(raw))
            elif name == "poster":  # A link of its own, since a video can do without.
                span = (tag.start(3) + match.start(), tag.start(3) + match.end())
                links.append(Link(span, (html.unescape(raw),)))
            elif name == "srcset":
                hrefs += [part.split()[0] for part in html.unescape(raw).split(",") if part.strip()]
            elif name in ("id", "name"):
                self.found.ids.add(html.unescape(raw))
            elif name == "alt":
                alt = raw.replace("<", "&lt;")
        if hrefs and element in ("a", "video", "audio"):
            self.open_links[element] = len(links)
        if hrefs:
            links.append(Link(tag.span(), tuple(hrefs), alt=alt))


def _as_list_item(line: re.Match[str]) -> str:
    """A link's label may run on into the next line, which must then be the same paragraph."""
    return f"{line[1]}-   {'a' if line[0].count('[') > line[0].count(']') else '___'}"


def _hides(tag: re.Match[str]) -> bool:
    is_hidden = _HIDING_STYLE.search(tag[3]) or _HIDDEN_ATTRIBUTE.match(tag[3])
    return bool(is_hidden) or tag[2].lower() == "template"


def without_comments(text: str, keep_lines: bool = False, dialect: str = DEFAULT_DIALECT) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in scan(text, dialect).comments if _COMMENT_OPENING.search(text) else ():
        pieces += (text[position:start], "\n" * text.count("\n", start, end) * keep_lines)
        fills_line = text[start - 1 : start] in ("", "\n") and text.startswith("\n", end)
        position = end + (fills_line and not keep_lines)
    return "".join([*pieces, text[position:]])
