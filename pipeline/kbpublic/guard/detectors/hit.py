"""What a detector finds in a text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from kbpublic.base.pure import digest_of, sift


@dataclass(frozen=True)
class Hit:
    """`start` and `end` are offsets in the text. `passage` identifies the hit and is never printed.

    `what` is safe to print, as in "a GitHub token". A `doubtful` hit only ever warns. `core` is
    the part that gives something away, where that is less than the passage.
    """

    start: int
    end: int
    passage: str = field(repr=False)
    what: str
    doubtful: bool = False
    core: str = field(default="", repr=False)


class Detector(Protocol):
    @property
    def key(self) -> str:
        """Names all that `find` reads beside its text."""

    def find(self, text: str) -> list[Hit]: ...


def with_hits(detector: Detector, texts: Iterable[str]) -> set[str]:
    """Finds the texts that are worth a search. The cache never holds a hit."""
    distinct = [*filter(None, dict.fromkeys(texts))]

    def have_hits(some: list[str]) -> list[bool]:
        return [bool(detector.find(text)) for text in some]

    part, keys = type(detector).__name__, [*map(digest_of, distinct)]
    return set(sift(part, detector.key, distinct, keys, have_hits))
