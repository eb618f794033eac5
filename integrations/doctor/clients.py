"""Which assistants are connected, and whether they use it."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ..clients import activity, connecting
from ..clients.catalogue import CLIENTS
from .finding import Finding


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if moment else "never"


def _client(home: Path, client: str) -> Iterator[Finding]:
    wrote, recalled = activity.last(home, client, "wrote"), activity.last(home, client, "recalled")
    use = f"Last wrote: {_when(wrote)}. Last recalled: {_when(recalled)}."
    found = connecting.connection(client) if client in CLIENTS else None
    if found and found.lost_command:
        detail = f"{client}: {found.file} starts {found.lost_command}, which is not there. {use}"
        yield Finding("clients", "warning", detail, f"Run `nightcap connect {client} --write` again.")
    elif found:
        hooks = "with" if found.has_hooks else "without"
        yield Finding("clients", "ok", f"{client}: connected in {found.file}, {hooks} hooks. {use}")
    elif wrote or recalled:
        yield Finding("clients", "ok", f"{client}: not connected in this folder's files or the user's. {use}")


def connected(home: Path) -> list[Finding]:
    found = [finding for client in (*CLIENTS, activity.OTHER) for finding in _client(home, client)]
    return found or [Finding("clients", "ok", "None is connected here; `nightcap connect` adds one.")]
