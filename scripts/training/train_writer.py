"""Train a preset's writer, a LoRA on its model, and write it as the GGUF that ships.

    pip install -e ".[train]"
    python scripts/training/train_writer.py small

Run it again after a stop, and it resumes from its last checkpoint.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import gguf
import torch
from precision import FROZEN
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, AutoTokenizer
from writer_examples import Example, examples

from nightcap.base.files import replacing
from nightcap.base.paths import cache_folder
from nightcap.models.hub.catalogue import PRESETS, Listed

RANK, ALPHA = 8, 16
PROJECTIONS = ("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
RATE, WARM_UP_STEPS = 7e-4, 15
BATCH = 8
STEPS_BETWEEN_CHECKPOINTS = 10

Tokens = tuple[list[int], list[int]]
"""A prompt and its reply."""


@dataclass(frozen=True)
class Recipe:
    first_adapted_layer: int
    """The layers below are left alone, which saves their backward pass."""
    rounds: tuple[tuple[range, float, float], ...]
    """For each: the data's parts, and the share of the learning rate at its start and its end."""
    seen: float = 1.0
    """The share of the batches that it trains on."""


RECIPES = {
    "small": Recipe(6, ((range(2), 1.0, 1.0), (range(2, 11), 1.0, 0.0), (range(20, 40), 0.8, 0.0))),
    "medium": Recipe(12, ((range(50), 1.0, 0.0),), seen=0.28),
}


class Projection(nn.Module):
    def __init__(self, frozen: nn.Linear, *, adapted: bool) -> None:
        super().__init__()
        self.weight, self.adapted = frozen.weight.detach(), adapted
        if adapted:
            self.lora_a = nn.Parameter(nn.Linear(frozen.in_features, RANK).weight.detach())
            self.lora_b = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.reshape(-1, x.shape[-1])
        y = functional.linear(flat, self.weight)
        if self.adapted:
            y = y.addmm_(flat @ self.lora_a.to(FROZEN).T, self.lora_b.to(FROZEN).T, alpha=ALPHA / RANK)
        return y.reshape(*x.shape[:-1], -1)


def load(preset: Listed) -> Any:
    # On a CPU, the fused attention's backward pass is several times slower.
    model = AutoModelForCausalLM.from_pretrained(
        preset.repository, revision=preset.revision, dtype=FROZEN, attn_implementation="eager"
    )
    model.requires_grad_(False)
    first_adapted = RECIPES[preset.name].first_adapted_layer
    for number, layer in enumerate(model.model.layers):
        for block in (layer.self_attn, layer.mlp):
            for name, frozen in list(block.named_children()):
                if name in PROJECTIONS:
                    setattr(block, name, Projection(frozen, adapted=number >= first_adapted))
        layer.compile(dynamic=True)
    return model


def tokens(tokenizer: Any, example: Example) -> Tokens:
    turns = [{"role": role, "content": text} for role, text in example.messages]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    return tokenizer.encode(prompt), [*tokenizer.encode(example.reply), tokenizer.eos_token_id]


def steps(recipe: Recipe, tokenizer: Any) -> Iterator[tuple[list[Tokens], float]]:
    """Each batch, of examples of like length, with its share of the learning rate."""
    for parts, first, last in recipe.rounds:
        rows = sorted((tokens(tokenizer, example) for example in examples(parts)), key=lambda row: sum(map(len, row)))
        batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
        Random(0).shuffle(batches)
        batches = batches[: round(recipe.seen * len(batches))]
        lengths = [len(prompt + reply) for batch in batches for prompt, reply in batch]
        print(f"{len(lengths)} examples, {sum(lengths)} tokens, {len(batches)} steps", flush=True)
        for number, batch in enumerate(batches):
            yield batch, first + (last - first) * number / len(batches)


def loss_on_replies(model: Any, batch: list[Tokens]) -> Tensor:
    inputs = nn.utils.rnn.pad_sequence([torch.tensor(prompt + reply[:-1]) for prompt, reply in batch], batch_first=True)
    # Each new shape has its kernels compiled, so there should be few.
    inputs = functional.pad(inputs, (0, -inputs.shape[1] % 4))
    hidden = model.model(inputs, use_cache=False).last_hidden_state
    before = torch.cat([hidden[row, len(prompt) - 1 :][: len(reply)] for row, (prompt, reply) in enumerate(batch)])
    wanted = torch.cat([torch.tensor(reply) for _, reply in batch])
    return functional.cross_entropy(model.lm_head(before).float(), wanted)


def write_gguf(adapter: dict[str, Tensor], config: Any, path: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    heads = {"q_proj.lora_b": config.num_attention_heads, "k_proj.lora_b": config.num_key_value_heads}
    with replacing(path) as scratch:
        writer = gguf.GGUFWriter(scratch, "llama")
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, ALPHA)
        for key, tensor in adapter.items():
            module, _, half = key.rpartition(".")
            weights = tensor.detach().half().numpy()
            count = heads.get(f"{module.rpartition('.')[2]}.{half}")
            if count:  # llama.cpp keeps each head's rotary pairs side by side.
                weights = weights.reshape(count, 2, -1, RANK).swapaxes(1, 2).reshape(weights.shape)
            writer.add_tensor(f"{names.get_name(module)}.weight.{half}", weights)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=RECIPES)
    parser.add_argument("--to", type=Path, help="in place of the file that ships")
    parser.add_argument("--checkpoints", type=Path, default=cache_folder() / "training")
    arguments = parser.parse_args()
    preset, checkpoint = PRESETS[arguments.preset], arguments.checkpoints / f"{arguments.preset}.pt"
    torch.manual_seed(0)
    model, tokenizer = load(preset), AutoTokenizer.from_pretrained(preset.repository, revision=preset.revision)
    adapter = {name: weights for name, weights in model.named_parameters() if weights.requires_grad}
    optimiser = torch.optim.AdamW(adapter.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["adapter"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    started, losses = time.monotonic(), []
    for step, (batch, share) in enumerate(steps(RECIPES[preset.name], tokenizer), start=1):
        if step <= done:
            continue
        optimiser.param_groups[0]["lr"] = RATE * min(share, step / WARM_UP_STEPS)
        loss = loss_on_replies(model, batch)
        loss.backward()
        nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % STEPS_BETWEEN_CHECKPOINTS == 0:
            with replacing(checkpoint) as scratch:
                torch.save({"adapter": adapter, "optimiser": optimiser.state_dict(), "step": step}, scratch)
            write_gguf(adapter, model.config, checkpoint.with_suffix(".gguf"))
            print(f"step {step}: loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            losses = []
    write_gguf(adapter, model.config, arguments.to or preset.writer)


if __name__ == "__main__":
    main()
