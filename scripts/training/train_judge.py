"""Train one of the judge's two adapters.

    pip install -e ".[train]" && nightcap models pull small
    python scripts/training/train_judge.py notes && python scripts/training/fit_weights.py
    python scripts/training/train_judge.py critiques

Run it again after a stop, and it resumes. The judge's weights belong to one adapter for notes, so they are fitted
again after it.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
from deberta import Adapter, Deberta
from judge_examples import (
    SEEN_AGAIN,
    SEVERAL_SEEN,
    Example,
    about_close_notes,
    about_critiques,
    about_hard_notes,
    about_kinds,
    about_notes,
    about_passing_notes,
)
from safetensors.torch import save_file

from nightcap.base.files import replacing
from nightcap.base.paths import cache_folder
from nightcap.models.batches import batches_by_length
from nightcap.models.boundary import ANSWERS
from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION
from nightcap.models.judge.second_opinion import ADAPTERS, QUESTIONS
from nightcap.models.judge.tokens import Tokens

WARM_UP_STEPS = 40
SMOOTHING = 0.03
STEPS_BETWEEN_CHECKPOINTS = 50
# For each round: its examples, its epochs, and the share of the learning rate that it falls from.
ROUNDS = {
    "notes": (
        (about_notes, 3, 1.0),
        (about_kinds, 1, 0.3),
        (about_hard_notes, 2, 0.7),
        (about_close_notes, 2, 0.8),
        (about_passing_notes, 1, 0.5),
    ),
    "critiques": ((about_critiques, 5, 1.0),),
}
RANK = {"notes": 16, "critiques": 8}
# For the layers, and for the heads.
RATES = {"notes": (6e-4, 2e-3), "critiques": (1.2e-3, 4e-3)}
BATCH_TOKENS = {"notes": 1200, "critiques": 480}

Batch = list[tuple[list[int], Example]]


def steps(name: str, tokens: Tokens) -> Iterator[tuple[Batch, float]]:
    """Each batch, with its share of the learning rate."""
    embedder = MiniLM(EMBEDDER.folder, threads=1)
    for examples, epochs, first in ROUNDS[name]:
        for epoch in range(epochs):
            chosen = examples(embedder, epoch)
            Random(epoch).shuffle(chosen)
            rows = [tokens.of(example.texts) for example in chosen]
            batches = batches_by_length(rows, BATCH_TOKENS[name])
            Random(epoch).shuffle(batches)
            print(f"{len(rows)} examples, {sum(map(len, rows))} tokens, {len(batches)} steps", flush=True)
            for number, batch in enumerate(batches):
                yield [(rows[i], chosen[i]) for i in batch], first * (1 - (epoch + number / len(batches)) / epochs)


def loss_of(network: Deberta, adapter: Adapter, batch: Batch) -> torch.Tensor:
    rows, examples = zip(*batch, strict=True)
    losses = []
    for example, logits in zip(examples, network.logits(rows, [e.question for e in examples], adapter), strict=True):
        chances = logits.log_softmax(-1)
        right = chances[[ANSWERS[example.question].index(answer) for answer in example.answers]].logsumexp(0)
        losses.append(-right - SMOOTHING * chances.mean())
    return torch.stack(losses).mean()


def save(adapter: Adapter, path: Path) -> None:
    with replacing(path) as scratch:
        save_file({name: values.detach().half() for name, values in adapter.items()}, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=ROUNDS)
    parser.add_argument("--to", type=Path, default=ADAPTERS, help="the folder to write it into")
    parser.add_argument("--checkpoints", type=Path, default=cache_folder() / "training")
    arguments = parser.parse_args()
    name, checkpoint = arguments.adapter, arguments.checkpoints / f"{arguments.adapter}.pt"
    torch.manual_seed(0)
    tokens, network = Tokens(SECOND_OPINION.folder), Deberta(SECOND_OPINION.folder)
    fresh = {"adapter": network.new_adapter(RANK[name], QUESTIONS[name]), "step": 0}
    saved = torch.load(checkpoint) if checkpoint.exists() else fresh
    adapter = saved["adapter"]
    heads = [values for key, values in adapter.items() if not key.startswith("deberta.")]
    layers = [values for key, values in adapter.items() if key.startswith("deberta.")]
    optimiser = torch.optim.AdamW([{"params": layers}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    if "optimiser" in saved:
        optimiser.load_state_dict(saved["optimiser"])
    started, losses = time.monotonic(), []
    for step, (batch, share) in enumerate(steps(name, tokens), start=1):
        if step <= saved["step"]:
            continue
        for group, rate in zip(optimiser.param_groups, RATES[name], strict=True):
            group["lr"] = rate * min(share, step / WARM_UP_STEPS)
        loss = loss_of(network, adapter, batch)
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
    if name == "notes":
        # The last rounds saw more notes of several facts than there are.
        adapter["lasting.bias"].data[ANSWERS["lasting"].index("several")] -= math.log(SEVERAL_SEEN / SEEN_AGAIN)
    save(adapter, arguments.to / f"{name}.safetensors")


if __name__ == "__main__":
    main()
