"""Finds the paragraph that a text retells. `benchmarks/retold.py` measures the constants."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbpublic.base import cache
from kbpublic.guard.retold.encoder import Encoder, Matrix

# The nearest paragraphs by overall meaning are compared piece by piece.
_CANDIDATES = 20
# Many paragraphs share a topic, so the best must stand out from the next few. A small organisation
# has no such rivals, and counts as having them at the likeness of unrelated notes.
_RIVALS, _RIVALS_WEIGHT, _UNRELATED = 4, 0.6, 0.5
_THRESHOLD = 0.33

_AT_ONCE, _SAVED_EVERY = 8, 200


class Meaning(NamedTuple):
    """A vector for the whole text, and a coarser one for each of its word pieces."""

    whole: Matrix
    pieces: NDArray[np.int8]


class Index:
    """Vectors are cached under their text, so an edited file costs only its changed paragraphs."""

    def __init__(self, encoder: Encoder, texts: Sequence[str], log: Callable[[str], None]) -> None:
        self._encoder, self._log = encoder, log
        self._sources = self._meanings("organisation", texts)
        self._wholes = np.stack([source.whole for source in self._sources])

    def sources_of(self, texts: Sequence[str]) -> list[int | None]:
        """For each text, the position of the paragraph that it retells."""
        return [self._source_of(meaning) for meaning in self._meanings("new", texts)]

    def _source_of(self, meaning: Meaning) -> int | None:
        nearest = np.argsort(-(self._wholes @ meaning.whole))[:_CANDIDATES]
        ours = _unit(meaning.pieces)
        scored = ((_likeness(ours, _unit(self._sources[n].pieces)), int(n)) for n in nearest)
        (best, source), *others = sorted(scored, reverse=True)
        rivals = sum(likeness for likeness, _ in others[:_RIVALS]) / _RIVALS
        return source if best - _RIVALS_WEIGHT * max(rivals, _UNRELATED) > _THRESHOLD else None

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
                fresh |= zip(batch, map(_packed, encoder.states([*batch.values()])), strict=True)
            cache.store(part, fresh, keys)
            known |= fresh
        return [_unpacked(known[key], encoder.width) for key in keys]


def _likeness(ours: Matrix, theirs: Matrix) -> float:
    """BERTScore: the mean of each piece's best cosine in the other text, in both directions."""
    cosines = ours @ theirs.T
    return float(cosines.max(0).mean() + cosines.max(1).mean()) / 2


def _unit(vectors: Matrix | NDArray[np.int8]) -> Matrix:
    unit: Matrix = vectors.astype(np.float32)
    unit /= np.linalg.norm(unit, axis=-1, keepdims=True)
    return unit


def _packed(states: Matrix) -> bytes:
    pieces = states[1:-1] if len(states) > 2 else states  # Without the marks of start and end.
    coarse = np.rint(pieces * (127 / np.abs(pieces).max(-1, keepdims=True))).astype(np.int8)
    return b"".join(part.tobytes() for part in (_unit(states.mean(0)), coarse))


def _unpacked(data: bytes, width: int) -> Meaning:
    whole = np.frombuffer(data, np.float32, width)
    return Meaning(whole, np.frombuffer(data, np.int8, offset=whole.nbytes).reshape(-1, width))
