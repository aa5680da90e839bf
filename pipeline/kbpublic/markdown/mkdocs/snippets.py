"""Finds the `--8<--` lines that include a file. They work on plain lines, in code blocks too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbpublic.base.regex import regex

SCISSORS = "8<-"
SECTION = regex(r"(?<![;-])-++8<-++[ \t]++\[[ \t]*(start|end)[ \t]*:[ \t]*([\w-]++)[ \t]*\]")

_LINE = regex(r"^([> \t]*+)(.*)$", re.MULTILINE)
_DIRECTIVE = regex(r"""-++8<-++(?:[ \t]++(["'])(.+)\1)?[ \t]*+""")
_RANGE = r"(?:-?\d{1,9})?(?::(?:-?\d{1,9})?)?"
_PART = regex(rf":(?:(?P<lines>{_RANGE}(?:,{_RANGE})*+)|(?P<section>[a-zA-Z][\w-]*+))\Z")
_LONGEST_PART = 200

Span = tuple[int, int]
Lines = tuple[int | None, int | None]


@dataclass(frozen=True)
class Snippet:
    """`line` is where its line lies, and `place` its target within that.

    A line of a list that names no file, such as the `--8<--` around it, has an empty `path`.
    """

    line: Span
    indent: str
    place: Span = (0, 0)
    path: str = ""
    ranges: tuple[Lines, ...] = ()
    section: str = ""


def snippets_in(text: str) -> Iterator[Snippet]:
    listed: list[Snippet] | None = None
    for line in _LINE.finditer(text) if SCISSORS in text else ():
        directive = _DIRECTIVE.fullmatch(text, *line.span(2))
        if directive and directive[2]:
            yield _snippet(line, directive[2], directive.span(2))
        elif directive and listed is None:
            listed = [Snippet(line.span(), line[1])]
        elif directive and listed:
            yield from (*listed, Snippet(line.span(), line[1]))
            listed = None
        elif listed and line[2].strip():
            listed.append(_snippet(line, line[2], line.span(2)))


def _snippet(line: re.Match[str], target: str, place: Span) -> Snippet:
    target = target.strip()
    part = _PART.search(target, max(0, len(target) - _LONGEST_PART))
    bounds = (each.partition(":") for each in ((part and part["lines"]) or "").split(",") if each)
    ranges = tuple((int(a) if a else None, int(b) if b else None) for a, _, b in bounds)
    path = target[: part.start()] if part else target
    return Snippet(line.span(), line[1], place, path, ranges, (part and part["section"]) or "")
