"""Loading a GGUF file, with a tiny model."""

from contextlib import closing

import gguf
import llama_cpp
import numpy as np
import pytest
from tiny_models import random_gguf

from nightcap.api import ModelError
from nightcap.models.chat.llama.loading import model_parameters
from nightcap.models.chat.llama.model import GgufModel

QUESTION = [("user", "Is it so? " * 8)]


def random_adapter(path, width=64):
    writer, chance = gguf.GGUFWriter(path, "llama"), np.random.default_rng(0)
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    writer.add_float32("adapter.lora.alpha", 8)
    for name, rows in (("blk.0.attn_q", 64), ("blk.1.ffn_up", 96)):
        writer.add_tensor(f"{name}.weight.lora_a", chance.normal(0, 0.2, (4, width)).astype(np.float16))
        writer.add_tensor(f"{name}.weight.lora_b", chance.normal(0, 0.2, (rows, 4)).astype(np.float16))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def chances(path, adapter=None):
    with closing(GgufModel(path, "tiny", threads=1, gpu_layers=0, context_tokens=512, adapter=adapter)) as model:
        return model.choose(QUESTION, list("abcdef")).log_probabilities


@pytest.mark.parametrize(
    ("build", "repacks"),
    [
        (b"CPU : AVX512_VNNI = 1 | AMX_INT8 = 1 | REPACK = 1 | ", False),
        (b"CPU : NEON = 1 | DOTPROD = 1 | REPACK = 1 | ", True),
    ],
)
def test_weights_are_repacked_except_for_amx(monkeypatch, build, repacks):
    monkeypatch.setattr(llama_cpp, "llama_print_system_info", lambda: build)
    assert model_parameters(gpu_layers=0).use_extra_bufts is repacks


def test_an_adapter_is_applied_in_silence(tmp_path, capfd):
    path = random_gguf(tmp_path)
    assert chances(path, random_adapter(tmp_path / "lora.gguf")) != pytest.approx(chances(path), abs=0.1)
    assert capfd.readouterr() == ("", "")


def test_an_adapter_of_another_shape_is_refused(tmp_path):
    with pytest.raises(ModelError, match="cannot load"):
        chances(random_gguf(tmp_path), random_adapter(tmp_path / "lora.gguf", width=32))
