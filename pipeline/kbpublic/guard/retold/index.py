"""Keeps the meanings of the organisation's paragraphs, and finds the one that a text retells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from kbpublic.base import cache
from kbpublic.guard.copies.words import words_of
from kbpublic.guard.retold.encoder import Encoder
from kbpublic.guard.retold.meaning import Meaning
from kbpublic.guard.retold.scores import retold_among

# The nearest paragraphs by overall meaning are compared piece by piece.
_CANDIDATES = 20
# Drafts of one paragraph share more of their words than this. As rivals they would hide each other.
_SAME_WORDS = 0.7
_AT_ONCE, _SAVED_EVERY = 8, 200


class Index:
    """Vectors are cached under their text, so an edited file costs only its changed paragraphs."""

    def __init__(self, encoder: Encoder, texts: Sequence[str], log: Callable[[str], None]) -> None:
        self._encoder, self._texts, self._log = encoder, texts, log
        self._sources = self._meanings("organisation", texts)
        self._wholes = np.stack([source.whole for source in self._sources])

    def sources_of(self, texts: Sequence[str]) -> list[int | None]:
        """For each text, the position of the paragraph that it retells."""
        return [self._source_of(meaning) for meaning in self._meanings("new", texts)]

    def _source_of(self, meaning: Meaning) -> int | None:
        by_nearness = np.argsort(-(self._wholes @ meaning.whole))
        nearest = list(islice(self._without_drafts(by_nearness.tolist()), _CANDIDATES))
        found = retold_among(meaning, [self._sources[n] for n in nearest])
        return None if found is None else nearest[found]

    def _without_drafts(self, positions: Iterable[int]) -> Iterator[int]:
        seen: list[set[str]] = []
        for n in positions:
            words = set(words_of(self._texts[n]))
            if all(len(words & other) <= _SAME_WORDS * len(words | other) for other in seen):
                seen.append(words)
                yield n

    def _meanings(self, whose: str, texts: Sequence[str]) -> list[Meaning]:
        part, encoder = f"meanings-{whose}", self._encoder
        keys = [cache.key_of([encoder.identity, text]) for text in texts]
        known = cache.load(part, keys)
        missing = list({k: t for k, t in zip(keys, texts, strict=True) if k not in known}.items())
        # Saved in parts, so that a long first run can be interrupted.
        for start in range(0, len(missing), _SAVED_EVERY):
            self._log(
                f"Looking for retellings: read {start:,} of {len(missing):,} {whose} texts..."
            )
            fresh: dict[bytes, bytes] = {}
            for first in range(start, min(start + _SAVED_EVERY, len(missing)), _AT_ONCE):
                batch = dict(missing[first : first + _AT_ONCE])
                meanings = map(Meaning.of, encoder.states([*batch.values()]))
                fresh |= zip(batch, map(Meaning.packed, meanings), strict=True)
            cache.store(part, fresh, keys)
            known |= fresh
        return [Meaning.unpacked(known[key], encoder.width) for key in keys]
