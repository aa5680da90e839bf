"""The section and the stretch of its text that show best why a page was found."""

from collections import Counter
from collections.abc import Sequence

from kbpublic.search.outline import Section
from kbpublic.search.ranking import Meaning
from kbpublic.search.terms import WORD, phrase_starts, word_terms

LABEL_CHARACTERS = 200

_ELLIPSIS = "…"
_HEADING_WORTH = 0.5


def best_passage(
    sections: Sequence[Section], meanings: Sequence[Meaning], length: int
) -> tuple[Section, str]:
    """Picks the best section, and a snippet of at most `length` characters."""
    by_term = {term: meaning for meaning in meanings for term in meaning.terms}

    def matches(text: str) -> list[tuple[int, Meaning]]:
        found = ((word, term) for word in WORD.finditer(text) for term in word_terms(word[0]))
        placed = [(word.start(), by_term[term]) for word, term in found if term in by_term]
        placed += [(at, m) for m in meanings if m.phrase for at in phrase_starts(text, m.phrase)]
        return sorted(placed, key=lambda match: match[0])

    best, best_worth, best_start = 0, -1.0, 0
    for number, section in enumerate(sections):
        in_heading = {meaning for _, meaning in matches(section.heading)}
        worth, start = _richest_window(matches(section.text), in_heading, length * 2 // 3)
        worth += _HEADING_WORTH * sum(meaning.rarity for meaning in in_heading)
        if worth > best_worth:
            best, best_worth, best_start = number, worth, start
    if not sections:
        return Section("", "", ""), ""
    # A heading with nothing under it is shown with what follows.
    text = next((section.text for section in sections[best:] if section.text), "")
    return sections[best], _excerpt(text or sections[best].heading, best_start, length)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + _ELLIPSIS


def _richest_window(
    matches: list[tuple[int, Meaning]], given: set[Meaning], width: int
) -> tuple[float, int]:
    """The worth of the distinct meanings in the best window, those `given` included."""
    inside = Counter(given)
    best, best_start, first = -1.0, 0, 0
    for position, meaning in matches:
        inside[meaning] += 1
        while position - matches[first][0] > width:
            inside[matches[first][1]] -= 1
            first += 1
        if (worth := sum(held.rarity for held, count in inside.items() if count)) > best + 1e-9:
            best, best_start = worth, matches[first][0]
    return max(best, sum(meaning.rarity for meaning in given)), best_start


def _excerpt(text: str, match: int, length: int) -> str:
    start = max(0, min(match - length // 6, len(text) - length))
    if start:
        start = text.find(" ", start, match) + 1 or match
    rest = (_ELLIPSIS if start else "") + text[start : start + length + 1]
    if len(rest) <= length:
        return rest
    end = rest.rfind(" ", length * 5 // 6, length)
    return rest[: end if end > 0 else length - 1] + _ELLIPSIS
