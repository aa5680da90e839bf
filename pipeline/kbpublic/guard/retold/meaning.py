"""What is kept of the model's reading of a text."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kbpublic.guard.retold.encoder import Matrix

Coarse: TypeAlias = NDArray[np.int8]

# Of the model's twelve layers, the seventh still tells which word a piece is, in any language.
# The tenth tells what it means in its sentence.
_WORDS_LAYER, _SENSES_LAYER = 6, 9


class Meaning(NamedTuple):
    """A vector for the whole text, and two coarser ones for each of its word pieces."""

    whole: Matrix
    words: Coarse
    senses: Coarse

    @classmethod
    def of(cls, states: Matrix) -> "Meaning":
        # Without the marks of start and end.
        pieces = states[:, 1:-1] if states.shape[1] > 2 else states
        whole = unit(states[-1].mean(0))
        return cls(whole, _coarse(pieces[_WORDS_LAYER]), _coarse(pieces[_SENSES_LAYER]))

    def packed(self) -> bytes:
        return b"".join(part.tobytes() for part in self)

    @classmethod
    def unpacked(cls, data: bytes, width: int) -> "Meaning":
        whole = np.frombuffer(data, np.float32, width)
        return cls(whole, *np.frombuffer(data, np.int8, offset=whole.nbytes).reshape(2, -1, width))


def unit(vectors: Matrix | Coarse) -> Matrix:
    result: Matrix = vectors.astype(np.float32)
    result /= np.linalg.norm(result, axis=-1, keepdims=True).clip(min=1e-9)
    return result


def _coarse(vectors: Matrix) -> Coarse:
    coarse: Coarse = np.rint(vectors * (127 / np.abs(vectors).max(-1, keepdims=True))).astype("i1")
    return coarse
