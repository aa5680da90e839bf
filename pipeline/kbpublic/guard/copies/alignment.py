"""Aligns two texts by the word pairs that they share in the same order."""

from collections.abc import Iterator

# A shared pair's place in our text, and in theirs.
Anchor = tuple[int, int]

_SKIPPED_THEIRS = 14
_SKIPPED_OURS = 60
_CHANGED_WORD = 0.25
_ADDED_OR_DROPPED_WORD = 0.4
# A whole sentence of the writer's own costs no more than a few words.
_INSERTION = 1.75
LEAST_SCORE = 13


def alignments(anchors: list[Anchor]) -> Iterator[list[Anchor]]:
    """The chains of these sorted anchors that score enough, the best first, none sharing one.

    Each matching word scores one, and the words between them cost.
    """
    scores: list[float] = []
    previous: list[int | None] = []
    for at, (ours, theirs) in enumerate(anchors):
        best, link = 2.0, None
        for before in range(at - 1, -1, -1):
            step, their_step = ours - anchors[before][0], theirs - anchors[before][1]
            if step > _SKIPPED_OURS:
                break
            if step > 0 and 0 < their_step <= _SKIPPED_THEIRS:
                if (score := scores[before] + _gain(step, their_step)) > best:
                    best, link = score, before
                if step == their_step == 1:
                    break
        scores.append(best)
        previous.append(link)
    taken: set[int] = set()
    for end in sorted(range(len(anchors)), key=lambda at: -scores[at]):
        chain, link = [], end
        while link is not None and link not in taken:
            taken.add(link)
            chain.append(anchors[link])
            link = previous[link]
        if chain and scores[end] - (0 if link is None else scores[link]) >= LEAST_SCORE:
            yield chain[::-1]


def _gain(step: int, their_step: int) -> float:
    shorter = min(step, their_step)
    shift = _ADDED_OR_DROPPED_WORD * abs(step - their_step)
    cost = min(shift, _INSERTION) if step > their_step else shift
    return min(shorter, 2) - _CHANGED_WORD * max(shorter - 2, 0) - cost
