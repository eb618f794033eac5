"""What an approved operation does to long-term memory. The caller holds the transaction."""

from collections.abc import Sequence

from ...base.times import now
from ..records import STATED, TARGET_STATED, UPKEEP, Operation, Source, cores, drafts, entries
from ..store import ids
from ..store.ledger import AMONG, Ledger


def make_stale(ledger: Ledger, core_id: str, change: str) -> None:
    """No operation drafted against the core as it was may be applied now. Upkeep is not redrafted."""
    ledger.run(
        "UPDATE operations SET status = 'stale', awaits_redraft = kind NOT IN (SELECT value FROM json_each(?)), "
        "note = ? WHERE +status = 'pending' AND id IN (SELECT operation_id FROM targets WHERE core_id = ?)",
        UPKEEP,
        f"Its target {ids.short(core_id)} was {change}.",
        core_id,
    )


def retime(ledger: Ledger, core_id: str) -> None:
    newest = ledger.all(
        "SELECT observed_at, arrival FROM evidence JOIN entries ON entries.id = entry_id WHERE core_id = ? "
        "ORDER BY observed_at DESC, arrival DESC LIMIT 1",
        core_id,
    )
    if newest:
        ledger.update("cores", core_id, **dict(newest[0]))


def _overtake(ledger: Ledger, core_id: str, entry_ids: list[str], operation_id: str) -> None:
    """A supersede goes stale if its target's new evidence is later than all of its own.

    One with no sources is a hand edit. A sleep has weighed its own draft's evidence, in whichever order it is approved.
    """
    own = "SELECT 1 FROM sources JOIN entries AS own ON own.id = entry_id WHERE operation_id = operations.id"
    ledger.run(
        "UPDATE operations SET status = 'stale', awaits_redraft = 1, note = ? "
        "WHERE +status = 'pending' AND kind = 'supersede' "
        f"AND id IN (SELECT operation_id FROM targets WHERE core_id = ?) AND EXISTS ({own}) "
        f"AND EXISTS (SELECT 1 FROM entries AS gained WHERE gained.id {AMONG} AND NOT EXISTS "
        f"({own} AND (own.observed_at, own.arrival) >= (gained.observed_at, gained.arrival))) "
        "AND draft_id NOT IN (SELECT drafts.id FROM operations AS applied JOIN drafts ON drafts.id = applied.draft_id "
        "WHERE applied.id = ? AND source = 'sleep')",
        f"Its target {ids.short(core_id)} was confirmed by later evidence.",
        core_id,
        entry_ids,
        operation_id,
    )


def _add_evidence(ledger: Ledger, core_id: str, sources: Sequence[Source], operation_id: str) -> None:
    for source in sources:
        columns = {"core_id": core_id, "entry_id": source.entry_id, "quote": source.quote}
        ledger.insert("evidence", "INSERT OR IGNORE", **columns, operation_id=operation_id)
    retime(ledger, core_id)
    _overtake(ledger, core_id, [source.entry_id for source in sources], operation_id)


def _create(
    ledger: Ledger, operation: Operation, content: str, sources: Sequence[Source], successor: str | None = None
) -> str:
    core_id = ids.new_id()
    ledger.insert(
        "cores",
        id=core_id,
        content=content,
        topic=operation.topic,
        scope=operation.scope,
        paths=operation.paths,
        verbatim=operation.kind == "verbatim",
        pinned=not successor and any(core.pinned for core in cores.by_ids(ledger, operation.target_ids)),
        status="superseded" if successor else "current",
        superseded_by=successor,
        superseded_at=now() if successor else None,
        observed_at=now(),
        created_at=now(),
        operation_id=operation.id,
    )
    _add_evidence(ledger, core_id, sources, operation.id)
    return core_id


def _retire(ledger: Ledger, core_id: str, successor: str | None) -> None:
    ledger.update("cores", core_id, status="superseded", superseded_by=successor, superseded_at=now())
    make_stale(ledger, core_id, "superseded")


def _reword(ledger: Ledger, core_id: str, content: str, operation_id: str) -> None:
    core = cores.get(ledger, core_id)
    if core.content != content:
        earlier = {"core_id": core_id, "version": core.version, "content": core.content}
        ledger.insert("wordings", **earlier, replaced_at=now(), operation_id=operation_id)
        ledger.update("cores", core_id, content=content, version=core.version + 1)
        make_stale(ledger, core_id, "reworded")


def _state(ledger: Ledger, operation: Operation, restate: bool) -> str:
    """Make memory say what the operation says, and give the core that says it."""
    target, kind = str(operation.target_id), operation.kind
    stating = [source for source in operation.sources if source.value == STATED]
    if kind == "retire":
        _retire(ledger, target, operation.extra.get("successor"))
        return target
    if kind in ("attach", "reword"):
        _add_evidence(ledger, target, stating, operation.id)
        if wording := operation.content if kind == "reword" else restate and operation.restated:
            _reword(ledger, target, wording, operation.id)
        return target
    if kind == "merge":
        stating += [source for core_id in operation.target_ids for source in cores.evidence(ledger, core_id)]
    # The same words may have been remembered since the operation was drafted.
    twin = cores.saying(ledger, operation.content, operation.scope, operation.paths)
    inexact = twin and kind == "verbatim" and (twin.content != operation.content or not twin.verbatim)
    if twin and twin.id not in operation.target_ids and not inexact:
        core_id = twin.id
        _add_evidence(ledger, core_id, stating, operation.id)
    else:
        core_id = _create(ledger, operation, operation.content, stating)
    for outdated in operation.target_ids:
        _retire(ledger, outdated, core_id)
    return core_id


def apply(ledger: Ledger, operation: Operation, *, by: str, restate: bool = True) -> Operation:
    order = ledger.value("SELECT coalesce(max(applied), 0) + 1 FROM operations")
    ledger.update("operations", operation.id, status="approved", decided_at=now(), decided_by=by, applied=order)
    core_id = _state(ledger, operation, restate)
    for value in sorted({source.value for source in operation.sources} - {STATED}):
        sources = [source for source in operation.sources if source.value == value]
        if value == TARGET_STATED and operation.kind in ("supersede", "attach"):
            _add_evidence(ledger, str(operation.target_id), sources, operation.id)
        else:
            _create(ledger, operation, sources[0].quote, sources, successor=core_id)
    ledger.update("operations", operation.id, core_id=core_id)
    drafts.hand_over_conflicts(ledger, operation.id, core_id)
    entries.settle(ledger, (source.entry_id for source in operation.sources))
    return drafts.operation(ledger, operation.id)
