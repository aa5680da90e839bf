"""How much a page is about a term: BM25, with the title, file name and headings boosted."""

import posixpath
import re

from kbpublic.base.paths import KNOWLEDGE
from kbpublic.base.regex import regex
from kbpublic.search.outline import Outline
from kbpublic.search.terms import stem, terms

# A weight is a whole number from 1 to this, so that the browser's index stores it in one character.
HEAVIEST = 63

_SATURATION = 1.4
_LENGTH_EFFECT = 0.6
# Fixed, where BM25 has the corpus's mean: a page's weights then depend on that page alone.
_USUAL_LENGTH = 600
# Above 1 / (1 - _LENGTH_EFFECT), so that a heading beats a mention on the shortest page too.
_HEADING_BOOST = 3
_NAME_SHARE = 0.4
# `012-pool` or `BK-ADR-0012-pool`, but no date.
_NUMBERED = regex(r"(?:.*?\b(?:adr|адр)[-_ ]?(?:[a-z]+-)?)?([0-9]+)(?![0-9]|[-.][0-9]{2}\b)", re.I)


def number_term(number: str) -> str:
    """Makes the term of a page's own number. No word of a text gives it."""
    return f"#{stem(number)}"


def labels_of(path: str, page: Outline) -> tuple[list[str], list[str]]:
    """Returns the terms of the title and the file name, and those of the headings."""
    folder, name = posixpath.split(posixpath.splitext(path.removeprefix(KNOWLEDGE))[0])
    if name.lower() in ("readme", "index"):
        name = f"{posixpath.basename(folder)} {name}"
    headings = (section.heading for section in page.sections)
    in_name = terms(f"{page.title} {name}")
    if numbered := _NUMBERED.match(name):
        in_name.append(number_term(numbered[1]))
    return in_name, terms(" ".join([folder, page.keywords, *headings]))


def weight(in_name: bool, in_headings: int, in_body: int, body_length: int) -> int:
    relative_length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * body_length / _USUAL_LENGTH
    count = in_body / relative_length + _HEADING_BOOST * (in_headings + in_name)
    share = (1 - _NAME_SHARE) * count / (count + _SATURATION) + _NAME_SHARE * in_name
    return max(1, round(HEAVIEST * share))
