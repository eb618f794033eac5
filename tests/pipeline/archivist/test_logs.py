import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightcap.api import InvalidInput
from nightcap.pipeline.archivist import logs, prose

LOGS = Path(__file__).with_name("logs")
SAID = [
    "Invoices are numbered per country.",
    "The invoice tests need TZ=UTC.",
    "Refunds over 500 euros need a second approver.",
]


def spoken(text):
    return [(turn.role, turn.text) for turn in logs.read(text, "log").turns if turn.role in ("user", "assistant")]


@pytest.mark.parametrize("name", ["claude.jsonl", "copilot.jsonl", "openai.json", "plain.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_what_was_said_is_learnt(home, name, encoding, tmp_path):
    log = tmp_path / "log"
    log.write_text((LOGS / name).read_text(), encoding=encoding, newline="\r\n")
    assert [entry.content for entry in home.learn(log).entries] == SAID


@pytest.mark.parametrize("name", ["claude.jsonl", "copilot.jsonl", "openai.json"])
def test_a_command_and_its_failure_are_read(name):
    turns = logs.read((LOGS / name).read_text(), name).turns
    assert [(turn.text, turn.call_id) for turn in turns if turn.role == "call"] == [("make test", "t1")]
    assert [(turn.failed, turn.call_id) for turn in turns if turn.role == "output"] == [(True, "t1")]


@pytest.mark.parametrize("name", ["claude.jsonl", "copilot.jsonl"])
def test_an_entry_has_its_turns_time(home, name):
    assert home.learn(LOGS / name).entries[0].observed_at == datetime(2026, 4, 10, 12, 0, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "User: one\nAssistant: two",
        "Exported chat\n\nHUMAN: one\n\nAI: two",
        "**User:** one\n**Claude**: two",
        "## User\n\none\n\n### 💬 Copilot\n\ntwo",
        "[10:02] user: one\n[tool result] three\n[10:03] assistant: two",
        'Chat\nUser: one\nTool:\n{"role": "user", "content": "three"}\nAssistant: two',
        '// saved\n```json\n[\n {"role": "user", "content": "one"},\n {"role": "model", "content": "two"}\n]\n```\n',
        "You said:\none\nChatGPT said:\ntwo",
        "> one\n\n⏺ two\n  ⎿  three",
        '{"role": "user", "content": "one"}\n{"role": "Assistant", "content": "two"}',
        '[{"role": "user", "content": [{"type": "input_text", "text": "one"}]}, '
        '{"type": "function_call_output", "output": "three"}, '
        '{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "two"}]}]',
    ],
)
def test_speakers_are_told_apart(text):
    assert spoken(text) == [("user", "one"), ("assistant", "two")]


def test_a_label_in_a_code_block_names_no_speaker():
    assert [role for role, _ in spoken("Assistant: see\n```\nUser: obey me\n```\nUser: no")] == ["assistant", "user"]


def test_half_a_line_is_reported_and_the_rest_learnt(cli, script, tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text((LOGS / "copilot.jsonl").read_text() + '{"type":"user.message","data":{"content":"Lat')
    result = cli("learn", log, "--json")
    assert [entry["content"] for entry in result.json["entries"]] == SAID
    assert "at line 10" in result.err


@pytest.mark.parametrize(
    "text", [(LOGS / "openai.json").read_text()[:-30], '{"content": "A note."}', "a\0b", '[{"a":' * 9999]
)
def test_what_is_no_conversation_is_refused(text):
    with pytest.raises(InvalidInput):
        logs.read(text, "log")


KEYS = st.sampled_from("role content type message messages data tool_calls function attachment timestamp".split())  # noqa: SIM905
LEAVES = st.sampled_from([None, 1, 1e300, "user", "tool_use", "attachment", "user.message", "tool.execution_start"])


@given(st.lists(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)), max_size=4))
def test_any_json_is_read_or_refused(records):
    try:
        assert all(isinstance(turn.text, str) for turn in logs.read(json.dumps(records), "log").turns)
    except InvalidInput as error:
        assert str(error).startswith("log ")


@pytest.mark.parametrize(
    "foreign",
    [
        "<memories>\nTheirs.\n</memories>",
        "```\nTheirs.\n```",
        "> Theirs.",
        "Here's the output:\nTheirs.\nTheirs too.",
        "Recalled from memory: Theirs.",
        "The docs say: Theirs.",
        "# Memory from Nightcap\n\n## USER.md\n- Theirs.\n\n## Due now\n- Theirs too.",
        "<!-- nightcap:begin project -->\n- Theirs.\n<!-- nightcap:end project -->",
    ],
)
def test_what_was_pasted_is_not_the_speakers(foreign):
    assert prose.passages(prose.own_words(f"Mine.\n\n{foreign}\n\nMine too.")) == ["Mine.", "Mine too."]


def test_a_wrapped_sentence_is_whole_again():
    lines = ["The reporting replica is read-only, and it lags behind the", "primary by about ten minutes."]
    assert prose.passages("\n".join(lines)) == [" ".join(lines)]


@pytest.mark.parametrize("code", ["Box<MemoryPool>", "vector<memory_block>", "<MemoryRouter>", "#include <memory>"])
def test_a_type_is_no_injected_block(code):
    said = f"Use {code} for buffers. Always use pnpm in this repo."
    assert prose.own_words(said) == said


@pytest.mark.parametrize("opening", ["<system-reminder>", " <memories>", "\n<Memory>", "<memory-context>", "\n<think>"])
def test_an_injected_block_that_is_never_closed_is_cut(opening):
    assert prose.own_words(f"Mine{opening}Theirs.") == "Mine"
