"""When each client last wrote and recalled. It is the time of an empty file, so that no hook waits for the ledger."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

Act = Literal["wrote", "recalled"]

OTHER = "other"
# A word of the name that each gives an MCP server, in the order in which to try them.
_CALLED = {
    "cursor": "cursor",
    "visual studio code": "vscode",
    "vscode": "vscode",
    "visual": "visual-studio",
    "claude-code": "claude-code",
    "copilot": "copilot-cli",
    "codex": "codex",
    "gemini": "gemini",
}


def client_called(name: str) -> str:
    return next((client for word, client in _CALLED.items() if word in name.casefold()), OTHER)


def note(home: Path, client: str, act: Act) -> None:
    with suppress(OSError):  # A home that cannot be written to still recalls.
        (home / "clients").mkdir(mode=0o700, exist_ok=True)
        (home / "clients" / f"{client}.{act}").touch(mode=0o600)


def last(home: Path, client: str, act: Act) -> datetime | None:
    with suppress(OSError):
        return datetime.fromtimestamp((home / "clients" / f"{client}.{act}").stat().st_mtime).astimezone()
    return None
