"""How the judge's weights are rounded, and how its graph comes to be on disk. A tiny graph stands in for it."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from nightcap.api import ModelError
from nightcap.base.progress import silent
from nightcap.models.hub import pull
from nightcap.models.hub.catalogue import Listed, RemoteFile
from nightcap.models.judge import deberta, graph, graph_files
from nightcap.models.judge.second_opinion import TunedDeberta

VALUES = np.arange(1000, dtype=np.float32)


@pytest.fixture
def builds(monkeypatch):
    folders = []

    def build(folder):
        folders.append(folder)
        node, result = (
            helper.make_node("Abs", ["x"], ["y"]),
            helper.make_tensor_value_info("y", TensorProto.FLOAT, None),
        )
        tiny = helper.make_graph([node], "tiny", [], [result], [numpy_helper.from_array(VALUES, "x")])
        return helper.make_model(tiny, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])

    monkeypatch.setattr(graph_files, "_build", build)
    return folders


def runs(folder):
    return np.array_equal(deberta._session(graph_files.saved_or_built(folder), 1).run(None, {})[0], VALUES)


def test_rounded_weights_are_close_and_cannot_overflow_on_avx2():
    weights = np.random.default_rng(0).standard_normal((200, 768), np.float32)
    matrix, scales = graph._rounded(weights)
    assert abs(matrix[::2].astype(int) + matrix[1::2]).max() * 255 < 2**15
    back = (matrix * scales).T.reshape(-1, graph._BLOCK) @ graph._ROTATION
    assert (back.reshape(weights.shape) - weights).std() < 0.015


def test_many_first_uses_at_once_build_one_graph(builds, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(runs, [tmp_path] * 4))
    assert builds == [tmp_path]


@pytest.mark.parametrize("name", [f"{graph_files.FOLDER}.tmp", "graph-1"])
def test_what_a_killed_build_or_an_earlier_graph_left_is_cleared_away(builds, tmp_path, name):
    left = tmp_path / name
    left.mkdir()
    (left / "tensors.bin").write_bytes(b"half")
    assert runs(tmp_path) and not left.exists()


@pytest.mark.parametrize("refuser", [(graph_files, "FileLock"), (onnx, "save_model")], ids=["read-only", "full"])
def test_a_cache_that_cannot_be_written_still_works(builds, tmp_path, monkeypatch, caplog, refuser):
    def refuse(*arguments, **options):
        raise OSError(30, "Refused")

    monkeypatch.setattr(*refuser, refuse)
    assert runs(tmp_path) and "at each start" in caplog.text
    assert not list(tmp_path.glob(f"{graph_files.FOLDER}*"))


def test_a_pull_builds_the_graph_once_and_mends_it(builds, monkeypatch):
    weights = RemoteFile("model.safetensors", 2, hashlib.sha256(b"ok").hexdigest())
    model = Listed("tiny", "", "maker/tiny", "main", "MIT", (weights,))
    monkeypatch.setattr(pull, "SECOND_OPINION", model)
    monkeypatch.setattr(pull, "download", lambda *_: model.path.write_bytes(b"ok"))
    pull.pull(model, silent)
    pull.pull(model, silent)
    assert len(builds) == 1
    for damaged in (model.folder / graph_files.FOLDER / "tensors.bin", model.path):
        builds.clear()
        damaged.write_bytes(b"damaged")
        pull.pull(model, silent)
        assert len(builds) == 1 and runs(model.folder)


@pytest.mark.parametrize("content", [b"", b"damaged, and long enough to have a header"])
def test_damaged_weights_are_one_sentence(tmp_path, content):
    (tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(ModelError, match="models pull"):
        TunedDeberta(tmp_path).answer("entailment", [("a", "b")])
