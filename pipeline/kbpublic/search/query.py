"""Reads a query as it was meant, and says what it changed. `search/query.js` is its twin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kbpublic.base.regex import regex
from kbpublic.search.database import Database
from kbpublic.search.forms import respellings
from kbpublic.search.ranking import Hit, Meaning, is_known, rank
from kbpublic.search.terms import WORD, Word, phrase_starts, query_words, stems
from kbpublic.search.weights import number_term

_QUOTED = regex('["«“„]([^"«»“”„]*)["»”“]')
_RECORD = regex(r"(?:adr|адр)?[-_ #№]*([0-9]+)", re.IGNORECASE)
_MOST_RESPELLED = 12
_PHRASE_WORTH = 100.0


@dataclass(frozen=True)
class Note:
    """Says that no page has `typed`, and what was searched for in its place.

    `respelled`: `used`. `similar`: words that are spelled nearly so. `missing`: nothing.
    `phrase`: its words, in any order.
    """

    kind: Literal["respelled", "similar", "missing", "phrase"]
    typed: str
    used: str = ""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    meanings: list[Meaning]
    notes: list[Note]


def find(index: Database, query: str) -> Found:
    pieces = _QUOTED.split(query)
    phrases = pieces[1::2]
    quoted = {word.term for word in query_words(" ".join(phrases))}
    text, notes = _respelled(index, " ".join(pieces).split(), quoted)
    words = [replace(word, is_quoted=word.term in quoted) for word in query_words(text)]
    hits, meanings = rank(index, words)
    notes += _unknown(index, text, words, meanings)
    for phrase in phrases:
        wanted = tuple(stems(phrase))
        if holders := _holders(index, wanted):
            hits = [hit for hit in hits if hit.page in holders]
            meanings.append(Meaning(frozenset(), _PHRASE_WORTH, wanted))
        elif len(wanted) > 1:
            notes.append(Note("phrase", phrase))
    if record := _RECORD.fullmatch(text):
        hits = _numbered_first(index, record[1], hits)
    return Found(hits, meanings, list(dict.fromkeys(notes)))


def _respelled(index: Database, chunks: list[str], quoted: set[str]) -> tuple[str, list[Note]]:
    """Works on what stands between spaces: on the wrong layout, a comma is a letter."""

    def is_found(text: str, is_last: bool) -> bool:
        words = query_words(text)
        return all(
            w.term in quoted or is_known(index, w, is_last and w is words[-1]) for w in words
        )

    meant, notes = list(chunks), []
    for place, typed in enumerate(chunks[:_MOST_RESPELLED]):
        is_last = place == len(chunks) - 1
        if is_found(typed, is_last):
            continue
        if used := next((text for text in respellings(typed) if is_found(text, is_last)), None):
            meant[place] = used
            notes.append(Note("respelled", typed, used))
    return " ".join(meant), notes


def _unknown(
    index: Database, text: str, words: Sequence[Word], meanings: Sequence[Meaning]
) -> Iterator[Note]:
    as_typed = {word.term: typed for typed in WORD.findall(text) for word in query_words(typed)}
    matched = {term for meaning in meanings for term in meaning.terms}
    for word in words:
        if not is_known(index, word, word is words[-1]):
            is_dropped = matched.isdisjoint((word.term, *word.parts))
            yield Note("missing" if is_dropped else "similar", as_typed[word.term])


def _holders(index: Database, phrase: tuple[str, ...]) -> set[int]:
    """The pages that have the phrase in their title, a heading or the text under one."""
    if not phrase:
        return set()
    pages = set.intersection(*(set(index.postings(term)) for term in phrase))
    if len(phrase) == 1:
        return pages

    def texts(page: int) -> Iterator[str]:
        yield index.pages[page].title
        for section in index.sections(page):
            yield from (section.heading, section.text)

    return {page for page in pages if any(phrase_starts(text, phrase) for text in texts(page))}


def _numbered_first(index: Database, number: str, hits: list[Hit]) -> list[Hit]:
    relevance = {hit.page: hit.relevance for hit in hits}
    # Twice the best, so that no later lift of another page passes it.
    lead = 2 * max(relevance.values(), default=1)
    numbered = index.postings(number_term(number))
    first = [Hit(page, lead + relevance.get(page, 0), 1.0) for page in numbered]
    first.sort(key=lambda hit: -hit.relevance)
    return first + [hit for hit in hits if hit.page not in numbered]
