"""Taking approvals back."""

from collections.abc import Sequence

from ..base.errors import InvalidInput, Refused
from ..memory.records import Operation, cores, drafts
from ..memory.review import batches, requeue, undo
from ..memory.store import ids
from ..memory.store.ledger import Ledger
from .workspace import Workspace

LAST = "last"


def _undo_rewording(ledger: Ledger, kind: str, record_id: str) -> Operation:
    if kind == "operation":
        undo.undo_rewording(ledger, drafts.operation(ledger, record_id).core_id or record_id, record_id)
        return drafts.operation(ledger, record_id)
    reworded_by = [wording.operation_id for wording in cores.wordings(ledger, record_id)]
    undo.undo_rewording(ledger, record_id)
    return drafts.operation(ledger, str(reworded_by[-1]))


def _operation(ledger: Ledger, kind: str, record_id: str) -> Operation:
    return undo.latest_on(ledger, record_id) if kind == "core" else drafts.operation(ledger, record_id)


def _take_back(ledger: Ledger, operations: Sequence[Operation], again: bool) -> list[Operation]:
    """Nothing is queued until all is undone, or a later undo would make it stale."""
    undo.undo_all(ledger, [each.id for each in operations if not (again and each.status in requeue.ENDED)])
    return [(requeue.requeue if again else drafts.operation)(ledger, each.id) for each in operations]


def undo_one(workspace: Workspace, record_id: str, rewording_only: bool, again: bool) -> Operation:
    if rewording_only and again:
        raise InvalidInput("Undoing only a rewording leaves its operation approved, so it cannot be queued again.")
    ledger = workspace.ledger
    with ledger.transaction():
        kind, found = ids.resolve(ledger, record_id, "operation", "core")
        if rewording_only:
            operation = _undo_rewording(ledger, kind, found)
        else:
            (operation,) = _take_back(ledger, [_operation(ledger, kind, found)], again)
    workspace.memory_changed()
    return operation


def names_a_batch(workspace: Workspace, name: str) -> bool:
    return name == LAST or ids.resolve(workspace.ledger, name, "operation", "core", "draft")[0] == "draft"


def _batch(ledger: Ledger, name: str) -> list[Operation]:
    if name == LAST:
        return batches.last(ledger)
    kind, found = ids.resolve(ledger, name, "operation", "core", "draft")
    if kind != "draft":
        return batches.around(ledger, _operation(ledger, kind, found).id)
    approved = [operation for operation in drafts.get(ledger, found).operations if operation.status == "approved"]
    if not approved:
        raise Refused(f"Draft {name} has no approved operation.")
    return approved


def undo_batch(workspace: Workspace, name: str, again: bool) -> list[Operation]:
    with workspace.ledger.transaction():
        operations = _take_back(workspace.ledger, _batch(workspace.ledger, name), again)
    workspace.memory_changed()
    return operations


def undo_exactly(workspace: Workspace, operation_ids: Sequence[str], again: bool) -> list[Operation]:
    """For a reader who was shown these, whatever has been approved since."""
    with workspace.ledger.transaction():
        named = [drafts.operation(workspace.ledger, each) for each in dict.fromkeys(operation_ids)]
        operations = _take_back(workspace.ledger, named, again)
    workspace.memory_changed()
    return operations
