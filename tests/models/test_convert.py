"""The converter, held to Llama's forward pass as transformers lays its weights out."""

import hashlib
from contextlib import closing

import gguf
import numpy as np
import pytest
from tiny_models import CHATML, CONFIG, TOKENS, random_gguf, random_weights, write_checkpoint

from nightcap.base.progress import silent
from nightcap.models.chat.llama.context import Context
from nightcap.models.chat.llama.loading import open_context, open_model
from nightcap.models.hub.catalogue import Listed, RemoteFile
from nightcap.models.hub.pull import is_intact, pull

HEAD = CONFIG["hidden_size"] // CONFIG["num_attention_heads"]


def normed(states, scale):
    return states / np.sqrt((states**2).mean(-1, keepdims=True) + CONFIG["rms_norm_eps"]) * scale


def by_head(states):
    heads = states.reshape(len(states), -1, HEAD).swapaxes(0, 1)
    return heads.repeat(CONFIG["num_attention_heads"] // len(heads), axis=0)


def rotated(heads):
    angles = np.outer(np.arange(heads.shape[1]), CONFIG["rope_theta"] ** -(np.arange(0, HEAD, 2) / HEAD))
    first, second = np.split(heads, 2, axis=-1)
    cos, sin = np.cos(angles), np.sin(angles)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


def after_layer(states, weights):
    seen = normed(states, weights["input_layernorm"])
    queries, keys, values = (by_head(seen @ weights[f"self_attn.{part}_proj"].T) for part in "qkv")
    attention = np.tril(np.exp(rotated(queries) @ rotated(keys).swapaxes(1, 2) / np.sqrt(HEAD)))
    mixed = attention / attention.sum(-1, keepdims=True) @ values
    states = states + mixed.swapaxes(0, 1).reshape(states.shape) @ weights["self_attn.o_proj"].T
    seen = normed(states, weights["post_attention_layernorm"])
    gate, up = seen @ weights["mlp.gate_proj"].T, seen @ weights["mlp.up_proj"].T
    return states + (gate / (1 + np.exp(-gate)) * up) @ weights["mlp.down_proj"].T


def under(prefix):
    stored = random_weights().items()
    return {name[len(prefix) : -len(".weight")]: w.astype(float) for name, w in stored if name.startswith(prefix)}


def reference_logits(tokens):
    weights = under("model.")
    states = weights["embed_tokens"][tokens]
    for layer in range(CONFIG["num_hidden_layers"]):
        states = after_layer(states, under(f"model.layers.{layer}."))
    return normed(states, weights["norm"]) @ weights["embed_tokens"].T


@pytest.fixture
def llama(tmp_path):
    with closing(open_model(random_gguf(tmp_path), gpu_layers=0)) as loaded:
        yield loaded


def test_llama_cpp_gives_the_logits_of_the_original_weights(llama):
    tokens = llama.tokenize(b"Billing tests need TZ=UTC.", add_bos=False, special=False)
    with closing(Context(open_context(llama, None, threads=1, tokens=512), "random")) as context:
        logits = np.array(context.extend(tokens, outputs=len(tokens)))
    expected = reference_logits(tokens)
    # Eight-bit weights account for this much.
    assert np.abs(logits - expected).mean() < 0.05 * expected.std()


def test_the_tokenizer_and_the_template_carry_over(llama):
    tokens = llama.tokenize(b"the<|im_end|>", add_bos=True, special=True)
    assert [TOKENS[token] for token in tokens] == ["the", "<|im_end|>"]
    assert TOKENS[llama.token_eos()] == "<|im_end|>"
    assert llama.metadata()["tokenizer.chat_template"] == CHATML


def test_a_pull_converts_to_eight_bits_and_keeps_only_the_result(tmp_path):
    folder = Listed("tiny", "", "", "", "", ()).folder
    write_checkpoint(folder)
    files = [RemoteFile(f.name, f.stat().st_size, hashlib.sha256(f.read_bytes()).hexdigest()) for f in folder.iterdir()]
    model = Listed("tiny", "", "maker/tiny", "main", "MIT", tuple(files), converted_to="tiny.gguf")
    pull(model, silent)
    assert is_intact(model) and {file.name for file in folder.iterdir()} == {"tiny.gguf", "checksums.json"}
    kinds = {(len(tensor.shape), tensor.tensor_type.name) for tensor in gguf.GGUFReader(model.path).tensors}
    assert kinds == {(1, "F32"), (2, "Q8_0")}
