import shlex
import subprocess
import sys

import psutil
import pytest

from nightcap.api import ModelError, Nightcap, on_draft
from nightcap.base.settings import save_setting
from nightcap.memory.records import sleeps
from nightcap.pipeline.sleep.run import alone

NOTES = ["Use tabs in Makefiles.", "Invoices are numbered per year.", "The staging queue drains hourly."]


def write(home, notes=NOTES):
    for note in notes:
        home.add(note)


def test_a_second_sleep_is_refused_and_is_not_taken_for_last_night(cli, home):
    with alone(home.workspace.ledger):
        sleeps.begin(home.workspace.ledger, "scripted")
        second = cli("sleep")
        assert (second.code, "Another sleep" in second.err) == (1, True)
        assert home.status().last_sleep.status == "running"


def test_a_killed_sleep_shows_as_interrupted_and_blocks_nothing(cli, home):
    write(home)
    dies = "import os; from nightcap.api import Nightcap; Nightcap().sleep('none', progress=lambda *step: os._exit(9))"
    home.add("Say it exactly so.", verbatim=True)
    assert subprocess.run([sys.executable, "-c", dies]).returncode == 9
    assert cli("status", "--json").json["last_sleep"]["status"] == "interrupted"
    assert home.sleep().sleep.counts["drafted"] == 4


def test_an_interrupted_sleep_asks_nothing_twice(home, script):
    script.opinion.usual["lasting"] = "messy"
    write(home)

    def interrupt(step, done, total):
        if len(script.chat.prompts) >= 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        home.sleep(progress=interrupt)
    assert (home.status().last_sleep.status, home.status().pending) == ("interrupted", 0)
    assert home.sleep().sleep.counts["drafted"] == 3
    assert len(script.chat.prompts) == len({str(prompt) for prompt in script.chat.prompts}) == 3
    assert len(script.opinion.asked) == len(set(script.opinion.asked))


def test_status_tells_of_a_model_that_failed(cli, home, script):
    script.opinion.usual["lasting"] = "messy"
    write(home)
    script.chat.replies.append(ModelError("The model ran out of memory."))
    assert cli("sleep").code == 1
    assert "It failed. The model ran out of memory." in cli("status").out


def test_status_tells_of_a_sleep_that_could_not_begin(cli):
    assert cli("sleep").code == 1
    assert "It failed. No model is on disk" in cli("status").out


def test_status_tells_of_a_failure_after_the_draft_without_quoting_it(home, monkeypatch):
    write(home)
    monkeypatch.setattr("nightcap.pipeline.upkeep.make_room", lambda night: {}[NOTES[0]])
    with pytest.raises(KeyError):
        home.sleep()
    status = home.status()
    assert (status.last_sleep.status, status.last_sleep.error, status.pending) == ("failed", "KeyError", 3)
    assert status.last_sleep.counts["drafted"] == 3


@pytest.mark.parametrize(("setting", "approved"), [("off", 0), ("confident", 2), ("all", 3)])
def test_the_gate_opens_only_as_far_as_the_setting_says(cli, home, script, setting, approved):
    write(home)
    script.opinion.tell("lasting", {"lasting": 0.7}, NOTES[0])
    if setting != "off":
        save_setting(home.home, "auto_approve", setting)
    report = cli("sleep", "--json").json
    marked = [op for op in report["drafts"][0]["operations"] if op["decided_by"] == "auto"]
    assert len(marked) == len(home.cores()) == report["sleep"]["counts"].get("auto_approved", 0) == approved
    assert (f"uto approved: {approved}" in cli("status").out) == bool(approved)
    for operation in marked:
        assert cli("undo", operation["id"]).code == 0
    cli("sleep")
    assert home.cores() == []


def test_no_confidence_is_not_confident_and_a_redraft_waits_for_its_reviewer(home):
    home.add(NOTES[0], verbatim=True)
    with Nightcap(auto_approve="confident", auto_confidence=0) as lenient:
        (operation,) = lenient.sleep("none").drafts[0].operations
    home.deny(operation.id, "Say which project.")
    with Nightcap(auto_approve="all") as lenient:
        assert lenient.sleep().drafts[0].attempt > 1
    assert home.cores() == []


def test_the_command_is_told_of_each_draft_and_of_no_note(cli, home, tmp_path):
    told = tmp_path / "told"
    save_setting(home.home, "on_draft", 'echo noise; echo "$@" >>told; env >>told')
    cli("sleep")
    assert not told.exists()
    write(home)
    (draft,) = cli("sleep", "--json").json["drafts"]
    assert {f"NIGHTCAP_DRAFT_IDS={draft['id']}", "NIGHTCAP_PENDING=3"} <= set(told.read_text().splitlines())
    assert "Makefiles" not in told.read_text()
    home.deny(draft["operations"][0]["id"], "Say which project.")
    assert cli("redraft", "--json").json["drafts"][0]["id"] in told.read_text()


def test_the_command_may_sleep_itself_and_is_not_run_again(cli, home, tmp_path):
    inner = "from nightcap.api import Nightcap; n = Nightcap(); n.add('Inner.', verbatim=True); n.sleep('none')"
    save_setting(home.home, "on_draft", f"echo ran >>runs; {shlex.join([sys.executable, '-c', inner])}")
    write(home)
    assert "on_draft" not in cli("sleep").err
    assert ((tmp_path / "runs").read_text(), home.status().pending) == ("ran\n", 4)


@pytest.mark.parametrize(
    ("command", "said"), [("exit 3", "exit code 3"), ("no-such-notifier", "not found"), ("a\0b", "not be started")]
)
def test_a_failing_command_is_reported_until_it_succeeds(cli, home, command, said):
    save_setting(home.home, "on_draft", command)
    write(home)
    slept = cli("sleep")
    assert (slept.code, said in slept.err) == (0, True)
    assert said in cli("status").out
    assert (home.status().pending, home.status().last_sleep.status) == (3, "done")
    save_setting(home.home, "on_draft", "true")
    home.add("Releases are tagged by hand.")
    cli("sleep")
    assert cli("status", "--json").json["notices"] == []


def test_a_command_that_hangs_is_ended_with_its_children(cli, home, monkeypatch, tmp_path):
    monkeypatch.setattr(on_draft, "LIMIT_SECONDS", 2)
    save_setting(home.home, "on_draft", "sleep 600 & echo $! >child; wait")
    write(home)
    assert "stopped after 2 seconds" in cli("sleep").err
    try:
        assert psutil.Process(int((tmp_path / "child").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert home.status().pending == 3
