"""Describes a page in a sentence or two, for search engines, link previews and the feed."""

from collections.abc import Sequence
from itertools import islice, pairwise

from markdown_it.token import Token

from kbpublic.markdown.front_matter import FrontMatter
from kbpublic.search.outline import outline_of

_LONGEST_GIVEN = 300
_LONGEST_OPENING = 160
_MOST_PARAGRAPHS = 20


def describe(front: FrontMatter, tokens: Sequence[Token]) -> str:
    """Returns the front matter's `description`, else the first words of the prose."""
    given = front.get("description")
    if isinstance(given, str) and given.strip():
        return _first_words(given, _LONGEST_GIVEN)
    prose = (text for opening, text in pairwise(tokens) if opening.type == "paragraph_open")
    opening = list(islice(prose, _MOST_PARAGRAPHS)) or tokens
    sections = outline_of("", front, opening).sections
    return _first_words(" ".join(section.text for section in sections), _LONGEST_OPENING)


def _first_words(text: str, limit: int) -> str:
    text = " ".join(text.split())
    # Not `textwrap.shorten`, which leaves nothing of a language without spaces.
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"
