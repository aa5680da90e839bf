"""From a query to pages in order. The theme's `search/ranking.js` is its twin."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kbpublic.search.database import Database
from kbpublic.search.forms import finished_terms, near_terms, noun_terms
from kbpublic.search.terms import Word

_COMPLETIONS_USED = 12
_VARIANT_WORTH = 0.4
_GUESSED_FORM_WORTH = 0.8
_SHORTEST_STEM_TO_COMPLETE = 5
_SHORTEST_LAST_WORD = 2
_MOST_TYPOS = 6
_PARTS_WORTH = 0.6


@dataclass(frozen=True)
class Hit:
    """`coverage`: the share of the query's words that the page matches."""

    page: int
    relevance: float
    coverage: float


@dataclass(frozen=True)
class Meaning:
    """The terms that stand for one word of the query in a text, and how telling the word is.

    A quoted phrase has its stems in `phrase`, and no terms.
    """

    terms: frozenset[str]
    rarity: float
    phrase: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Match:
    """`pages`: the score of each, and the share of the word that it matched."""

    pages: dict[int, tuple[float, float]]
    rarity: float
    meanings: list[Meaning]


def rank(index: Database, words: Sequence[Word]) -> tuple[list[Hit], list[Meaning]]:
    matcher = _Matcher(index)
    matches = [matcher.word(word, word is words[-1]) for word in words]
    totals: dict[int, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for match in matches:
        for page, (score, share) in match.pages.items():
            total = totals[page]
            total[0] += score
            total[1] += share * match.rarity
            total[2] += share
    # A page that lacks a telling word falls far; one that lacks "the" hardly at all.
    hits = [
        Hit(page, score * rarity, shares / len(words))
        for page, (score, rarity, shares) in totals.items()
    ]
    hits.sort(key=lambda hit: -hit.relevance)
    return hits, [meaning for match in matches for meaning in match.meanings]


def is_known(index: Database, word: Word, is_last: bool) -> bool:
    """Tells whether some page has the word, or each of its parts, with no typo allowed."""
    *first, last = word.parts or (word.term,)
    if word.is_quoted:
        return all(map(index.postings, (*first, last)))
    return all(map(index.postings, first)) and _is_spelled(index, last, word.typed, is_last)


def _is_spelled(index: Database, term: str, typed: str, is_last: bool) -> bool:
    return bool(index.known([term, *noun_terms(typed)]) or _longer(index, term, typed, is_last))


def _longer(index: Database, term: str, typed: str, is_last: bool) -> list[str]:
    """Lists the terms of words that start with this one. The last word may be half typed."""
    prefixes = [term] if len(term) >= _SHORTEST_STEM_TO_COMPLETE else []
    if is_last and len(typed) >= _SHORTEST_LAST_WORD and not typed.startswith(tuple(prefixes)):
        prefixes.append(typed)
    # Numbers and codes are exact: 413 is not the start of 4130.
    seen = [one for prefix in prefixes if prefix[-1].isalpha() for one in index.completions(prefix)]
    commonest = sorted(seen, key=lambda found: -found[1])[:_COMPLETIONS_USED]
    finished = index.known(finished_terms(typed)) if is_last else []
    return [found for found, _ in commonest] + finished


class _Matcher:
    def __init__(self, index: Database) -> None:
        self._index = index
        self._typos_left = _MOST_TYPOS

    def word(self, word: Word, is_last: bool) -> _Match:
        if word.is_quoted and not word.parts:
            return self._any_of(word.term, [], [])
        if not word.parts:
            return self._as_typed(word.term, word.typed, is_last)
        whole = self._as_typed(word.term, "", is_last)
        parts = [self._any_of(part, [], []) for part in word.parts[:-1]]
        parts.append(self._as_typed(word.parts[-1], word.typed, is_last))
        pages: dict[int, tuple[float, float]] = {}
        for part in parts:
            for page, (score, _) in part.pages.items():
                so_far, share = pages.get(page, (0.0, 0.0))
                pages[page] = (so_far + _PARTS_WORTH * score, share + 1 / len(parts))
        for page, (score, _) in whole.pages.items():
            pages[page] = (pages.get(page, (0.0, 0.0))[0] + score * len(parts) / 2, 1.0)
        rarity = max(match.rarity for match in (whole, *parts))
        return _Match(pages, rarity, [m for match in (whole, *parts) for m in match.meanings])

    def _as_typed(self, term: str, typed: str, is_last: bool) -> _Match:
        return self._any_of(term, noun_terms(typed), self._variants(term, typed, is_last))

    def _variants(self, term: str, typed: str, is_last: bool) -> list[str]:
        """Other terms that count for this one: its completions, else what a typo meant."""
        if not self._typos_left or _is_spelled(self._index, term, typed, is_last):
            return _longer(self._index, term, typed, is_last)
        self._typos_left -= 1
        return self._index.known(near_terms(typed))

    def _any_of(self, term: str, forms: list[str], variants: list[str]) -> _Match:
        own = {term, *forms}
        exact: dict[int, float] = {}
        for form in own:
            worth = 1 if form == term else _GUESSED_FORM_WORTH
            for page, weight in self._index.postings(form).items():
                exact[page] = max(exact.get(page, 0), worth * weight)
        others = {other: self._index.postings(other) for other in variants if other not in own}
        holders = set(exact).union(*others.values())
        if not holders:
            return _Match({}, 0.0, [])
        shared_rarity, own_rarity = self._rarity(len(holders)), self._rarity(len(exact))
        scores = {page: own_rarity * weight for page, weight in exact.items()}
        # With no exact match to rank below, a variant is the word.
        worth = shared_rarity * (_VARIANT_WORTH if exact else 1)
        for postings in others.values():
            for page, weight in postings.items():
                scores[page] = max(scores.get(page, 0.0), worth * weight)
        pages = {page: (score, 1.0) for page, score in scores.items()}
        return _Match(pages, shared_rarity, [Meaning(frozenset({*own, *others}), shared_rarity)])

    def _rarity(self, count: int) -> float:
        return math.log(1 + (len(self._index.pages) - count + 0.5) / (count + 0.5))
