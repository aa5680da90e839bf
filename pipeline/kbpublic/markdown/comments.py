"""Where a comment ends, in the syntax of each editor and site generator that hides text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from kbpublic.base.regex import regex

Span = tuple[int, int]

_DASH = r"[\u2010-\u2015\u2212]"
# Each opening and its closing. Without the closing, the opening is text.
_PAIRS = (
    (rf"(?<!\?)< ?!-?{_DASH}|< !--", rf"{_DASH}-?>|-->|[→⟶]"),  # After autocorrection.
    (r"(?<!\?)<!-(?!-)", r"->"),
    (r"<!\[CDATA\[", r"\]\]>"),
    (r"(?<!\?)<!(?!(?i:doctype|element|attlist|entity)\b)(?= ?\w[^<>\n]{0,400}+>)", r">"),
    (r"<\?", r"\?>"),
    (r"\{#(?=[\s-]|[^{}]{0,999}+(?<=#)\})", r"#\}"),  # Jinja, but not a heading's {#id}.
    (r"\{%-?\s*+comment\b", r"\{%-?\s*+endcomment\s*+-?%\}"),  # Liquid.
    (r"\{%-?\s*+#", r"%\}"),
    (r"\{\{(?:- )?\s*+/\*", r"\*/\s*+-?\}\}"),  # Hugo.
    (r"\{\{!--", r"--\}\}"),  # Handlebars.
    (r"\{\{!", r"\}\}"),
    (r"\{\s*+/\*", r"\*/\s*+\}"),  # MDX.
    (r"\{::comment\}", r"\{:/(?:comment)?\}"),  # kramdown.
    (r"\{>>", r"<<\}"),  # CriticMarkup.
    (r"<%(?:#|--)", r"%>"),  # ERB, EJS and JSP.
)
OTHER_OPENING = "|".join(opening for opening, _ in _PAIRS)
OTHER_CLOSING = "|".join(closing for _, closing in _PAIRS)
_COMPILED_PAIRS = [(regex(opening), regex(closing)) for opening, closing in _PAIRS]

_HTML_SIGN = regex(r"<!(?=--)|-->")
_BLANK_LINE = regex(r"\n[ \t>]*+\n")
_NEW_BLOCK = regex(r"\n[ \t>]*+(?:\n|[-*+] |[|#]|\d++[.)] |```|~~~)")
_LINE_END = regex(r"[ \t]*+(?:\n|\Z)")
_LINE_PREFIX = regex(r"[ \t>]*+(?:(?:[-*+]|\d++[.)])[ \t]++)*+")
_LONGEST_PREFIX = 200
_PERCENTS = regex(r"%%++")
_PERCENTAGE = regex(r"(?<=\d)%%(?!\w)")
_ELEMENT = regex(r"<(/?)([a-zA-Z][\w-]*+)[^<>]*+>")


class Comment(NamedTuple):
    """It is `doubtful` where another reader would end it elsewhere, or show it."""

    end: int
    doubtful: bool = False


def opens_line(text: str, offset: int) -> bool:
    """Whether only indentation, quote signs and bullets stand before the offset."""
    start = text.rfind("\n", max(0, offset - _LONGEST_PREFIX), offset) + 1
    return offset - start <= _LONGEST_PREFIX and bool(_LINE_PREFIX.fullmatch(text, start, offset))


class Comments:
    """Looks each kind of closing up once for a page, so that many openings stay cheap."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._closings: dict[re.Pattern[str], list[Span]] = {}
        self.code_blocks: list[Span] = []

    def html(self, start: int) -> Comment:
        text = self._text
        first = text.find("-->", start + 2)
        if first == -1:
            return Comment(len(text))
        end = max(first + 3, self._html_ends.get(start, 0))
        stands_alone = opens_line(text, start) and _LINE_END.match(text, end)
        runs_on = not stands_alone and _BLANK_LINE.search(text, start, end)
        return Comment(end, bool(end > first + 3 or runs_on or "<!--" in text[start + 4 : end]))

    def percent(self, start: int, block_end: int) -> Comment | None:
        """Reads Obsidian's `%%`."""
        text = self._text
        index = bisect_right(self._percents, (start + 1, 0))
        closing = self._percents[index] if index < len(self._percents) else None
        if _PERCENTAGE.match(text, start):
            rest = text[start + 2 : start + 1000].partition("\n")[0]
            if not (closing and rest.count("%%") % 2) or _PERCENTAGE.match(text, closing[0]):
                return None
        if opens_line(text, start):
            if closing is None:
                return Comment(len(text), doubtful=True)
            # A block runs on past a `100%%` or a Mermaid comment inside it.
            last = bisect_left(self._percents_ending_lines, closing)
            if _LINE_END.match(text, start + 2) and last < len(self._percents_ending_lines):
                end = self._percents_ending_lines[last][1]
                return Comment(end, end != closing[1])
            ends_line = _LINE_END.match(text, closing[1])
            return Comment(closing[1], closing[1] > block_end and not ends_line)
        if closing:
            # As in "the %%time and %%bash magics", where neither sign closes anything.
            opens = text[closing[0] - 1] == " " and text[closing[1] : closing[1] + 1].isalpha()
            return Comment(closing[1], closing[1] > block_end or opens)
        if text[start - 1].isspace() and text[start + 2 : start + 4].isalpha():
            return Comment(block_end - (text[block_end - 1] == "\n"), doubtful=True)
        return None

    def other(self, start: int) -> Comment | None:
        for opening, closing in _COMPILED_PAIRS:
            if opened := opening.match(self._text, start):
                if closing not in self._closings:
                    self._closings[closing] = self._unquoted(closing)
                spans = self._closings[closing]
                index = bisect_left(spans, (opened.end(), 0))
                return Comment(spans[index][1], doubtful=True) if index < len(spans) else None
        return None

    @cached_property
    def element_ends(self) -> dict[int, int]:
        """Where each closed HTML element ends, by its start."""
        ends: dict[int, int] = {}
        opened: dict[str, list[int]] = defaultdict(list)
        for tag in _ELEMENT.finditer(self._text):
            starts = opened[tag[2].lower()]
            if not tag[1]:
                starts.append(tag.start())
            elif starts:
                ends[starts.pop()] = tag.end()
        return ends

    @cached_property
    def _html_ends(self) -> dict[int, int]:
        """Gives each spare `-->` to the comment that an arrow or an inner comment closed early."""
        text = self._text
        ends: dict[int, int] = {}
        unclosed: list[int] = []
        # The latest comment, and the latest whose `-->` had text after it, on one line or several.
        latest = inline = multiline = None
        fresh, position, same_block = False, 0, True
        for sign in _HTML_SIGN.finditer(text):
            start, end = sign.span()
            same_block = same_block and not _NEW_BLOCK.search(text, position, start)
            position = end
            if sign[0] == "<!":
                if text[start - 1 : start] != "`" or not text.startswith("`", end + 2):
                    unclosed.append(start)
                    fresh = True
                continue
            ends_line, opens = bool(_LINE_END.match(text, end)), opens_line(text, start)
            if fresh:
                latest, fresh, same_block = unclosed.pop(), False, True
                ends[latest] = end
                if not ends_line and text.find("\n", latest, start) != -1 and not opens:
                    multiline = latest
                elif not ends_line:
                    inline = latest
            elif not self._is_quoted(start, end):
                owners = [unclosed.pop()] if unclosed and (ends_line or opens or same_block) else []
                if same_block and latest is not None and latest in (inline, multiline):
                    owners.append(latest)
                if ends_line or opens:
                    if multiline is not None:
                        owners.append(multiline)
                    elif not owners and inline is not None and opens_line(text, inline):
                        owners.append(inline)
                    elif not owners and latest is not None and (opens or latest == inline):
                        owners.append(latest)
                    latest = inline = multiline = None
                elif owners:
                    latest = inline = min(owners)
                ends.update(dict.fromkeys(owners, end))
        # One that never closes ends with the first comment inside it.
        starts = sorted(ends)
        for start in unclosed:
            if (index := bisect_left(starts, start)) < len(starts):
                ends[start] = ends[starts[index]]
        return ends

    @cached_property
    def _percents(self) -> list[Span]:
        return [span for span in self._unquoted(_PERCENTS) if not self._in_code_block(span[0])]

    @cached_property
    def _percents_ending_lines(self) -> list[Span]:
        text = self._text
        return [
            (start, end)
            for start, end in self._percents
            if _LINE_END.match(text, end) and not _PERCENTAGE.match(text, start)
        ]

    def _in_code_block(self, offset: int) -> bool:
        index = bisect_left(self.code_blocks, (offset + 1, 0))
        return index > 0 and offset < self.code_blocks[index - 1][1]

    def _unquoted(self, pattern: re.Pattern[str]) -> list[Span]:
        spans = (match.span() for match in pattern.finditer(self._text))
        return [span for span in spans if not self._is_quoted(*span)]

    def _is_quoted(self, start: int, end: int) -> bool:
        return self._text[start - 1 : start] == "`" == self._text[end : end + 1]
