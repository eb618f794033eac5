"""Which scope is exported where, and what is known of each file there."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from ..store import ids
from ..store.ledger import Ledger
from .formats import SUFFIXES, LinkTarget
from .marks import Mark


@dataclass(frozen=True, kw_only=True)
class Link:
    """One scope, exported to one folder or file."""

    id: str
    target: LinkTarget
    scope: str
    path: Path
    active: bool
    """Whether it is refreshed when memory changes."""

    @property
    def is_folder(self) -> bool:
        return self.target in SUFFIXES


@dataclass(frozen=True)
class Edit:
    """A change made by hand: the operation that it became, or why it could not become one."""

    operation_id: str | None = None
    obstacle: str | None = None
    target_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a rule stood in an adopted file."""

    above: str
    """The core or heading above it."""
    skip: int
    between: str
    """The digest of the `skip` characters after that."""
    gap: str
    """Its own blank lines."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How one wording of a core, known by its size, was laid out in an adopted file."""

    core_id: str
    version: int
    size: int
    marker: str
    gaps: dict[str, str]
    """The space after each numbered word, where that differs from the core's own."""
    place: Place | None = None


@dataclass(frozen=True, kw_only=True)
class Seen:
    """Where a checkout's head stood."""

    root: str
    branch: str | None
    head: str
    switches: int
    """How often the reflog says that it was moved to other files."""
    base: str | None = None
    """The commit up to which the default branch's changes have been dealt with."""


@dataclass
class FileRecord:
    origin: Literal["made", "added", "before"]
    marks: list[Mark] = field(default_factory=list)
    edits: dict[str, Edit] = field(default_factory=dict)
    layouts: list[Layout] = field(default_factory=list)


def _root(ledger: Ledger, target: str, scope: str) -> Path:
    """What a relative path starts from."""
    root = ledger.value("SELECT root FROM projects WHERE 'project:' || id = ?", scope)
    return Path(root) if root and target != "memory" else Path(ledger.home or "").resolve()


def select(ledger: Ledger, where: str = "1", *values: object) -> list[Link]:
    return [
        Link(id=link_id, target=target, scope=scope, path=_root(ledger, target, scope) / path, active=bool(active))
        for link_id, target, scope, path, active in ledger.all(
            f"SELECT id, target, scope, path, active FROM links WHERE {where} "
            # An export leaves out what the adopted files hold, so they are refreshed first.
            "ORDER BY target != 'adopted', rowid",
            *values,
        )
    ]


def budgeted_scopes(ledger: Ledger) -> list[str]:
    """Those whose budgeted file is kept up to date on disk."""
    return list(dict.fromkeys(link.scope for link in select(ledger, "target = 'memory' AND active")))


def add(
    ledger: Ledger, target: LinkTarget, scope: str, path: Path, *, active: bool, before: Sequence[str] = ()
) -> Link:
    root = _root(ledger, target, scope)
    stored = path.relative_to(root) if path.is_relative_to(root) else path
    link_id = ids.new_id()
    ledger.insert("links", id=link_id, target=target, scope=scope, path=stored.as_posix(), active=active)
    for name in before:
        save_record(ledger, link_id, name, FileRecord("before"))
    return Link(id=link_id, target=target, scope=scope, path=path, active=active)


def records(ledger: Ledger, link_id: str) -> dict[str, FileRecord]:
    return {
        name: FileRecord(
            origin,
            [Mark(**mark) for mark in json.loads(marks)],
            {key: Edit(**edit) for key, edit in json.loads(edits).items()},
            [Layout(**layout | {"place": Place(**layout["place"])}) for layout in json.loads(layouts)],
        )
        for name, origin, marks, edits, layouts in ledger.all(
            "SELECT name, origin, marks, edits, layouts FROM linked_files WHERE link_id = ?", link_id
        )
    }


def seen(ledger: Ledger, link_id: str) -> Seen | None:
    stored = ledger.value("SELECT seen FROM links WHERE id = ?", link_id)
    return Seen(**json.loads(stored)) if stored else None


def set_seen(ledger: Ledger, link_id: str, position: Seen) -> None:
    # As ASCII, since the name of a folder or a branch need not be valid Unicode.
    ledger.update("links", link_id, seen=json.dumps(asdict(position)))


def save_record(ledger: Ledger, link_id: str, name: str, record: FileRecord | None) -> None:
    if record is None:
        ledger.run("DELETE FROM linked_files WHERE link_id = ? AND name = ?", link_id, name)
    else:
        ledger.insert("linked_files", "REPLACE", link_id=link_id, name=name, **asdict(record))


def exist(ledger: Ledger) -> bool:
    return bool(ledger.value("SELECT 1 FROM links LIMIT 1"))


def set_warned(ledger: Ledger, link_id: str, warning: str | None) -> bool:
    """Gives whether this differs from the warning that was given last."""
    return bool(ledger.run("UPDATE links SET warned = ?1 WHERE id = ?2 AND warned IS NOT ?1", warning, link_id))


def deactivate(ledger: Ledger, link_id: str) -> None:
    ledger.update("links", link_id, active=False)
