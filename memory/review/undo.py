"""Reversing an approved operation, or only its rewording."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.errors import Refused
from ..records import STATED, Core, Operation, cores, drafts
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import effects, endings, verdicts

_OUTDATING = ("supersede", "merge", "retire")


@dataclass(frozen=True, kw_only=True)
class Consequences:
    """What undoing would do, in the words concerned."""

    removed: tuple[str, ...]
    restored: tuple[str, ...]
    detached: tuple[str, ...]
    """Notes that would no longer be evidence for a core that stays."""


def _refuse_if_built_on(ledger: Ledger, operation: Operation, core_ids: list[str], *, evidence_too: bool) -> None:
    later = ledger.column(
        "SELECT id FROM operations WHERE status = 'approved' "
        "AND applied > (SELECT applied FROM operations WHERE id = ?) "
        f"AND (core_id {AMONG} OR id IN (SELECT operation_id FROM targets WHERE core_id {AMONG}) "
        f"OR json_extract(extra, '$.successor') {AMONG}) "
        "AND (? OR kind != 'attach' OR id IN (SELECT operation_id FROM wordings)) ORDER BY applied DESC",
        operation.id,
        core_ids,
        core_ids,
        core_ids if evidence_too else [],
        evidence_too,
    )
    if later:
        raise Refused(
            f"Later operations depend on {ids.short(operation.id)}; undo {', '.join(map(ids.short, later))} first."
        )


def _restore_wording(ledger: Ledger, operation: Operation) -> bool:
    mine = "FROM wordings WHERE core_id = ? AND operation_id = ?"
    earlier = ledger.value(f"SELECT content {mine}", operation.core_id, operation.id)
    if earlier is None:
        return False
    core = cores.get(ledger, str(operation.core_id))
    _refuse_if_built_on(ledger, operation, [core.id], evidence_too=False)
    ledger.run(f"DELETE {mine}", core.id, operation.id)
    ledger.update("cores", core.id, content=earlier, version=core.version + 1)
    effects.make_stale(ledger, core.id, "reworded")
    return True


def _keep_shared_evidence(ledger: Ledger, core_id: str, undone_id: str) -> None:
    """An entry is a core's evidence only once, though several approved operations may have cited it."""
    ledger.run(
        "INSERT OR IGNORE INTO evidence (core_id, entry_id, quote, operation_id) "
        "SELECT core_id, entry_id, quote, operation_id FROM operations "
        "JOIN sources ON operation_id = id WHERE core_id = ? AND id != ? AND status = 'approved' AND value = ? "
        "AND kind != 'retire' AND core_id IN (SELECT id FROM cores) ORDER BY applied",
        core_id,
        undone_id,
        STATED,
    )


def _ran_out(core: Core) -> bool:
    return bool(core.ends_at and core.superseded_at and core.ends_at <= core.superseded_at)


def undo(ledger: Ledger, operation_id: str) -> Operation:
    with ledger.transaction():
        operation = drafts.operation(ledger, operation_id)
        if operation.status != "approved":
            raise Refused(f"Operation {ids.short(operation_id)} is {operation.status}, so there is nothing to undo.")
        created = ledger.column("SELECT id FROM cores WHERE operation_id = ?", operation_id)
        touched = cores.by_ids(ledger, [str(operation.core_id)])
        if not touched or touched[0].scope != operation.scope:
            raise Refused(f"The core of {ids.short(operation_id)} has since been forgotten or moved.")
        _refuse_if_built_on(ledger, operation, created, evidence_too=True)
        if touched[0].id in created and touched[0].status == "superseded" and not _ran_out(touched[0]):
            # Only a purged operation leaves no trace, and undoing this one would revive an older value still.
            raise Refused(f"The core of {ids.short(operation_id)} was superseded by one that has been purged.")
        _restore_wording(ledger, operation)
        supported = ledger.column("SELECT core_id FROM evidence WHERE operation_id = ?", operation_id)
        ledger.run("DELETE FROM evidence WHERE operation_id = ?", operation_id)
        if operation.core_id in created:
            # Its doubts come back with it, if it is queued again.
            drafts.hand_over_conflicts(ledger, str(operation.core_id), operation_id)
        for core_id in created:
            effects.make_stale(ledger, core_id, "undone")
            ledger.run("DELETE FROM cores WHERE id = ?", core_id)
            ledger.run("UPDATE cores SET superseded_by = NULL WHERE superseded_by = ?", core_id)
        if operation.kind in _OUTDATING:
            for core_id in operation.target_ids:
                ledger.update("cores", core_id, status="current", superseded_by=None, superseded_at=None)
        for core_id in set(supported):
            _keep_shared_evidence(ledger, core_id, operation_id)
            effects.retime(ledger, core_id)
        undone = verdicts.close(ledger, operation, "undone", "Its operation was undone.")
        effects.reckon_end(ledger, str(operation.core_id))
        endings.end_due(ledger)
        return undone


def undo_all(ledger: Ledger, operation_ids: Sequence[str]) -> None:
    """All of them or none, the latest first."""
    with ledger.transaction():
        for each in ledger.column(f"SELECT id FROM operations WHERE id {AMONG} ORDER BY applied DESC", operation_ids):
            undo(ledger, each)


def consequences(ledger: Ledger, operations: Sequence[Operation]) -> Consequences:
    undone = [operation.id for operation in operations]
    made = cores.select(ledger, f"operation_id {AMONG} AND flagged IS NULL", undone)
    made_ids = {core.id for core in made}
    removed = [core.content for core in made if core.status == "current"]
    restored, detached = [], []
    for operation in operations:
        if operation.kind in _OUTDATING:
            restored += [core.content for core in cores.by_ids(ledger, set(operation.target_ids) - made_ids)]
        if operation.core_id in made_ids or operation.kind == "retire":
            continue
        earlier = ledger.value("SELECT content FROM wordings WHERE operation_id = ?", operation.id)
        if earlier:
            removed.append(operation.restated or operation.content)
            restored.append(earlier)
        detached += [source.quote for source in operation.sources]
    return Consequences(removed=tuple(removed), restored=tuple(restored), detached=tuple(detached))


def undo_rewording(ledger: Ledger, core_id: str, operation_id: str | None = None) -> Core:
    """Put back the core's words from before its latest rewording. The evidence that came with it stays."""
    with ledger.transaction():
        reworded_by = [wording.operation_id for wording in cores.wordings(ledger, core_id)]
        if not reworded_by or operation_id not in (None, *reworded_by):
            raise Refused(f"{ids.short(operation_id or core_id)} has no rewording to undo.")
        cores.current(ledger, core_id)
        operation = drafts.operation(ledger, str(operation_id or reworded_by[-1]))
        if operation.kind == "reword":
            undo(ledger, operation.id)
        else:
            _restore_wording(ledger, operation)
        return cores.get(ledger, core_id)


def latest_on(ledger: Ledger, core_id: str) -> Operation:
    """The last approved operation that made or changed a core."""
    latest = ledger.value(
        "SELECT id FROM operations WHERE status = 'approved' AND (core_id = ?1 "
        "OR id IN (SELECT operation_id FROM targets WHERE core_id = ?1)) ORDER BY applied DESC",
        core_id,
    )
    if latest is None:
        raise Refused(f"No operation on core {ids.short(core_id)} is left to undo.")
    return drafts.operation(ledger, latest)
