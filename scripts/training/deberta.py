"""The judge's network in torch, with an adapter to train. The adapter's names are those that Nightcap loads."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from precision import FROZEN, IN_8_BITS
from rounded import Rounded
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from nightcap.models.boundary import ANSWERS, Question
from nightcap.models.judge.graph import strongest

LAYERS, HEADS, WIDTH = 12, 12, 768
BUCKETS, MAX_POSITION = 256, 512
EPSILON = 1e-7
PROJECTIONS = (
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
ADAPTED = [f"deberta.encoder.layer.{layer}.{projection}" for layer in range(LAYERS) for projection in PROJECTIONS]

Adapter = dict[str, Tensor]


def _position_buckets(length: int) -> Tensor:
    """For each pair of tokens, the row of the relative embeddings: exact nearby, logarithmic far off."""
    distance = torch.arange(length)[:, None] - torch.arange(length)[None, :]
    middle = BUCKETS // 2
    growth = torch.log(distance.abs().clamp(min=middle) / middle) / math.log((MAX_POSITION - 1) / middle)
    far = distance.sign() * (torch.ceil(growth * (middle - 1)) + middle)
    return torch.where(distance.abs() <= middle, distance, far).long() + BUCKETS


def _by_head(x: Tensor) -> Tensor:
    return x.reshape(*x.shape[:-1], HEADS, -1).transpose(-2, -3)


def _rounded(weight: Tensor) -> tuple[Rounded, Tensor, Tensor]:
    """As in a sleep, the matrix's strongest directions stay in float32."""
    down, up = map(torch.from_numpy, strongest(weight.numpy()))
    return Rounded(weight - (down @ up).T), down, up


class Deberta:
    def __init__(self, folder: Path) -> None:
        self._weights = {name: values.to(FROZEN) for name, values in load_file(folder / "model.safetensors").items()}
        self._rounded: dict[str, tuple[Rounded, Tensor, Tensor]] = {}
        relative = self._normalise(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")
        self._positions = {
            name: _by_head(self._linear(relative, name, {}))
            for name in (f"deberta.encoder.layer.{layer}.{side}" for layer in range(LAYERS) for side in PROJECTIONS[:2])
        }
        if IN_8_BITS:
            self._rounded = {name: _rounded(self._weights[f"{name}.weight"]) for name in ADAPTED}

    def new_adapter(self, rank: int, questions: Sequence[Question]) -> Adapter:
        adapter = {}
        for name in ADAPTED:
            outputs, inputs = self._weights[f"{name}.weight"].shape
            adapter[f"{name}.down"] = torch.randn(inputs, rank) / math.sqrt(inputs)
            adapter[f"{name}.up"] = torch.zeros(rank, outputs)
        for question in questions:
            adapter[f"{question}.weight"] = torch.zeros(len(ANSWERS[question]), WIDTH)
            adapter[f"{question}.bias"] = torch.zeros(len(ANSWERS[question]))
        if "relation" in questions:
            adapter["relation.first"] = torch.zeros(len(ANSWERS["relation"]), WIDTH)
        return {name: values.requires_grad_() for name, values in adapter.items()}

    def _linear(self, x: Tensor, name: str, adapter: Adapter) -> Tensor:
        flat = x.reshape(-1, x.shape[-1])
        if name in self._rounded:
            rest, down, up = self._rounded[name]
            y = rest(flat).addmm_(flat @ down, up).add_(self._weights[f"{name}.bias"])
        else:
            y = functional.linear(flat, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])
        if f"{name}.down" in adapter:
            y = y.addmm_(flat @ adapter[f"{name}.down"].to(FROZEN), adapter[f"{name}.up"].to(FROZEN))
        return y.reshape(*x.shape[:-1], -1)

    def _normalise(self, x: Tensor, name: str) -> Tensor:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, (WIDTH,), scale, shift, EPSILON)

    def _attend(self, x: Tensor, padding: Tensor, buckets: Tensor, layer: str, adapter: Adapter) -> Tensor:
        query, key, value = (
            _by_head(self._linear(x, f"{layer}.{side}", adapter)).contiguous() for side in PROJECTIONS[:3]
        )
        low, high = int(buckets.min()), int(buckets.max()) + 1
        as_query, as_key = (self._positions[f"{layer}.{side}"][:, low:high] for side in PROJECTIONS[:2])
        wanted = (buckets - low).expand(len(x), HEADS, -1, -1)
        scores = query @ key.mT
        scores = scores + torch.einsum("bhtd,hpd->bhtp", query, as_key).gather(-1, wanted)
        scores = scores + torch.einsum("bhtd,hpd->bhtp", key, as_query).gather(-1, wanted.mT).mT
        attention = (scores / math.sqrt(3 * WIDTH // HEADS) + padding).softmax(-1)
        return (attention @ value).transpose(1, 2).reshape(x.shape)

    def logits(self, rows: Sequence[list[int]], questions: Sequence[Question], adapter: Adapter) -> list[Tensor]:
        """For each row of tokens, the logits of its own question."""
        tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        padding = torch.where(mask, 0, -1e4).to(FROZEN)[:, None, None, :]
        buckets = _position_buckets(tokens.shape[1])
        x = self._normalise(self._weights["deberta.embeddings.word_embeddings.weight"][tokens], "deberta.embeddings")
        for number in range(LAYERS):
            layer = f"deberta.encoder.layer.{number}"
            mixed = self._attend(x, padding, buckets, layer, adapter)
            x = x + self._linear(mixed, f"{layer}.attention.output.dense", adapter)
            x = self._normalise(x, f"{layer}.attention.output")
            inner = functional.gelu(self._linear(x, f"{layer}.intermediate.dense", adapter))
            x = self._normalise(x + self._linear(inner, f"{layer}.output.dense", adapter), f"{layer}.output")
        first = functional.gelu(self._linear(x[:, 0], "pooler.dense", {})).float()
        mean = (x.float() * (mask / mask.sum(1, keepdim=True))[:, :, None]).sum(1)
        heads = {q: functional.linear(mean, adapter[f"{q}.weight"], adapter[f"{q}.bias"]) for q in set(questions)}
        if "relation" in heads:
            heads["relation"] = heads["relation"] + first @ adapter["relation.first"].T
        return [heads[question][row] for row, question in enumerate(questions)]
