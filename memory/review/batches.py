"""Approvals that were given together."""

from ...base.errors import Refused
from ..records import Operation, drafts
from ..records.forgotten import SHOWN
from ..store.ledger import Ledger

# What a sleep applied by itself is nobody's last act.
_ASKED_FOR = f"status = 'approved' AND decided_by NOT IN ('auto', 'intent') AND {SHOWN}"


def join(ledger: Ledger, operation_id: str, batch: str) -> None:
    ledger.update("operations", operation_id, batch=batch)


def join_latest(ledger: Ledger, batch: str) -> None:
    """For an explicit act, inside its transaction."""
    ledger.run("UPDATE operations SET batch = ? WHERE applied = (SELECT max(applied) FROM operations)", batch)


def around(ledger: Ledger, operation_id: str) -> list[Operation]:
    """This operation, and those of its batch that are still approved."""
    same_batch = "batch = (SELECT batch FROM operations WHERE id = ?1)"
    return drafts.operations(ledger, f"operations.id = ?1 OR (status = 'approved' AND {same_batch})", operation_id)


def latest_id(ledger: Ledger, *, drafted_only: bool) -> str | None:
    """The last approval that stands. Unless `drafted_only`, an explicit act counts as one."""
    query = f"SELECT id FROM operations WHERE {_ASKED_FOR} AND (NOT ? OR draft_id NOT NULL) ORDER BY applied DESC"
    found: str | None = ledger.value(f"{query} LIMIT 1", drafted_only)
    return found


def last(ledger: Ledger, *, drafted_only: bool = False) -> list[Operation]:
    operation_id = latest_id(ledger, drafted_only=drafted_only)
    if operation_id is None:
        raise Refused("There is no approval to undo.")
    return around(ledger, operation_id)
