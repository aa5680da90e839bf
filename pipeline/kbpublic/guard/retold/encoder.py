"""Runs a BERT sentence model with NumPy.

PyTorch would add gigabytes to the install for these few matrix products.
"""

import hashlib
import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from kbpublic.base.errors import KbError
from kbpublic.guard.retold.model import HOW_TO_NAME

Matrix: TypeAlias = NDArray[np.float32]


class Encoder:
    def __init__(self, folder: Path) -> None:
        try:
            self._config = json.loads((folder / "config.json").read_bytes())
            self.width: int = self._config["hidden_size"]
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
            tokenizer.padding = None
            tokenizer.truncation = Truncation(self._config["max_position_embeddings"])
            self._tokenizer = tokenizer.compile()
            self._weights: dict[str, Matrix] = load_file(folder / "model.safetensors")
            # What it makes of one text tells it from any other model, and shows that it works.
            (probe,) = self.states(["A probe. Проба."])
        except (OSError, ValueError, LookupError, SafetensorError) as problem:
            raise KbError(
                f"The model in {folder} is damaged, or is another one ({type(problem).__name__}). "
                f"Remove that folder. {HOW_TO_NAME}"
            ) from None
        self.identity = hashlib.sha256(np.signbit(probe[-1, 0]).tobytes()).hexdigest()

    def states(self, batch: Sequence[str]) -> list[Matrix]:
        """For each text, a vector of each word piece after each layer.

        Texts lie end to end, with no padding.
        """
        texts = [self._tokenizer.encode(text).ids for text in batch]
        spans = list(pairwise(accumulate(map(len, texts), initial=0)))
        places = np.concatenate([np.arange(len(text)) for text in texts])
        x = self._weights["embeddings.word_embeddings.weight"][np.concatenate(texts)]
        x += self._weights["embeddings.position_embeddings.weight"][places]
        x += self._weights["embeddings.token_type_embeddings.weight"][0]
        x, layers = self._norm(x, "embeddings"), []
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            parts = [
                self._dense(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")
            ]
            seen = np.concatenate([self._attend(*(p[a:b] for p in parts)) for a, b in spans])
            x = x + self._dense(seen, f"{layer}.attention.output.dense")
            x = self._norm(x, f"{layer}.attention.output")
            wide = _gelu(self._dense(x, f"{layer}.intermediate.dense"))
            x = self._norm(x + self._dense(wide, f"{layer}.output.dense"), f"{layer}.output")
            layers.append(x)
        return [np.stack([x[a:b] for x in layers]) for a, b in spans]

    def _attend(self, *parts: Matrix) -> Matrix:
        heads, length = self._config["num_attention_heads"], len(parts[0])
        query, key, value = (part.reshape(length, heads, -1).swapaxes(0, 1) for part in parts)
        scores = (query * query.shape[-1] ** -0.5) @ key.swapaxes(1, 2)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        seen: Matrix = shares @ value / shares.sum(-1, keepdims=True)
        return seen.swapaxes(0, 1).reshape(length, -1)

    def _dense(self, x: Matrix, name: str) -> Matrix:
        result = x @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _norm(self, x: Matrix, name: str) -> Matrix:
        x -= x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self._config["layer_norm_eps"])
        name += ".LayerNorm"
        x *= self._weights[f"{name}.weight"]
        x += self._weights[f"{name}.bias"]
        return x


def _gelu(x: Matrix) -> Matrix:
    """In place, by the usual approximation, since NumPy has no erf."""
    x *= 0.5 + 0.5 * np.tanh(x * (0.7978846 + 0.0356774 * x * x))
    return x
