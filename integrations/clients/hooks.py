"""The clients' end-of-turn hooks: what to install, and what they send."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

from ...base.errors import InvalidInput
from ...base.paths import client_folder

_SECONDS = 10


def _for_powershell(command: list[str]) -> str:
    return "& " + " ".join("'" + part.replace("'", "''") + "'" for part in command)


def hook_for(client: str, command: list[str], *, user_wide: bool, root: Path) -> tuple[Path, dict[str, Any]]:
    """The client's file, and the JSON to merge into it. `command` is the argv that runs Nightcap."""
    argv = [*command, "learn", "--hook"]
    if client in ("claude", "claude-code"):
        # The command is a path on this machine, so it goes in the settings that are not committed.
        file = client_folder("claude") / "settings.json" if user_wide else root / ".claude" / "settings.local.json"
        handler = {"type": "command", "command": shlex.join(argv), "timeout": _SECONDS}
        return file, {"hooks": {"Stop": [{"hooks": [handler]}]}}
    if client in ("copilot", "copilot-cli"):
        folder = client_folder("copilot") if user_wide else root / ".github"
        shells = {"bash": shlex.join(argv), "powershell": _for_powershell(argv)}
        handler = {"type": "command", **shells, "timeoutSec": _SECONDS}
        return folder / "hooks" / "nightcap.json", {"version": 1, "hooks": {"agentStop": [handler]}}
    raise InvalidInput(f"Nightcap has no hook for {client}; it has one for Claude Code and one for Copilot CLI.")


def read_event(event: str) -> tuple[Path, Path]:
    """The transcript and the working folder that a client's end-of-turn event names."""
    try:
        fields = json.loads(event.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The hook's input is not JSON.") from error
    path = (fields.get("transcript_path") or fields.get("transcriptPath")) if isinstance(fields, dict) else None
    if not isinstance(path, str) or not path.isprintable():
        raise InvalidInput("The hook's input names no transcript.")
    folder = Path(fields["cwd"] if isinstance(fields.get("cwd"), str) else ".")
    return (folder / os.path.expanduser(path)).absolute(), folder  # noqa: PTH111  (it lets an unknown ~name be)
