import io
import json
import shlex
import subprocess
import sys

import pytest

from nightcap.api import InvalidInput
from nightcap.integrations.clients.hooks import hooks_for
from nightcap.pipeline.archivist import waiting

FACT = "The gateway listens on port 8443."


@pytest.fixture
def log(tmp_path, chat):
    (tmp_path / "log.json").write_text(chat(FACT))
    return tmp_path / "log.json"


@pytest.fixture
def hook(cli, monkeypatch):
    def fire(event):
        raw = event if isinstance(event, bytes) else json.dumps(event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return cli("learn", "--hook")

    return fire


@pytest.mark.parametrize("key", ["transcript_path", "transcriptPath"])
def test_the_hook_only_queues_and_the_sleep_learns(home, script, hook, log, repository, stored, key, monkeypatch):
    monkeypatch.chdir(log.parent)
    for _ in range(2):
        assert vars(hook({key: str(log), "cwd": str(repository)})) == {"code": 0, "out": "", "err": ""}
    assert b"gateway" not in stored() and not script.opinion.asked
    assert "Conversations that wait for a sleep with a model: 1." in home.status().notices
    assert "learnt" not in home.sleep("none").sleep.counts
    report = home.sleep()
    (operation,) = report.drafts[0].operations
    assert (report.sleep.counts["learnt"], operation.content, operation.scope[:8]) == (1, FACT, "project:")
    assert waiting.tickets(home.home) == []


@pytest.mark.parametrize("event", [b"", b"\xff", b"[]", b"{}", {"transcript_path": 3}, {"transcript_path": "a\0"}])
def test_a_bad_event_never_blocks_the_client(hook, event):
    result = hook(event)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)


def test_a_log_that_is_gone_stops_no_other(home, log, caplog):
    home.learn_later(log.with_name("gone"))
    home.learn_later(log)
    counts = home.sleep().sleep.counts
    assert (counts["conversations_unreadable"], counts["learnt"]) == (1, 1)
    assert "is not there any more" in caplog.text


def test_a_conversation_waits_when_time_runs_out(home, log):
    home.learn_later(log)
    assert "learnt" not in home.sleep(max_minutes=1e-9).sleep.counts
    assert home.sleep().sleep.counts["learnt"] == 1


def test_a_turn_that_ends_during_the_sleep_is_not_lost(home, log):
    home.learn_later(log)
    home.sleep(progress=lambda step, done, total: home.learn_later(log) if step == "learning" else None)
    assert len(waiting.tickets(home.home)) == 1


@pytest.mark.parametrize("by", ["setting", "environment"])
def test_it_can_be_switched_off(home, cli, hook, log, monkeypatch, by):
    home.learn_later(log)
    if by == "setting":
        (home.home / "settings.toml").write_text("archivist = false\n")
    else:
        monkeypatch.setenv("NIGHTCAP_ARCHIVIST", "off")
    assert hook({"transcript_path": "another"}).code == 0
    assert "switched off" in cli("learn", log).err
    assert cli("sleep", "--json").json["drafts"] == []
    assert (len(waiting.tickets(home.home)), home.status().entries) == (1, 0)


def test_each_client_has_its_own_hook(repository, tmp_path):
    file, fragment = hooks_for("copilot-cli", ["/o'pt/night cap"], None)
    (handler,) = fragment["hooks"]["agentStop"]
    assert file == tmp_path / "user" / ".copilot" / "hooks" / "nightcap.json"
    assert shlex.split(handler["bash"]) == ["/o'pt/night cap", "learn", "--hook"]
    assert handler["powershell"] == "& '/o''pt/night cap' 'learn' '--hook'"
    with pytest.raises(InvalidInput):
        hooks_for("cursor", ["nightcap"], repository)


def test_the_installed_command_runs(repository, log, tmp_path):
    file, fragment = hooks_for("claude-code", [sys.executable, "-m", "nightcap.cli"], repository)
    handler = fragment["hooks"]["Stop"][0]["hooks"][0]
    command = [handler["command"], *handler["args"]] if "args" in handler else handler["command"].split()
    done = subprocess.run(command, input=json.dumps({"transcript_path": str(log)}), text=True, capture_output=True)
    assert (file, done.returncode, done.stdout + done.stderr) == (repository / ".claude/settings.local.json", 0, "")
    assert [ticket.read() for ticket in waiting.tickets(tmp_path / "home")] == [(log, str(repository.resolve()))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_that_ends_inside_a_character_is_learnt(home, log, encoding):
    whole = json.dumps({"role": "user", "content": FACT})
    log.write_bytes(f'{whole}\n{{"role": "user", "content": "部'.encode(encoding)[:-1])
    home.learn_later(log)
    assert home.sleep().sleep.counts["learnt"] == 1
    assert home.learn(log).known_turns == 1


@pytest.mark.parametrize("text", ["Meet at the café", "The café shuts at six.\nUse tabs.\n"])
def test_another_encoding_is_still_refused(home, log, text):
    log.write_bytes(text.encode("latin-1"))
    with pytest.raises(InvalidInput, match="not UTF-8"):
        home.learn(log)
