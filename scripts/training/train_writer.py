"""Train a preset's writer, a LoRA on its model, and write it as the GGUF that ships.

    pip install -e ".[train]"
    python scripts/training/train_writer.py small

Run it again after a stop, and it resumes from its last checkpoint.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import gguf
import torch
from precision import FROZEN, IN_8_BITS
from rounded import Rounded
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
STEPS_BETWEEN_CHECKPOINTS = 10

Tokens = tuple[list[int], list[int]]
"""A prompt and its reply."""


class Round(NamedTuple):
    seen: dict[range, float]
    """For each range of the data's parts, the share of it that is trained on."""
    first_rate: float
    last_rate: float
    first_layer: int = 6
    """The layers below it are left alone, which saves their backward pass."""
    batch: int = 8


ROUNDS = {
    "small": (
        Round({range(2): 1.0}, 1.0, 1.0),
        Round({range(2, 11): 1.0}, 1.0, 0.0),
        Round({range(20, 40): 1.0}, 0.8, 0.0),
        Round({range(40): 0.12, range(40, 60): 0.5, range(60, 70): 1.0}, 0.6, 0.0),
    ),
    "medium": (
        Round({range(50): 0.28}, 1.0, 0.0, first_layer=12),
        Round({range(50): 0.02, range(50, 60): 0.06, range(60, 70): 0.5}, 0.5, 0.0, first_layer=12),
        Round({range(60): 0.03, range(70, 80): 1.0}, 0.6, 0.0, batch=4),
    ),
}


class Projection(nn.Module):
    def __init__(self, frozen: nn.Linear, *, adapted: bool) -> None:
        super().__init__()
        weight, self.adapted = frozen.weight.detach(), adapted
        self.frozen = Rounded(weight) if IN_8_BITS else partial(functional.linear, weight=weight)
        if adapted:
            self.lora_a = nn.Parameter(nn.Linear(frozen.in_features, RANK).weight.detach())
            self.lora_b = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.reshape(-1, x.shape[-1])
        y = self.frozen(flat)
        if self.adapted:
            y = y.addmm_(flat @ self.lora_a.to(FROZEN).T, self.lora_b.to(FROZEN).T, alpha=ALPHA / RANK)
        return y.reshape(*x.shape[:-1], -1)


def load(preset: Listed) -> Any:
    # On a CPU, the fused attention's backward pass is several times slower.
    model = AutoModelForCausalLM.from_pretrained(
        preset.repository, revision=preset.revision, dtype=FROZEN, attn_implementation="eager"
    )
    model.requires_grad_(False)
    first_adapted = min(each.first_layer for each in ROUNDS[preset.name])
    for number, layer in enumerate(model.model.layers):
        for block in (layer.self_attn, layer.mlp):
            for name, frozen in list(block.named_children()):
                if name in PROJECTIONS:
                    setattr(block, name, Projection(frozen, adapted=number >= first_adapted))
        if not IN_8_BITS:
            layer.compile(dynamic=True)
    return model


def tokens(tokenizer: Any, example: Example) -> Tokens:
    turns = [{"role": role, "content": text} for role, text in example.messages]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    return tokenizer.encode(prompt), [*tokenizer.encode(example.reply), tokenizer.eos_token_id]


def batches_of(tokenizer: Any, parts: range, seen: float, size: int) -> list[list[Tokens]]:
    """Each holds examples of like length."""
    rows = sorted((tokens(tokenizer, example) for example in examples(parts)), key=lambda row: sum(map(len, row)))
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    Random(0).shuffle(batches)
    return batches[: round(seen * len(batches))]


def steps(rounds: Sequence[Round], tokenizer: Any) -> Iterator[tuple[list[Tokens], float, int]]:
    """Each batch, with its share of the learning rate and the first layer that learns from it."""
    for seen, first, last, first_layer, size in rounds:
        spread = []
        for parts, share in seen.items():
            batches = batches_of(tokenizer, parts, share, size)
            spread += [(number / len(batches), batch) for number, batch in enumerate(batches)]
        lengths = [len(prompt + reply) for _, batch in spread for prompt, reply in batch]
        print(f"{len(lengths)} examples, {sum(lengths)} tokens, {len(spread)} steps", flush=True)
        for done, batch in sorted(spread):
            yield batch, first + (last - first) * done, first_layer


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
    parser.add_argument("preset", choices=ROUNDS)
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
    for step, (batch, share, first_layer) in enumerate(steps(ROUNDS[preset.name], tokenizer), start=1):
        if step <= done:
            continue
        for name, weights in adapter.items():
            weights.requires_grad_(int(name.split(".")[2]) >= first_layer)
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
