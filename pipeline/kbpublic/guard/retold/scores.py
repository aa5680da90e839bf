"""Decides which of the nearest paragraphs a text retells, if any.

The constants were fitted together, to the tuning part of `benchmarks/retold.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbpublic.guard.retold.encoder import Matrix
from kbpublic.guard.retold.meaning import Meaning, unit

_WHOLE, _ORDER, _RIVAL_WORDS, _RIVAL_SENSES = 0.36, 0.2, -1.55, 0.6
_THRESHOLD = 0.76
# A small organisation has few rivals, and counts as having them at the level of unrelated notes.
_RIVALS, _UNRELATED_WORDS, _UNRELATED_SENSES = 4, 0.4, 0.62
# Two texts in one tone can score well and share no statement, so gist and phrases must agree too.
_PIECES_IN_PHRASE, _GIST, _AGREEMENT = 4, 0.7, 0.839


class _Vectors(NamedTuple):
    whole: Matrix
    senses: Matrix
    words: Matrix
    phrases: Matrix

    @classmethod
    def of(cls, meaning: Meaning) -> "_Vectors":
        words = unit(meaning.words)
        words -= words.mean(0)  # What all its pieces share is the text's language and topic.
        size = _PIECES_IN_PHRASE
        starts = range(0, max(len(words) - size, 0) + 1, size // 2)
        phrases = np.stack([words[start : start + size].sum(0) for start in starts])
        return cls(meaning.whole, unit(meaning.senses), unit(words), unit(phrases))


def retold_among(text: Meaning, candidates: Sequence[Meaning]) -> int | None:
    """The position of the best candidate, if it is a match."""
    ours, others = _Vectors.of(text), list(map(_Vectors.of, candidates))
    wholes = [float(ours.whole @ theirs.whole) for theirs in others]
    senses = [_found(ours.senses, theirs.senses) for theirs in others]
    words = [_found(ours.words, theirs.words) for theirs in others]
    # A text in the organisation's jargon is near many of its paragraphs, and needs more to match.
    # One that is as near in other words needs less.
    rivals = _RIVAL_WORDS * _rivals(words, _UNRELATED_WORDS)
    rivals += _RIVAL_SENSES * _rivals(senses, _UNRELATED_SENSES)
    scores = {
        n: senses[n]
        + _WHOLE * wholes[n]
        + _ORDER * _found_in_order(ours.words, theirs.words)
        + rivals
        for n, theirs in enumerate(others)
        if _GIST * wholes[n] + _found(ours.phrases, theirs.phrases) > _AGREEMENT
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] > _THRESHOLD else None


def _found(ours: Matrix, theirs: Matrix) -> float:
    """BERTScore's precision: the mean of each of our pieces' best cosine with one of theirs."""
    return float((ours @ theirs.T).max(1).mean())


def _found_in_order(ours: Matrix, theirs: Matrix) -> float:
    """The same for pairs that never cross, as in a longest common subsequence."""
    best = np.zeros(len(theirs) + 1)
    for cosines in ours @ theirs.T:
        best[1:] = np.maximum.accumulate(np.maximum(best[1:], best[:-1] + cosines))
    return float(best[-1]) / len(ours)


def _rivals(values: Sequence[float], at_least: float) -> float:
    """The mean of the few that follow the best."""
    return max(sum(sorted(values, reverse=True)[1 : _RIVALS + 1]) / _RIVALS, at_least)
