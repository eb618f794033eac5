import json

import pytest


@pytest.fixture(autouse=True)
def repository(isolated, tmp_path, monkeypatch):
    """The working folder is a checkout called shop, and the user's own folder is a scratch one."""
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    for name in ("CLAUDE_CONFIG_DIR", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "shop"


@pytest.fixture
def chat():
    """OpenAI-style messages. Strings alternate between user and assistant; (tool, arguments, output) is a call."""

    def written(*turns):
        messages, spoken = [], 0
        for turn in turns:
            if isinstance(turn, str):
                messages.append({"role": ("user", "assistant")[spoken % 2], "content": turn})
                spoken += 1
            else:
                call = {"id": f"c{len(messages)}", "function": {"name": turn[0], "arguments": json.dumps(turn[1])}}
                messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": turn[2]})
        return json.dumps(messages)

    return written


@pytest.fixture
def stored(tmp_path):
    """Every byte in the home."""
    return lambda: b"".join(file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file())
