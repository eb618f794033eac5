"""Putting an operation that has ended back in the queue."""

from ...base.errors import NotFound, Refused
from ..records import Operation, drafts
from ..store import ids
from ..store.ledger import AMONG, Ledger

ENDED = ("undone", "rejected", "withdrawn")
_TARGET_CHANGED = "Its target has changed since this was drafted; compare the two again."
_UNDECIDED = ("decided_at", "decided_by", "applied", "batch", "core_id", "critique", "note")


def _target_changed(ledger: Ledger, operation: Operation) -> bool:
    return bool(
        ledger.value(
            f"SELECT 1 FROM operations WHERE status = 'approved' AND core_id {AMONG} AND decided_at > ?",
            operation.target_ids,
            operation.decided_at,
        )
    )


def requeue(ledger: Ledger, operation_id: str) -> Operation:
    with ledger.transaction():
        operation = drafts.operation(ledger, operation_id)
        name = ids.short(operation_id)
        if operation.draft_id is None:
            raise Refused(f"Operation {name} was never in the queue: it was done at once, on request.")
        if operation.status not in ENDED:
            raise Refused(f"Operation {name} is {operation.status}, so it cannot go back to the queue.")
        try:
            drafts.validate(ledger, operation)
        except (Refused, NotFound) as error:
            raise Refused(f"Operation {name} cannot go back to the queue. {error}") from error
        warnings = operation.warnings
        if _target_changed(ledger, operation) and _TARGET_CHANGED not in warnings:
            warnings += (_TARGET_CHANGED,)
        ledger.update("operations", operation_id, status="pending", warnings=warnings, **dict.fromkeys(_UNDECIDED))
        cited = [source.entry_id for source in operation.sources]
        ledger.run(f"UPDATE entries SET outcome = 'drafted', reason = NULL WHERE id {AMONG}", cited)
        return drafts.operation(ledger, operation_id)
