"""The hooks that `connect` installs: memory at the start and with each prompt, and learning after each turn."""

import os
import shlex
from pathlib import Path
from typing import Any

from ...base.errors import InvalidInput
from ...base.paths import client_folder

Hooks = dict[str, Any]

_SECONDS = 10
# Each client's names for the start of a session, a prompt, and the end of a turn.
_EVENTS = {
    "claude-code": ("SessionStart", "UserPromptSubmit", "Stop"),
    "copilot-cli": ("sessionStart", "userPromptSubmitted", "agentStop"),
    "codex": ("SessionStart", "UserPromptSubmit", "Stop"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterAgent"),
}


def _for_powershell(argv: list[str]) -> str:
    return "& " + " ".join("'" + part.replace("'", "''") + "'" for part in argv)


def _claude(argv: list[str]) -> Hooks:
    """Words that need no quotes suit any shell, and the other clients that read this file. `args` needs no shell."""
    is_plain = shlex.join(argv) == " ".join(argv)
    command = {"command": " ".join(argv)} if is_plain else {"command": argv[0], "args": argv[1:]}
    return {"hooks": [{"type": "command", **command, "timeout": _SECONDS}]}


def _copilot(argv: list[str]) -> Hooks:
    return {"type": "command", "bash": shlex.join(argv), "powershell": _for_powershell(argv), "timeoutSec": _SECONDS}


def _codex(argv: list[str]) -> Hooks:
    windows = {"commandWindows": f'powershell -NoProfile -Command "{_for_powershell(argv)}"'} if os.name == "nt" else {}
    return {"hooks": [{"type": "command", "command": shlex.join(argv), **windows, "timeout": _SECONDS}]}


def _gemini(argv: list[str]) -> Hooks:
    command = _for_powershell(argv) if os.name == "nt" else shlex.join(argv)
    return {"hooks": [{"type": "command", "command": command, "timeout": _SECONDS * 1000}]}


_HANDLERS = {"claude-code": _claude, "copilot-cli": _copilot, "codex": _codex, "gemini": _gemini}


def file_of(client: str, root: Path | None) -> Path | None:
    """Where a client reads hooks: for the project at `root`, or for every project."""
    return {
        # The command is a path on this machine, so it goes in the settings that are not committed.
        "claude-code": root / ".claude" / "settings.local.json" if root else client_folder("claude") / "settings.json",
        "copilot-cli": client_folder("copilot") / "hooks" / "nightcap.json",
        "codex": client_folder("codex") / "hooks.json",
        "gemini": (root / ".gemini" if root else client_folder("gemini")) / "settings.json",
    }.get(client)


def hooks_for(client: str, command: list[str], root: Path | None) -> tuple[Path, Hooks]:
    """The client's file, and the JSON to merge into it. `command` is the argv that runs Nightcap."""
    file = file_of(client, root)
    if file is None:
        raise InvalidInput(f"Nightcap has no hook for {client}; it has them for {', '.join(_EVENTS)}.")
    start, prompt, end = _EVENTS[client]
    recall = _HANDLERS[client]([*command, "context", "--hook", client])
    learn = _HANDLERS[client]([*command, "learn", "--hook"])
    version = {"version": 1} if client == "copilot-cli" else {}
    return file, version | {"hooks": {start: [recall], prompt: [recall], end: [learn]}}
