"""The literals of a core that were found in its repository, and the doubts that have arisen since."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..records import Core
from ..store.ledger import AMONG, Ledger
from ..store.rows import load

WRITTEN_AT = "written_at"
"""A key of an operation's `extra`: the commit that was checked out when its core was adopted."""

CitationKind = Literal["path", "module", "glob", "symbol", "script", "target", "constant"]


@dataclass(frozen=True, kw_only=True)
class Citation:
    literal: str
    kind: CitationKind
    path: str
    line: int | None = None
    commit_id: str
    """Of the default branch, when it was last found there."""
    value: str | None = None
    """A constant's, if the core states it."""
    doubt: str | None = None
    """A sentence on what has become of it, or None while it holds."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def of_cores(ledger: Ledger, core_ids: Iterable[str]) -> dict[str, list[Citation]]:
    """A core with none is left out, as is one that is flagged."""
    rows = ledger.all(
        "SELECT citations.* FROM citations JOIN cores ON cores.id = core_id "
        f"WHERE core_id {AMONG} AND flagged IS NULL ORDER BY literal",
        list(core_ids),
    )
    found = defaultdict(list)
    for row in rows:
        found[row["core_id"]].append(load(Citation, row))
    return dict(found)


def of_core(ledger: Ledger, core_id: str) -> list[Citation]:
    return of_cores(ledger, [core_id]).get(core_id, [])


def doubts(ledger: Ledger, core_ids: Iterable[str]) -> dict[str, str]:
    """Why each of these cores is doubtful. One that is not, or is no longer current, is left out."""
    rows = ledger.all(
        "SELECT core_id, doubt FROM citations JOIN cores ON cores.id = core_id WHERE doubt IS NOT NULL "
        f"AND core_id {AMONG} AND status = 'current' AND flagged IS NULL ORDER BY literal",
        list(core_ids),
    )
    found = defaultdict(list)
    for core_id, doubt in rows:
        found[core_id].append(doubt)
    return {core_id: " ".join(sentences) for core_id, sentences in found.items()}


def doubtful(ledger: Ledger) -> list[str]:
    """The ids of the doubtful cores of every scope."""
    return list(doubts(ledger, ledger.column("SELECT core_id FROM citations WHERE doubt IS NOT NULL")))


def checked(ledger: Ledger, core_ids: Iterable[str]) -> dict[str, tuple[int, str]]:
    """The version of each core that was last checked, and against which commit."""
    rows = ledger.all(f"SELECT core_id, version, commit_id FROM verified WHERE core_id {AMONG}", list(core_ids))
    return {core_id: (version, commit_id) for core_id, version, commit_id in rows}


def save(ledger: Ledger, core: Core, found: Iterable[Citation], commit_id: str) -> None:
    ledger.run("DELETE FROM citations WHERE core_id = ?", core.id)
    for citation in found:
        ledger.insert("citations", "REPLACE", core_id=core.id, **vars(citation))
    ledger.insert("verified", "REPLACE", core_id=core.id, version=core.version, commit_id=commit_id)


def dismiss(ledger: Ledger, core_id: str) -> bool:
    """The core stands as it is. Gives whether it was doubtful."""
    return bool(ledger.run("DELETE FROM citations WHERE core_id = ? AND doubt IS NOT NULL", core_id))
