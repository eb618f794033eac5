"""A conversation, whichever client logged it, and what came of reading it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ...memory.records import Entry
from ...memory.records.skills import Skill

Role = Literal["user", "assistant", "call", "output", "context"]
"""A `call` is a tool's use and `output` its result; `context` is whatever else the client put in the prompt."""

SPEAKERS: tuple[Role, ...] = ("user", "assistant")
SOURCE = "archivist"
"""The `source` of the entries that it writes."""


@dataclass(frozen=True)
class Turn:
    role: Role
    text: str
    """Of a call, its shell command, if it has one."""
    at: datetime | None = None
    tool: str = ""
    call_id: str | None = None
    failed: bool = False


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    folder: str | None = None
    """Where the client was working, if the log says."""
    damaged_lines: list[int] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class LearnReport:
    entries: tuple[Entry, ...] = ()
    skills: tuple[Skill, ...] = ()
    turns: int = 0
    """Read for the first time."""
    known_turns: int = 0
    refused: tuple[str, ...] = ()
    """Why the scanner turned each sentence or procedure away, without its words."""
    finished: bool = True
