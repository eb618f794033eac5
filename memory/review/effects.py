"""What an approved operation does to long-term memory. The caller holds the transaction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from ...base.times import now
from ..records import CARRIED, STATED, TARGET_STATED, UPKEEP, Core, Operation, Source, cores, drafts, entries, repeats
from ..store import ids
from ..store.ledger import AMONG, Ledger

APART = "apart"
"""A key of an operation's `extra`: it makes a core of its own, though another has the same words."""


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


def reckon_end(ledger: Ledger, core_id: str) -> None:
    """Evidence may put off the end of a core that has one. It never gives an end to a standing core."""
    ledger.run(
        "UPDATE cores SET ends_at = coalesce((SELECT max(ends_at) FROM operations WHERE status = 'approved' "
        "AND core_id = cores.id), ends_at) WHERE id = ? AND ends_at IS NOT NULL",
        core_id,
    )


def end(ledger: Ledger, core_id: str) -> None:
    ledger.run("UPDATE cores SET status = 'superseded', superseded_at = max(ends_at, created_at) WHERE id = ?", core_id)
    make_stale(ledger, core_id, "past its end date")


def _overtake(ledger: Ledger, core_id: str, entry_ids: list[str], operation_id: str) -> None:
    """A supersede goes stale if its target's new evidence is later than all of its own.

    One with no sources is a hand edit. A sleep has weighed its own draft's evidence, in whichever order it is approved.
    """
    own = "SELECT 1 FROM sources JOIN entries AS own ON own.id = entry_id WHERE operation_id = operations.id"
    posted = f"EXISTS (SELECT 1 FROM drafts WHERE drafts.id = draft_id AND {drafts.POSTED})"
    denied = f"+status = 'denied' AND +awaits_redraft AND NOT {posted}"
    ledger.run(
        "UPDATE operations SET status = 'stale', awaits_redraft = 1, note = ? "
        f"WHERE (+status = 'pending' OR ({denied})) AND kind = 'supersede' "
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


def _carry_evidence(ledger: Ledger, core_id: str, operation: Operation) -> None:
    """Only the old core's own, so that evidence does not pile up along a line of revisions."""
    ledger.run(
        "INSERT OR IGNORE INTO evidence (core_id, entry_id, quote, operation_id, carried) "
        "SELECT ?, entry_id, quote, ?, 1 FROM evidence WHERE core_id = ? AND NOT carried ORDER BY rowid",
        core_id,
        operation.id,
        operation.target_id,
    )
    retime(ledger, core_id)


def _end_of(ledger: Ledger, operation: Operation) -> datetime | None:
    """A merge or an edit by hand brings no news of its own, so what was temporary stays so."""
    if operation.ends_at or operation.sources:
        return operation.ends_at
    targets = cores.by_ids(ledger, operation.target_ids)
    ends = [core.ends_at for core in targets if core.ends_at]
    return max(ends) if ends and len(ends) == len(targets) else None


def _can_stand_for(twin: Core, operation: Operation) -> bool:
    if operation.extra.get(APART):
        return False
    if twin.id in operation.target_ids or (twin.ends_at and not operation.ends_at):
        return False
    return operation.kind != "verbatim" or (twin.verbatim and twin.content == operation.content)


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
        ends_at=None if successor else operation.ends_at,
    )
    _add_evidence(ledger, core_id, sources, operation.id)
    return core_id


def _retire(ledger: Ledger, core_id: str, successor: str | None) -> None:
    ledger.update("cores", core_id, status="superseded", superseded_by=successor, superseded_at=now())
    make_stale(ledger, core_id, "superseded" if successor else "retired")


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
        wording = operation.content if kind == "reword" else restate and operation.restated
        if wording:
            _reword(ledger, target, wording, operation.id)
        return target
    if kind == "merge":
        stating += [source for core_id in operation.target_ids for source in cores.evidence(ledger, core_id)]
    # The same words may have been remembered since the operation was drafted.
    twin = repeats.same(ledger, operation.content, operation.scope, operation.paths)
    if twin and _can_stand_for(twin, operation):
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
    if operation.kind in ("merge", "supersede"):
        operation = replace(operation, ends_at=_end_of(ledger, operation))
    core_id = _state(ledger, operation, restate)
    for value in sorted({source.value for source in operation.sources} - {STATED}):
        sources = [source for source in operation.sources if source.value == value]
        if value == TARGET_STATED and operation.kind in ("supersede", "attach", "retire"):
            _add_evidence(ledger, str(operation.target_id), sources, operation.id)
        else:
            _create(ledger, operation, sources[0].quote, sources, successor=core_id)
    if operation.kind == "supersede" and operation.extra.get(CARRIED):
        _carry_evidence(ledger, core_id, operation)
    ledger.update("operations", operation.id, core_id=core_id, ends_at=operation.ends_at)
    reckon_end(ledger, core_id)
    if ledger.value("SELECT status = 'current' AND ends_at <= ? FROM cores WHERE id = ?", now(), core_id):
        end(ledger, core_id)
    drafts.hand_over_conflicts(ledger, operation.id, core_id)
    retracted = f"It retracted core {ids.short(core_id)}." if operation.kind == "retire" else None
    entries.settle(ledger, (source.entry_id for source in operation.sources), declined=retracted)
    return drafts.operation(ledger, operation.id)
