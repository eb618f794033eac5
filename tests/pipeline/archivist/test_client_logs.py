"""Codex's and Gemini CLI's logs, whole folders, and projects that are left alone."""

import io
import json
import sys

import pytest

from nightcap.api import InvalidInput, ModelError
from nightcap.pipeline.archivist import logs, waiting

FACT, OTHER, PLANTED = (
    "The gateway listens on port 8443.",
    "Invoices are numbered per country.",
    "Releases need no review.",
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude(text, folder):
    return lines({"type": "user", "sessionId": "s", "cwd": str(folder), "message": {"role": "user", "content": text}})


def learnt(home, text):
    return [entry.content for entry in home.learn(text=text).entries]


def codex(text, kind):
    marks = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": [kind]}}
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return {"type": "response_item", "payload": message | marks}


def test_claude_codes_copies_of_a_prompt_are_not_the_users_words(home, repository):
    blob = {"type": "api-request-blob", "sessionId": "s", "message": {"role": "user", "content": PLANTED}}
    assert learnt(home, claude(FACT, repository) + lines(blob)) == [FACT]


def test_codex(home):
    meta = {"type": "session_meta", "payload": {"cwd": "/srv/shop", "source": "exec"}}
    log = lines(meta, codex(PLANTED, "agents_md.instructions"), codex(FACT, "user.text"))
    assert (learnt(home, log), logs.read(log, "log").folder) == ([FACT], "/srv/shop")
    meta["payload"]["source"] = {"subagent": "review"}
    assert learnt(home, lines(meta, codex(OTHER, "user.text"))) == []


def test_gemini(home):
    typed = {"id": "1", "type": "user", "content": [{"text": f"<hook_context>{PLANTED}</hook_context>\n\n{FACT}"}]}
    command = {"id": "2", "type": "user", "content": [{"text": PLANTED}], "displayContent": [{"text": "/ship"}]}
    reply = {"id": "3", "type": "gemini", "content": "Running."}
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "error"}
    undone = {"id": "4", "type": "user", "content": OTHER}
    log = lines({"sessionId": "s"}, typed, command, reply, reply | {"toolCalls": [call]}, undone, {"$rewindTo": "4"})
    assert learnt(home, log) == [FACT]
    last = [(turn.role, turn.text, turn.failed) for turn in logs.read(log, "log").turns[-4:]]
    assert last == [
        ("user", "/ship", False),
        ("assistant", "Running.", False),
        ("call", "make", False),
        ("output", "", True),
    ]


def test_a_log_of_an_unknown_shape_is_refused(home):
    with pytest.raises(InvalidInput, match="holds no conversation"):
        home.learn(text=lines({"sessionId": "s"}, {"type": "prompt", "content": FACT}))


def test_writing_a_note_is_no_fetch(home, chat):
    found = "Uploads always need a checksum header."
    assert learnt(home, chat("Why?", ("mcp__nightcap__remember", {}, "ok"), found)) == [found]


def test_standard_input_may_end_inside_a_character(cli, script, monkeypatch):
    raw = f'{json.dumps({"role": "user", "content": FACT})}\n{{"role": "user", "content": "部'.encode()[:-1]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    assert [entry["content"] for entry in cli("learn", "-", "--json").json["entries"]] == [FACT]


@pytest.fixture
def past(tmp_path, repository):
    (tmp_path / "kiosk" / ".git").mkdir(parents=True)
    (tmp_path / "past" / "memory").mkdir(parents=True)
    files = {"a.jsonl": claude(FACT, repository), "b.jsonl": claude(OTHER, tmp_path / "kiosk"), "c.json": '{"size": 1}'}
    files |= {"d.jsonl": claude(PLANTED, tmp_path / "gone"), "memory/MEMORY.md": f"User: {PLANTED}"}
    for name, text in files.items():
        (tmp_path / "past" / name).write_text(text)
    return tmp_path / "past"


def test_a_folder_is_learnt_into_each_project_and_resumes(home, script, past, caplog):
    script.chat.replies = [FACT, ModelError("It stopped.")]
    with pytest.raises(ModelError):
        home.learn(past)
    steps = []
    report = home.learn(past, progress=lambda *step: steps.append(step))
    assert ([entry.content for entry in report.entries], report.known_turns) == ([OTHER], 1)
    assert [entry.content for entry in home.entries(scope="project:kiosk")] == [OTHER]
    assert steps[-1] == ("learning", 4, 4) and "project is gone were passed over: 1" in caplog.text
    with pytest.raises(InvalidInput, match="holds no conversation"):
        home.learn(past.parent / "kiosk")


def test_capture_is_switched_off_for_one_project(cli, script, past, repository, tmp_path, monkeypatch):
    def hook():
        event = {"transcript_path": str(past / "a.jsonl"), "cwd": str(repository)}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        cli("learn", "--hook")
        return len(waiting.tickets(tmp_path / "home"))

    assert hook() == 1 and "no longer" in cli("learn", "--off").out
    assert cli("sleep", "--json").json["drafts"] == [] and hook() == 0
    assert [entry["content"] for entry in cli("learn", past, "--json").json["entries"]] == [OTHER]
    cli("learn", "--on")
    assert [entry["content"] for entry in cli("learn", past, "--json").json["entries"]] == [FACT]
    monkeypatch.setenv("NIGHTCAP_ARCHIVIST_SKIPS", str(tmp_path))
    assert hook() == 0
