"""Train one of the judge's two adapters.

    pip install -e ".[train]" && nightcap models pull small
    python scripts/training/train_judge.py notes && python scripts/training/fit_weights.py
    python scripts/training/train_judge.py critiques

Each goes on from the adapter of release 5272006, which it reads from git. Run it again after a stop, and it resumes.
The judge's weights belong to one adapter for notes, so they are fitted again after it.
"""

import argparse
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
from frozen import FrozenProduct
from judge_examples import Example, about_critiques, about_hard_kinds, about_notes, about_short_notes
from numpy.typing import NDArray
from safetensors.torch import load, save_file
from torch.nn import functional

from nightcap.base.files import replacing
from nightcap.base.paths import cache_folder
from nightcap.models.boundary import ANSWERS
from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION
from nightcap.models.judge.deberta import EPSILON, WIDTH, Array, Kernels
from nightcap.models.judge.second_opinion import ADAPTERS, Encoder, batches_by_length

RATE, HEAD_RATE, WARM_UP_STEPS = 1e-3, 3e-3, 20
SMOOTHING = 0.02
STEPS_BETWEEN_CHECKPOINTS = 50
BATCH_TOKENS = {"notes": 720, "critiques": 320}
# For each round: its examples, the data's parts, and the share of the learning rate at its start and its end.
ROUNDS = {
    "notes": (
        (about_notes, range(6), 1.0, 1.0),
        (about_notes, range(11), 0.9, 0.0),
        (about_notes, range(11, 12), 0.45, 0.0),
        (about_hard_kinds, range(12, 13), 0.35, 0.0),
        (about_short_notes, range(13, 14), 0.25, 0.0),
    ),
    "critiques": ((about_critiques, range(11), 1.0, 0.5), (about_critiques, range(11), 0.5, 0.0)),
}
# For each answer, the coarser one of the released adapter that it starts as.
STARTS_AS = {"relation": [0, 0, 1, 1, 1, 2], "lasting": [0, 0, 0, 0, 0, 1, 1, 1], "repair": [*range(12), 7, 11, 5]}


class TorchKernels(Kernels):
    def array(self, values: NDArray[Any]) -> Array:
        return torch.from_numpy(values)

    def project(self, x: Array, weights: Array) -> Array:
        return FrozenProduct.apply(x, weights)

    def gelu(self, x: Array) -> Array:
        return functional.gelu(x, approximate="tanh")

    def softmax(self, x: Array) -> Array:
        return x.softmax(-1)

    def normalise(self, x: Array, scale: Array, shift: Array) -> Array:
        return functional.layer_norm(x, (WIDTH,), scale, shift, EPSILON)

    def take(self, x: Array, indices: Array) -> Array:
        return x.gather(-1, indices.expand(*x.shape[:-1], -1))


def released(name: str) -> dict[str, Array]:
    command = ["git", "show", f"5272006:models/adapters/{name}.safetensors"]
    adapter = {}
    for key, values in load(subprocess.check_output(command)).items():
        owner = key.partition(".")[0]
        if owner != "piece":
            adapter[key] = values[STARTS_AS.get(owner, ...)].float().requires_grad_()
    return adapter


def steps(name: str, encoder: Encoder) -> Iterator[tuple[list[Example], float]]:
    """Each batch with its share of the learning rate."""
    embedder = MiniLM(EMBEDDER.folder, threads=1)
    for seed, (examples, parts, first, last) in enumerate(ROUNDS[name]):
        chosen = examples(parts, embedder, seed)
        Random(seed).shuffle(chosen)
        rows = [encoder.tokens(example.texts) for example in chosen]
        batches = batches_by_length(rows, BATCH_TOKENS[name])
        Random(seed).shuffle(batches)
        print(f"{len(rows)} examples, {sum(map(len, rows))} tokens, {len(batches)} steps", flush=True)
        for number, batch in enumerate(batches):
            yield [chosen[i] for i in batch], first + (last - first) * number / len(batches)


def loss_of(encoder: Encoder, adapter: dict[str, Array], batch: list[Example]) -> Array:
    pooled = encoder.pooled([encoder.tokens(example.texts) for example in batch], adapter)
    questions = {example.question for example in batch}
    chances = {question: encoder.logits(question, pooled, adapter).log_softmax(-1) for question in questions}
    losses = []
    for row, example in enumerate(batch):
        own = chances[example.question][row]
        right = own[[ANSWERS[example.question].index(answer) for answer in example.answers]].logsumexp(0)
        losses.append(-right - SMOOTHING * own.mean())
    return torch.stack(losses).mean()


def save(adapter: dict[str, Array], path: Path) -> None:
    with replacing(path) as scratch:
        save_file({name: values.detach().half() for name, values in adapter.items()}, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=ROUNDS)
    parser.add_argument("--to", type=Path, default=ADAPTERS, help="the folder to write it into")
    parser.add_argument("--checkpoints", type=Path, default=cache_folder() / "training")
    arguments = parser.parse_args()
    name, checkpoint = arguments.adapter, arguments.checkpoints / f"{arguments.adapter}.pt"
    encoder = Encoder(SECOND_OPINION.folder, TorchKernels())
    saved = torch.load(checkpoint) if checkpoint.exists() else {"adapter": released(name), "step": 0}
    adapter = saved["adapter"]
    heads = [values for key, values in adapter.items() if not key.startswith("deberta.")]
    layers = [values for key, values in adapter.items() if key.startswith("deberta.")]
    optimiser = torch.optim.AdamW([{"params": layers}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    if "optimiser" in saved:
        optimiser.load_state_dict(saved["optimiser"])
    started, losses = time.monotonic(), []
    for step, (batch, share) in enumerate(steps(name, encoder), start=1):
        if step <= saved["step"]:
            continue
        for group, rate in zip(optimiser.param_groups, (RATE, HEAD_RATE), strict=True):
            group["lr"] = rate * min(share, step / WARM_UP_STEPS)
        loss = loss_of(encoder, adapter, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % STEPS_BETWEEN_CHECKPOINTS == 0:
            with replacing(checkpoint) as scratch:
                torch.save({"adapter": adapter, "optimiser": optimiser.state_dict(), "step": step}, scratch)
            save(adapter, checkpoint.with_suffix(".safetensors"))
            print(f"step {step}: loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            losses = []
    save(adapter, arguments.to / f"{name}.safetensors")


if __name__ == "__main__":
    main()
