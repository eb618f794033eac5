"""Train one of the second opinion's two adapters on the labelled set.

    pip install -e ".[train]" && nightcap models pull small
    python scripts/train_adapter.py notes && python scripts/fit_weights.py
    python scripts/train_adapter.py critiques

The judge's weights belong to one adapter for notes, so they are fitted again after it.
"""

import argparse
import time
from pathlib import Path
from random import Random
from typing import Any

import torch
from adapter_examples import Example, epoch, last_round
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch.nn import functional

from nightcap.base.paths import cache_folder
from nightcap.models.boundary import ANSWERS, Question
from nightcap.models.embedder import MiniLM
from nightcap.models.judge.deberta import EPSILON, LAYERS, WIDTH, Array, Kernels
from nightcap.models.judge.second_opinion import ADAPTERS, QUESTIONS, Encoder, batches_by_length

RANK = 8
# The lowest layers are left alone, which saves their backward pass.
FIRST_ADAPTED_LAYER = 3
ADAPTED = ("attention.self.query_proj", "attention.self.value_proj", "intermediate.dense", "output.dense")
LEARNING_RATE = 1.2e-3
# For each adapter: its epochs, and the tokens in a batch.
SCHEDULES = {"notes": (4, 640), "critiques": (7, 320)}
LAST_ROUND_RATE = 5e-4
# Stopping short of what was learnt keeps more of the entailment model, which judges unfamiliar notes better.
STRENGTH = 0.8


class TorchKernels(Kernels):
    def array(self, values: NDArray[Any]) -> Array:
        return torch.from_numpy(values)

    def gelu(self, x: Array) -> Array:
        return functional.gelu(x, approximate="tanh")

    def softmax(self, x: Array) -> Array:
        return x.softmax(-1)

    def normalise(self, x: Array, scale: Array, shift: Array) -> Array:
        return functional.layer_norm(x, (WIDTH,), scale, shift, EPSILON)

    def take(self, x: Array, indices: Array) -> Array:
        return x.gather(-1, indices.expand(*x.shape[:-1], -1))


def new_adapter(encoder: Encoder, questions: tuple[Question, ...]) -> dict[str, Array]:
    adapter = {}
    for layer in range(FIRST_ADAPTED_LAYER, LAYERS):
        for part in ADAPTED:
            name = f"deberta.encoder.layer.{layer}.{part}"
            outputs, inputs = encoder.weights[f"{name}.weight"].shape
            adapter[f"{name}.down"] = torch.randn(inputs, RANK) / inputs**0.5
            adapter[f"{name}.up"] = torch.zeros(RANK, outputs)
    for question in questions:
        adapter[f"{question}.weight"] = torch.randn(len(ANSWERS[question]), WIDTH) * 0.02
        adapter[f"{question}.bias"] = torch.zeros(len(ANSWERS[question]))
    # Same, changed and different start out as entailed, contradicted and neutral.
    if "relation" in questions:
        adapter["relation.first"] = encoder.weights["classifier.weight"][[0, 2, 1]].clone()
        adapter["relation.weight"].zero_()
    return {name: values.requires_grad_() for name, values in adapter.items()}


def batches(encoder: Encoder, chosen: list[Example], tokens: int) -> list[list[Example]]:
    rows = [encoder.tokens(question, case.texts) for question, case in chosen]
    return [[chosen[i] for i in batch] for batch in batches_by_length(rows, tokens)]


def logits(encoder: Encoder, adapter: dict[str, Array], batch: list[Example]) -> list[Array]:
    pooled = encoder.pooled([encoder.tokens(question, case.texts) for question, case in batch], adapter)
    return [encoder.logits(question, pooled, adapter)[row] for row, (question, _) in enumerate(batch)]


def train(encoder: Encoder, adapter: dict[str, Array], epochs: list[list[Example]], tokens: int, rate: float) -> None:
    steps: list[list[Example]] = []
    for seed, chosen in enumerate(epochs):
        Random(seed).shuffle(chosen)
        grouped = batches(encoder, chosen, tokens)
        steps += Random(seed).sample(grouped, len(grouped))
    optimiser = torch.optim.AdamW(adapter.values(), lr=rate, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 25, 1 - n / len(steps)))
    started, recent = time.monotonic(), []
    for step, batch in enumerate(steps, start=1):
        losses = [
            functional.cross_entropy(row, torch.tensor(ANSWERS[question].index(case.answer)), label_smoothing=0.02)
            for (question, case), row in zip(batch, logits(encoder, adapter, batch), strict=True)
        ]
        loss = torch.stack(losses).mean()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent.append(loss.item())
        if step % 25 == 0 or step == len(steps):
            mean, recent = sum(recent) / len(recent), []
            print(f"{step}/{len(steps)} loss {mean:.3f} {time.monotonic() - started:.0f} s", flush=True)


def save(adapter: dict[str, Array], path: Path) -> None:
    save_file({name: values.detach().half() for name, values in adapter.items()}, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=SCHEDULES)
    parser.add_argument("--to", type=Path, default=ADAPTERS, help="the folder to write it into")
    parser.add_argument("--resume", action="store_true", help="skip the epochs, if they have been saved")
    arguments = parser.parse_args()
    name, (epochs, tokens) = arguments.adapter, SCHEDULES[arguments.adapter]
    torch.manual_seed(0)
    models, saved = cache_folder() / "models", cache_folder() / f"{name}-epochs.safetensors"
    embedder, encoder = (MiniLM(models / "embedder", threads=2), Encoder(models / "second-opinion", TorchKernels()))
    if not (arguments.resume and saved.exists()):
        adapter = new_adapter(encoder, QUESTIONS[name])
        train(encoder, adapter, [epoch(name, embedder, seed) for seed in range(epochs)], tokens, LEARNING_RATE)
        save(adapter, saved)
    adapter = {key: values.float().requires_grad_() for key, values in load_file(saved).items()}
    if name == "notes":
        train(encoder, adapter, [last_round(embedder, epochs)], tokens, LAST_ROUND_RATE)
        adapter |= {key: adapter[key] * STRENGTH for key in adapter if key.endswith((".up", "relation.weight"))}
    save(adapter, arguments.to / f"{name}.safetensors")


if __name__ == "__main__":
    main()
