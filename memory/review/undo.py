"""Reversing an approved operation, or only its rewording."""

from ...base.errors import Refused
from ..records import STATED, Core, Operation, cores, drafts
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import effects, endings, verdicts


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
        for core_id in created:
            effects.make_stale(ledger, core_id, "undone")
            ledger.run("DELETE FROM cores WHERE id = ?", core_id)
            ledger.run("UPDATE cores SET superseded_by = NULL WHERE superseded_by = ?", core_id)
        if operation.kind in ("supersede", "merge", "retire"):
            for core_id in operation.target_ids:
                ledger.update("cores", core_id, status="current", superseded_by=None, superseded_at=None)
        for core_id in set(supported):
            _keep_shared_evidence(ledger, core_id, operation_id)
            effects.retime(ledger, core_id)
        undone = verdicts.close(ledger, operation, "undone", "Its operation was undone.")
        effects.reckon_end(ledger, str(operation.core_id))
        endings.end_due(ledger)
        return undone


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
