"""The ids that a home has forgotten, kept beside the ledger so that they stay forgotten if it is lost."""

import os
from contextlib import suppress
from pathlib import Path

from ...base.times import now
from ..records import Tombstone
from ..store.opening import FORGOTTEN_IDS

_REASON = "Forgotten before the ledger was replaced."


def start(home: Path) -> None:
    """A home that cannot be written to gets its list once it can."""
    with suppress(OSError):
        (home / FORGOTTEN_IDS).touch(mode=0o600, exist_ok=False)


def read(home: Path) -> list[Tombstone]:
    """A line that a crash cut short lacks its full stop, and is passed over."""
    file = home / FORGOTTEN_IDS
    text = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
    stones = []
    for line in text.splitlines():
        match line.split():
            case [kind, record_id, "."]:
                stones.append(Tombstone(id=record_id, kind=kind, reason=_REASON, purged_at=now()))
    return stones


def add(home: Path, stones: list[Tombstone]) -> None:
    known = {stone.id for stone in read(home)}
    lines = [f"{stone.kind} {stone.id} .\n" for stone in stones if stone.id not in known]
    if not lines:
        return
    start(home)
    with (home / FORGOTTEN_IDS).open("ab") as file:
        file.write("".join(["\n", *lines]).encode())
        file.flush()
        os.fsync(file.fileno())
