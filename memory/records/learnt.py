"""What the archivist must not learn twice.

What it has read is kept as digests alone. They outlast a purge, so a purged fact is not learnt again.
"""

import hashlib
import json
from collections.abc import Sequence

from ..store.ledger import AMONG, Ledger
from . import Entry, cores, entries

_SCANNED = "skills_scanned_to"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def has(ledger: Ledger, digested: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM learnt WHERE digest = ?", digested))


def mark(ledger: Ledger, digested: str) -> bool:
    """Whether it was new."""
    return bool(ledger.run("INSERT OR IGNORE INTO learnt VALUES (?)", digested))


def held_and_outdated(ledger: Ledger, scopes: Sequence[str]) -> tuple[list[str], list[str]]:
    """Memory's words, to compare and never to show: flagged records are among them, or an echo would revive one."""
    known = cores.select(ledger, f"scope {AMONG}", list(scopes))
    waiting = ledger.column(
        f"SELECT content FROM entries WHERE status = 'short' AND scope {AMONG} ORDER BY observed_at, arrival",
        list(scopes),
    )
    current = [core.content for core in known if core.status == "current"]
    return current + waiting, [core.content for core in known if core.status != "current"]


def _scanned_to(ledger: Ledger) -> int:
    return int(ledger.meta(_SCANNED) or 0)


def to_scan(ledger: Ledger, *, not_from: str) -> list[Entry]:
    """Where to look for skills: short-term entries, and those that `remember` filed since the last look."""
    fresh = "flagged IS NULL AND (status = 'short' OR status = 'filed' AND arrival > ?) AND source != ?"
    return entries.select(ledger, fresh, _scanned_to(ledger), not_from)


def mark_scanned(ledger: Ledger, scanned: Sequence[Entry]) -> None:
    if scanned:
        ledger.set_meta(_SCANNED, str(max(_scanned_to(ledger), *(entry.arrival for entry in scanned))))
