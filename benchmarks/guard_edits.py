"""Seeded samples for the closer matching: edited paragraphs, code blocks, and unrelated pages.

A paragraph is the first 40 words of a block of prose, outside code fences. A changed word is
replaced, dropped, or gets another after it. New words and sentences come from the owner's pages.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from benchmarks.guard_samples import Draw, Pages, Sample

WORDS = 40
Change = Callable[[list[str], list[str], Random], list[str]]

_FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
_WORD = re.compile(r"[^\W_]")


def half(pages: Pages, which: int) -> Pages:
    """Thresholds are chosen on half 0, and rates are reported on half 1."""
    return {path: text for path, text in pages.items() if zlib.crc32(path.encode()) % 2 == which}


def changed(words: list[str], own: list[str], chance: Random, nth: int, evenly: bool) -> list[str]:
    count = len(words)
    places = range(nth - 1, count, nth) if evenly else chance.sample(range(count), count // nth)
    result = list(words)
    for at in places:
        other = chance.choice(own)
        result[at] = chance.choice([other, other, "", f"{words[at]} {other}"])
    return result


def interleaved(words: list[str], own: list[str], chance: Random, nth: int) -> list[str]:
    """With a sentence of 8 to 20 words after each third."""
    result = changed(words, own, chance, nth, evenly=False)
    for at in (len(words) // 3, 2 * len(words) // 3):
        start = chance.randrange(len(own) - 20)
        result[at] += f". {' '.join(own[start : start + chance.randint(8, 20)])}."
    return result


# Each with the least share that must be blocked.
CHANGES: dict[str, tuple[Change, float]] = {
    "a fifth, at random": (partial(changed, nth=5, evenly=False), 0.95),
    "every fifth": (partial(changed, nth=5, evenly=True), 0.95),
    "a third, at random": (partial(changed, nth=3, evenly=False), 0.80),
    "every third": (partial(changed, nth=3, evenly=True), 0.80),
    "a fifth, own sentences": (partial(interleaved, nth=5), 0.90),
    "a third, own sentences": (partial(interleaved, nth=3), 0.80),
}


def paragraphs(pages: Pages) -> Iterator[tuple[str, str]]:
    for path, text in pages.items():
        for number, block in enumerate(_FENCED.sub("", text).split("\n\n"), 1):
            if _WORD.search(block):
                yield f"{path}, block {number}", block


def edited(change: Change, theirs: Pages, own: Pages, size: int, chance: Random) -> Draw:
    owned = " ".join(_words(" ".join(own.values())))
    plain = [word for word in owned.split() if word.isalpha()]
    blocks = [
        (name, words[:WORDS])
        for name, block in paragraphs(theirs)
        if len(words := _words(block)) >= WORDS and not block.lstrip().startswith("|")
    ]
    drawn = chance.sample(blocks, min(size, len(blocks)))
    texts = [(n, " ".join(change(w, plain, chance))) for n, w in drawn if " ".join(w) not in owned]
    return Draw(len(blocks), _new_pages(texts))


def code_blocks(theirs: Pages, own: Pages, size: int, chance: Random) -> Draw:
    """Of four lines or more."""
    owned = "\n".join(own.values())
    blocks = [
        (f"{path}, code block {number}", block)
        for path, text in theirs.items()
        for number, block in enumerate(_FENCED.findall(text), 1)
        if block.count("\n") > 4 and block not in owned
    ]
    return Draw(len(blocks), _new_pages(chance.sample(blocks, min(size, len(blocks)))))


def _new_pages(texts: list[tuple[str, str]]) -> list[Sample]:
    return [
        Sample(name, {f"knowledge/worlds/note-{number}.md": f"# Note\n\n{text}\n"})
        for number, (name, text) in enumerate(texts)
    ]


def _words(text: str) -> list[str]:
    return list(filter(_WORD.search, re.sub(r"\]\([^)]*\)|\[", "", text).split()))
