"""One page's share of the browser's index. It depends on no other page, so it can be cached."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbpublic.search.outline import Outline, Section
from kbpublic.search.snippets import LABEL_CHARACTERS, clipped
from kbpublic.search.term_files import DIGITS, compact_json
from kbpublic.search.terms import stems, terms
from kbpublic.search.weights import labels_of, weight

# One digit says which parts hold a term, so the browser fetches only the part that it quotes.
_MOST_PARTS = 6
_PART_CHARACTERS = 4000
# A position counts a page's words from its start, plus this for each part before the word's own.
_PART_SPAN = 10_000_000


@dataclass(frozen=True)
class PageIndex:
    """`codes` has two digits for each of the space-separated `terms`: its weight, and its parts.

    Each of `parts` is a JSON list of sections. `positions` has an entry for each term, with commas
    between them: the steps from each place where the term stands to the next.
    """

    terms: str
    codes: str
    parts: tuple[str, ...]
    positions: str = ""


def index_page(path: str, page: Outline) -> PageIndex:
    parts = _in_parts(page.sections)
    body: Counter[str] = Counter()
    places: dict[str, int] = {}
    for number, part in enumerate(parts):
        found = terms(" ".join(section.text for section in part))
        body.update(found)
        if len(parts) > 1:
            for term in {*found, *terms(" ".join(section.heading for section in part))}:
                places[term] = places.get(term, 0) | 1 << number
    in_name, in_headings = labels_of(path, page)
    name, headings, length = set(in_name), Counter(in_headings), body.total()
    plain = {count: DIGITS[weight(False, 0, count, length)] for count in set(body.values())}
    weights = {term: plain[count] for term, count in body.items()}
    for term in (*in_name, *headings):
        weights[term] = DIGITS[weight(term in name, headings[term], body[term], length)]
    positions = _positions(page.title, parts)
    return PageIndex(
        " ".join(weights),
        "".join([code + DIGITS[places.get(term, 0)] for term, code in weights.items()]),
        tuple(map(_to_json, parts)),
        ",".join([positions.get(term, "") for term in weights]),
    )


def _positions(title: str, parts: Sequence[Sequence[Section]]) -> dict[str, str]:
    """Leaves a gap around each heading, so that no phrase runs into it or out of it."""
    steps: dict[str, list[str]] = defaultdict(list)
    last: dict[str, int] = {}
    count, anchor = 0, None
    for number, part in enumerate(parts):
        words = [] if number else [*stems(title), ""]
        for section in part:
            if section.anchor != anchor:
                words += ["", *stems(section.heading), ""]
            anchor = section.anchor
            words += stems(section.text)
        for at, term in enumerate(words, count + number * _PART_SPAN):
            steps[term].append(str(at - last.get(term, 0)))
            last[term] = at
        count += len(words)
    return {term: " ".join(each) for term, each in steps.items()}


def _in_parts(sections: Sequence[Section]) -> list[list[Section]]:
    total = sum(len(section.heading) + len(section.text) for section in sections)
    count = min(_MOST_PARTS, total // _PART_CHARACTERS + 1)
    size = total // count + 1
    parts: list[list[Section]] = [[] for _ in range(count)]
    done = 0
    for section in sections:
        for text in _pieces(section.text, size):
            # By its middle, so that the parts come out even.
            place = min(count - 1, (done + len(text) // 2) // size)
            parts[place].append(Section(section.heading, section.anchor, text))
            done += len(text)
        done += len(section.heading)
    return [part for part in parts if part] or [[]]


def _pieces(text: str, size: int) -> Iterator[str]:
    start = 0
    while (end := text.find(" ", start + size)) != -1:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _to_json(sections: Sequence[Section]) -> str:
    rows = [(clipped(s.heading, LABEL_CHARACTERS), s.anchor, s.text) for s in sections]
    return compact_json(rows)
