"""DeBERTa-v3's forward pass, with optional low-rank adapters.

Its publisher offers no ONNX file and Nightcap needs no torch, so it runs on numpy. The training script
runs this same code on torch tensors, by passing other `Kernels`.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = Any  # A numpy array, or a torch tensor in training.

LAYERS, HEADS, WIDTH = 12, 12, 768
_HEAD_WIDTH = WIDTH // HEADS
_BUCKETS, _MAX_POSITION = 256, 512
_LEAST_REACH = 64
EPSILON = 1e-7


class Pooled(NamedTuple):
    """One row a sequence."""

    first: Array
    """The first token's output, which the publisher trained for entailment and which knows little else."""
    mean: Array
    """Of all the tokens' outputs. Only worked out for an adapter."""


class Kernels:
    """The few operations that numpy and torch spell differently."""

    def array(self, values: NDArray[Any]) -> Array:
        return values

    def project(self, x: Array, weights: Array) -> Array:
        """By the publisher's weights, which are never trained."""
        return x @ weights.T

    def gelu(self, x: Array) -> Array:
        return x * (0.5 + 0.5 * np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))

    def softmax(self, x: Array) -> Array:
        x = np.exp(x - x.max(-1, keepdims=True))
        return x / x.sum(-1, keepdims=True)

    def normalise(self, x: Array, scale: Array, shift: Array) -> Array:
        x = x - x.mean(-1, keepdims=True)
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON) * scale + shift

    def take(self, x: Array, indices: Array) -> Array:
        return x.take(indices, axis=-1)


@lru_cache(maxsize=4)
def _position_buckets(length: int) -> NDArray[np.int64]:
    """For each pair of tokens, the row of the relative embeddings: exact nearby, logarithmic far off."""
    distance = np.arange(length)[:, None] - np.arange(length)[None, :]
    middle = _BUCKETS // 2
    growth = np.log(np.maximum(abs(distance), middle) / middle) / math.log((_MAX_POSITION - 1) / middle)
    far = np.sign(distance) * (np.ceil(growth * (middle - 1)) + middle)
    return np.where(abs(distance) <= middle, distance, far).astype(np.int64) + _BUCKETS


def _by_head(x: Array) -> Array:
    return x.reshape(*x.shape[:-1], HEADS, _HEAD_WIDTH).swapaxes(-2, -3)


class Deberta:
    def __init__(self, weights: Mapping[str, Array], kernels: Kernels) -> None:
        self._weights, self._kernels = weights, kernels
        self._reach, self._positions = -1, list[list[Array]]()

    def _project_positions(self, length: int) -> None:
        """Only for the distances that texts have needed so far, as most are short."""
        reach = int(_position_buckets(length).max()) - _BUCKETS
        if reach > self._reach:
            self._reach = min(max(2 * reach, _LEAST_REACH), _BUCKETS - 1)
            rows = self._weights["deberta.encoder.rel_embeddings.weight"]
            relative = self._normalise(rows[_BUCKETS - self._reach : _BUCKETS + self._reach + 1], "deberta.encoder")
            self._positions = [
                [
                    _by_head(self.linear(relative, f"deberta.encoder.layer.{layer}.attention.self.{side}", {}))
                    for side in ("query_proj", "key_proj")
                ]
                for layer in range(LAYERS)
            ]

    def linear(self, x: Array, name: str, adapter: Mapping[str, Array]) -> Array:
        flat = x.reshape(-1, x.shape[-1])
        if f"{name}.weight" in adapter:
            return x @ adapter[f"{name}.weight"].T + adapter[f"{name}.bias"]
        y = self._kernels.project(flat, self._weights[f"{name}.weight"]) + self._weights[f"{name}.bias"]
        if f"{name}.down" in adapter:
            y = y + flat @ adapter[f"{name}.down"] @ adapter[f"{name}.up"]
        return y.reshape(*x.shape[:-1], -1)

    def _normalise(self, x: Array, name: str) -> Array:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._kernels.normalise(x, scale, shift)

    def _attend(self, asking: Array, x: Array, padding: Array, layer: int, adapter: Mapping[str, Array]) -> Array:
        kernels, name = self._kernels, f"deberta.encoder.layer.{layer}.attention.self"
        query = _by_head(self.linear(asking, f"{name}.query_proj", adapter))
        key = _by_head(self.linear(x, f"{name}.key_proj", adapter))
        value = _by_head(self.linear(x, f"{name}.value_proj", adapter))
        scores = query @ key.swapaxes(-1, -2)
        batch, _, rows, columns = scores.shape

        buckets = _position_buckets(columns)[:rows] - (_BUCKETS - self._reach)
        low, high = int(buckets.min()), int(buckets.max()) + 1
        position_query, position_key = (p[:, low:high].swapaxes(-1, -2) for p in self._positions[layer])
        for products, token in (
            (query @ position_key, np.arange(rows)[:, None]),
            (key @ position_query, np.arange(columns)[None, :]),
        ):
            wanted = kernels.array((token * (high - low) + buckets - low).reshape(-1))
            scores = scores + kernels.take(products.reshape(batch, HEADS, -1), wanted).reshape(scores.shape)

        attention = kernels.softmax(scores / math.sqrt(3 * _HEAD_WIDTH) + padding)
        return (attention @ value).swapaxes(1, 2).reshape(batch, rows, WIDTH)

    def pooled(self, embedded: NDArray[Any], mask: NDArray[Any], adapter: Mapping[str, Array]) -> Pooled:
        """From the tokens' embeddings and a mask that is 0 on padding."""
        kernels = self._kernels
        self._project_positions(mask.shape[1])
        padding = kernels.array(np.where(mask, 0, -1e4).astype(np.float32)[:, None, None, :])
        x = self._normalise(kernels.array(embedded.astype(np.float32)), "deberta.embeddings")
        for layer in range(LAYERS):
            name = f"deberta.encoder.layer.{layer}"
            asking = x[:, :1] if layer == LAYERS - 1 and not adapter else x
            mixed = self._attend(asking, x, padding, layer, adapter)
            mixed = self.linear(mixed, f"{name}.attention.output.dense", adapter)
            x = self._normalise(asking + mixed, f"{name}.attention.output")
            inner = kernels.gelu(self.linear(x, f"{name}.intermediate.dense", adapter))
            x = self._normalise(x + self.linear(inner, f"{name}.output.dense", adapter), f"{name}.output")
        shares = kernels.array((mask / mask.sum(1, keepdims=True)).astype(np.float32)[:, :, None])
        return Pooled(kernels.gelu(self.linear(x[:, 0], "pooler.dense", adapter)), adapter and (x * shares).sum(1))
