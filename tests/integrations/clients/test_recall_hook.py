import io
import json
import sys

import pytest

from nightcap.integrations.doctor import clients
from nightcap.pipeline.archivist.prose import own_words

FACT = "The invoice exporter rounds with Decimal."


@pytest.fixture
def hook(home, cli, monkeypatch, tmp_path):
    """The client works in a checkout, and starts the hook elsewhere."""
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    assert cli("remember", FACT, "--project", tmp_path / "shop").code == 0

    def fire(client, event):
        raw = event if isinstance(event, bytes) else json.dumps({"cwd": str(tmp_path / "shop")} | event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return cli("context", "--hook", client)

    return fire


@pytest.mark.parametrize("event", [{}, {"prompt": "How does the invoice exporter round?"}])
def test_memory_is_given_in_the_clients_shape_and_never_learnt_back(hook, event):
    given = hook("gemini", event | {"hook_event_name": "E"}).json["hookSpecificOutput"]
    assert given["hookEventName"] == "E" and FACT in given["additionalContext"]
    for_copilot = hook("copilot-cli", event).json["additionalContext"]
    assert FACT in for_copilot and ("Call recall" in for_copilot) == (not event)
    assert own_words(f"Hello.\n{for_copilot}") == "Hello."


def test_nothing_is_said_for_an_unrelated_prompt_or_twice(hook, tmp_path):
    (tmp_path / "log").write_text(FACT)
    again = {"prompt": "How does the invoice exporter round?", "transcript_path": str(tmp_path / "log")}
    assert [hook("codex", event).out for event in ({"prompt": "Tell me a joke."}, again)] == ["", ""]


def test_a_resumed_conversation_is_not_given_the_same_block_again(hook, cli, tmp_path):
    (tmp_path / "log").write_text(hook("claude-code", {"source": "startup"}).out)
    resumed = {"source": "resume", "transcript_path": str(tmp_path / "log")}
    assert hook("claude-code", resumed).out == ""
    assert FACT in hook("claude-code", resumed | {"source": "compact"}).out
    cli("remember", "Staging is rebuilt on Mondays.")
    assert "Staging" in hook("claude-code", resumed).out


@pytest.mark.parametrize("event", [b"", b"\xff", b"[]", {"cwd": "/no/such/folder"}, {"cwd": "a\0", "prompt": "x"}])
def test_a_bad_event_never_fails_the_turn(hook, event):
    result = hook("claude-code", event)
    assert (result.code, result.out) == (0, "") and result.err


def test_the_doctor_says_who_is_connected_and_when_they_recalled(hook, home, cli, tmp_path):
    assert clients.connected(home.home)[0].detail.startswith("None is connected")
    cli("connect", "gemini", "--write", "--hook")
    hook("gemini", {})
    (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"nightcap": {"command": str(tmp_path / "gone")}}}))
    moved, used = clients.connected(home.home)
    assert (moved.status, moved.mend) == ("warning", "Run `nightcap connect claude-code --write` again.")
    assert "with hooks. Last wrote: never. Last recalled: 2" in used.detail and used.detail.startswith("gemini")
