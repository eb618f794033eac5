import json
import logging
import os
import sys
import zlib
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import settings
from scripted import ScriptedChat, ScriptedOpinion, SharedWords, trusting_weights, writes

from nightcap.api import Nightcap, list_models, loading
from nightcap.base.paths import cache_folder
from nightcap.cli.app import main
from nightcap.pipeline.ask.weights import Weights

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("quick")
MODEL_CACHE = cache_folder()


def pytest_addoption(parser):
    parser.addoption("--one-in", type=int, default=1, help="run each file's first test, and one in this many others")


def pytest_collection_modifyitems(config, items):
    """The share goes by a test's name, so that adding one test moves no other in or out."""
    firsts = {item.path: item for item in reversed(items)}
    one_in = config.getoption("--one-in")
    items[:] = [item for item in items if item is firsts[item.path] or zlib.crc32(item.nodeid.encode()) % one_in == 0]


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """A scratch home and working folder. Only a test marked `real_model` sees the downloaded models."""
    for name in [name for name in os.environ if name.startswith("NIGHTCAP_") and name != "NIGHTCAP_THREADS"]:
        monkeypatch.delenv(name)
    real = request.node.get_closest_marker("real_model")
    monkeypatch.setenv("NIGHTCAP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NIGHTCAP_CACHE", str(MODEL_CACHE if real else tmp_path / "cache"))
    if real:  # A larger machine would take the medium preset, and fetch it.
        monkeypatch.setenv("NIGHTCAP_MODEL", "small")
    monkeypatch.setattr(logging.getLogger("nightcap"), "handlers", [])
    monkeypatch.chdir(tmp_path)
    if real and not all(
        model.installed for model in list_models() if model.name not in ("medium", "standard", "multilingual")
    ):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run `nightcap models pull small` first")


@pytest.fixture
def script(monkeypatch):
    """Scripted models in place of the real ones, in this process. `--model none` still means none."""
    models = SimpleNamespace(chat=ScriptedChat(), opinion=ScriptedOpinion())
    models.writes = partial(writes, models)
    monkeypatch.setattr(loading, "chat_model", lambda chosen: None if chosen.model == "none" else models.chat)
    monkeypatch.setattr(
        loading, "second_opinion", lambda chosen: None if "second-opinion" in chosen.switch_off else models.opinion
    )
    monkeypatch.setattr(loading, "embedder", lambda chosen: SharedWords())
    monkeypatch.setattr(Weights, "shipped", trusting_weights)
    return models


@pytest.fixture
def home(request):
    """An open home on a real store, with scripted models unless the test is marked `real_model`."""
    if not request.node.get_closest_marker("real_model"):
        request.getfixturevalue("script")
    with Nightcap() as opened:
        yield opened


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nightcap", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
