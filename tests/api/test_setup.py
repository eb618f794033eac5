from contextlib import closing
from types import SimpleNamespace

import pytest
from tiny_models import random_gguf

from nightcap.api import ModelError, loading, setup
from nightcap.base.settings import Settings, load_settings, save_setting
from nightcap.models.boundary import Reply
from nightcap.models.hub import machine
from nightcap.models.hub.catalogue import MEDIUM, SMALL, STANDARD
from nightcap.models.hub.download import DownloadRefused

CHAT_MODEL = loading.chat_model


@pytest.fixture
def hub(script, monkeypatch):
    """Nothing is fetched. `failures` holds the error for a name."""
    state = SimpleNamespace(pulled=[], failures={})

    def pull(name, progress):
        state.pulled.append(name)
        if name in state.failures:
            raise state.failures[name]

    monkeypatch.setattr(setup, "pull_model", pull)
    monkeypatch.setattr(setup, "SECOND_OPINION", SimpleNamespace(is_installed=True))
    script.opinion.usual["lasting"] = "messy"
    # Only the small preset needs no calibrating.
    script.chat.name = SMALL.name
    return state


@pytest.fixture
def pinned(tmp_path):
    return lambda: load_settings(tmp_path / "home", {}).model


def on_a_machine(monkeypatch, gigabytes, cores):
    monkeypatch.setattr(machine, "default_threads", lambda: cores)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes * 2**30))


def test_a_model_that_writes_is_pinned_and_the_exam_leaves_no_trace(hub, cli, pinned):
    assert cli("init", "--model", "medium", "--json").json["trial_operations"] > 0
    assert (pinned(), hub.pulled) == ("medium", ["medium"])
    assert cli("status", "--json").json["entries"] == 0


@pytest.mark.parametrize("text", ["", "Sure! How can I help you today?"])
def test_a_model_that_says_nothing_of_the_note_is_not_pinned(hub, script, cli, home, pinned, text):
    save_setting(home.home, "model", "none")
    script.chat.write = lambda *_, **__: Reply(text)
    result = cli("init", "--model", "http://127.0.0.1/v1")
    assert result.code == 1 and "0 of 6" in result.err
    assert pinned() == "none"


def test_random_weights_are_not_pinned(hub, cli, monkeypatch, tmp_path, pinned):
    monkeypatch.setattr(loading, "chat_model", CHAT_MODEL)
    monkeypatch.setenv("NIGHTCAP_CONTEXT_TOKENS", "4096")
    monkeypatch.setenv("NIGHTCAP_THREADS", "1")
    result = cli("init", "--model", random_gguf(tmp_path / "random"))
    assert result.code == 1 and "failed the exam" in result.err
    assert pinned() == ""


@pytest.mark.parametrize(("gigabytes", "cores", "chosen"), [(64, 16, MEDIUM), (4, 16, SMALL), (64, 2, SMALL)])
def test_the_best_measured_preset_that_fits_is_chosen(monkeypatch, gigabytes, cores, chosen):
    on_a_machine(monkeypatch, gigabytes, cores)
    assert machine.suitable_preset() is chosen


def test_the_unmeasured_preset_is_used_only_by_name_or_when_alone(monkeypatch):
    on_a_machine(monkeypatch, 512, 16)
    assert machine.suitable_preset() is not STANDARD
    for preset in (STANDARD, SMALL, MEDIUM):
        preset.folder.mkdir(parents=True)
        preset.path.write_bytes(b"GGUF")
        assert loading.chosen_model(Settings()) == preset.name
    with closing(loading.chat_model(Settings(model="standard"))) as model:
        assert model.name == "standard"


def test_a_passing_failure_pins_nothing_and_a_refusal_takes_the_small_preset(hub, cli, monkeypatch, pinned):
    on_a_machine(monkeypatch, 64, 16)
    hub.failures["medium"] = ModelError("Could not fetch it (HTTP 429).")
    assert cli("init").code == 1
    assert (pinned(), hub.pulled) == ("", ["medium"])
    hub.failures["medium"] = DownloadRefused("It was refused (HTTP 403).")
    assert cli("init", "--model", "medium").code == 1
    assert cli("init").code == 0
    assert pinned() == "small"


def test_no_model_sits_no_exam(hub, script, cli, pinned):
    assert cli("init", "--model", "none").code == 0
    assert (pinned(), hub.pulled, script.chat.prompts) == ("none", [], [])
