"""The conversations that a hook has handed in. They are files, so that the hook never waits for the ledger."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ...base.files import write_text
from ...memory.records import learnt

FOLDER = "conversations"


@dataclass(frozen=True)
class Ticket:
    file: Path
    text: str

    def read(self) -> tuple[Path, str | None]:
        """The transcript, and its project's folder. Raises ValueError if the ticket is damaged."""
        match json.loads(self.text):
            case {"transcript": str(transcript), "project": str() | None as project}:
                return Path(transcript), project
        raise ValueError("It names no transcript.")

    def close(self) -> None:
        """A turn that ended while the log was being read has written a new ticket, which stays."""
        if self.file.exists() and _text(self.file) == self.text:
            self.file.unlink(missing_ok=True)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def hand_in(home: Path, transcript: Path, project: str | None) -> None:
    ticket = {"transcript": str(transcript), "project": project, "turn": os.urandom(4).hex()}
    write_text(home / FOLDER / f"{learnt.digest(str(transcript))}.json", json.dumps(ticket))


def tickets(home: Path) -> list[Ticket]:
    """Oldest first. A ticket is deleted once read, so a file with any other name is none."""
    files = sorted((home / FOLDER).glob("[0-9a-f]" * 24 + ".json"), key=lambda file: file.stat().st_mtime)
    return [Ticket(file, _text(file)) for file in files]
