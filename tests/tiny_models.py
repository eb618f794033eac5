"""A two-layer Llama with random weights and a vocabulary of bytes. It is made in a moment, and llama.cpp runs it."""

import json

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file
from tokenizers.pre_tokenizers import ByteLevel

from nightcap.base.progress import silent
from nightcap.models.hub.convert import convert_llama

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
TOKENS = [*SPECIAL, *sorted(ByteLevel.alphabet()), "th", "the"]
CONFIG = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 16384,
    "rope_theta": 500.0,
    "rms_norm_eps": 1e-5,
}
_LAYER = {
    "input_layernorm": (64,),
    "post_attention_layernorm": (64,),
    "self_attn.q_proj": (64, 64),
    "self_attn.k_proj": (32, 64),
    "self_attn.v_proj": (32, 64),
    "self_attn.o_proj": (64, 64),
    "mlp.gate_proj": (96, 64),
    "mlp.up_proj": (96, 64),
    "mlp.down_proj": (64, 96),
}


def random_weights(seed=0):
    shapes = {"embed_tokens": (len(TOKENS), 64), "norm": (64,)}
    for layer in range(CONFIG["num_hidden_layers"]):
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in _LAYER.items()}
    chance, weights = np.random.default_rng(seed), {}
    for name, shape in shapes.items():
        mean = 1 if "norm" in name else 0
        weights[f"model.{name}.weight"] = chance.normal(mean, 0.15, shape).astype(ml_dtypes.bfloat16)
    return weights


def write_checkpoint(folder, template=CHATML, seed=0):
    """The files as the hub holds them."""
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    files = {
        "config": CONFIG,
        "tokenizer": {
            "model": {"vocab": vocabulary, "merges": ["t h", ["th", "e"]]},
            "added_tokens": [{"content": token, "special": True} for token in SPECIAL],
        },
        "tokenizer_config": {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": template},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    save_file(random_weights(seed), folder / "model.safetensors")


def random_gguf(folder, template=CHATML, seed=0):
    write_checkpoint(folder, template, seed)
    convert_llama(folder, folder / "random.gguf", "random", silent)
    return folder / "random.gguf"
