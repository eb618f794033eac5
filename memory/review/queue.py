"""The review queue: narrowing it, ordering it, and what in it is safe to approve unread."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ..records import Core, Kind, Operation, cores, drafts
from ..records.entries import OPEN
from ..records.forgotten import SHOWN
from ..records.listings import Listing
from ..store.ledger import AMONG, Ledger

SURE = 0.8

_IS_SURE = f"coalesce(confidence, 0) >= {SURE}"
_WARNED = """(warnings != '[]' OR EXISTS (SELECT 1 FROM conflicts
    WHERE resolved_at IS NULL AND (first_id = operations.id OR second_id = operations.id)))"""
# The worst mistakes are confident ones, so no confidence makes it safe to take words out of memory.
_ONLY_ADDS = """kind IN ('new_core', 'verbatim', 'attach') AND restated IS NULL AND dropped = '[]'
    AND NOT EXISTS (SELECT 1 FROM sources WHERE operation_id = operations.id AND value > 0)"""
# Its confidence says nothing of an edit, which stays on an operation that is undone and queued again.
_AS_FIRST_DRAFTED = "before_edit = '{}' AND (SELECT attempt FROM drafts WHERE drafts.id = draft_id) = 1"
_SAFE = f"{_IS_SURE} AND NOT {_WARNED} AND {_ONLY_ADDS} AND {_AS_FIRST_DRAFTED}"

_CONFIDENCES = {None: "1", "sure": _IS_SURE, "unsure": f"NOT {_IS_SURE}"}
_WARNINGS = {None: "1", "warned": _WARNED, "unwarned": f"NOT {_WARNED}", "safe": _SAFE}
_ORDERS = {
    None: "rowid",
    "least_sure": "confidence, rowid",
    "most_sure": "confidence DESC, rowid",
    "warnings": f"{_WARNED} DESC, json_array_length(warnings) DESC, rowid",
    "kind": "kind, rowid",
    "scope": "(SELECT name FROM projects WHERE 'project:' || projects.id = scope), scope, rowid",
}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which pending operations, and in what order. None is any, and oldest first."""

    scope: str | None = None
    kind: Kind | None = None
    confidence: Literal["sure", "unsure"] | None = None
    warnings: Literal["warned", "unwarned", "safe"] | None = None
    order: Literal["least_sure", "most_sure", "warnings", "kind", "scope"] | None = None


def listing(wanted: Selection, *, safe_only: bool = False) -> Listing:
    conditions = [
        f"{OPEN} AND status = 'pending' AND {SHOWN}",
        "scope = coalesce(?, scope) AND kind = coalesce(?, kind)",
        _CONFIDENCES[wanted.confidence],
        _WARNINGS[wanted.warnings],
        _SAFE if safe_only else "1",
    ]
    return Listing(f"operations WHERE {' AND '.join(conditions)}", (wanted.scope, wanted.kind), _ORDERS[wanted.order])


def is_safe(ledger: Ledger, operation_id: str) -> bool:
    return bool(ledger.value(f"SELECT 1 FROM operations WHERE id = ? AND status = 'pending' AND {_SAFE}", operation_id))


def rivals(ledger: Ledger, operation_id: str) -> list[Core | Operation]:
    """The current cores and the open operations that this one may contradict."""
    others = ledger.column(
        "SELECT iif(first_id = ?1, second_id, first_id) FROM conflicts "
        "WHERE resolved_at IS NULL AND (first_id = ?1 OR second_id = ?1)",
        operation_id,
    )
    if not others:
        return []
    current = cores.select(ledger, f"id {AMONG} AND {cores.CURRENT}", others)
    return [*current, *drafts.operations(ledger, f"operations.id {AMONG} AND {OPEN}", others)]


def withdrawn_since(ledger: Ledger, moment: datetime, limit: int = -1) -> list[Operation]:
    """An edit by hand has no sources, and whoever changed the file again knows that it is gone."""
    found = ledger.column(
        f"SELECT id FROM operations WHERE status = 'withdrawn' AND decided_at >= ? AND {SHOWN} "
        "AND EXISTS (SELECT 1 FROM sources WHERE operation_id = operations.id) ORDER BY decided_at DESC LIMIT ?",
        moment,
        limit,
    )
    return drafts.operations(ledger, f"operations.id {AMONG}", found)
