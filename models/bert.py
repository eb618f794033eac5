"""BERT's forward pass on numpy, for one text at a time. Weights have the publisher's names and layout."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any  # Of float32, which numpy's types lose in arithmetic.

_HEADS = 12
_EPSILON = 1e-12


def _gelu(x: Array) -> Array:
    return x * (0.5 + 0.5 * np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))


class Bert:
    def __init__(self, weight: Callable[[str], Array], word_rows: Callable[[list[int]], Array], layers: int) -> None:
        """The table of words is most of a model, so only the rows that a text needs are read."""
        self._weight = weight
        self._word_rows = word_rows
        self._layers = layers

    def _linear(self, x: Array, name: str) -> Array:
        return x @ self._weight(f"{name}.weight").T + self._weight(f"{name}.bias")

    def _normalise(self, x: Array, name: str) -> Array:
        x = x - x.mean(-1, keepdims=True)
        x = x / np.sqrt((x * x).mean(-1, keepdims=True) + _EPSILON)
        return x * self._weight(f"{name}.LayerNorm.weight") + self._weight(f"{name}.LayerNorm.bias")

    def _attend(self, x: Array, name: str) -> Array:
        query, key, value = (
            self._linear(x, f"{name}.{part}").reshape(len(x), _HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        attention = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = attention / attention.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(x.shape)

    def outputs(self, tokens: list[int]) -> Array:
        """One row a token."""
        x = self._word_rows(tokens) + self._weight("embeddings.position_embeddings.weight")[: len(tokens)]
        x = self._normalise(x + self._weight("embeddings.token_type_embeddings.weight")[0], "embeddings")
        for layer in range(self._layers):
            name = f"encoder.layer.{layer}"
            mixed = self._linear(self._attend(x, f"{name}.attention.self"), f"{name}.attention.output.dense")
            x = self._normalise(x + mixed, f"{name}.attention.output")
            inner = _gelu(self._linear(x, f"{name}.intermediate.dense"))
            x = self._normalise(x + self._linear(inner, f"{name}.output.dense"), f"{name}.output")
        return x
