"""Forgetting, as far as the ledger's rows go. `erasure` then sees to the bytes on disk.

Flagging hides the records and takes their words out of everything else. Erasing deletes the records.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ...base.errors import Refused
from ...base.times import now
from ..records import Tombstone
from ..store import ids, tables
from ..store.admission import admit
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import dependents, redaction
from .dependents import WENT_WITH_CORE, Affected
from .traces import Strength, Traces

KINDS = ("core", "entry", "intent")
"""These are hidden first and erased later. A brief or an operation has no flag, so its row goes at once."""

NAMEABLE = (*KINDS, "brief", "operation")
UNFINISHED = f"{tables.LOCAL}unfinished purge"
"""A key of `meta`, set from when rows are erased until no file holds them."""


@dataclass(frozen=True, kw_only=True)
class Erasure:
    tombstones: tuple[Tombstone, ...]
    statements: tuple[str, ...]
    traces: Traces


def tombstones(ledger: Ledger, where: str = "kind != 'operation'", *values: object) -> list[Tombstone]:
    rows = ledger.all(f"SELECT * FROM tombstones WHERE {where} ORDER BY rowid", *values)
    return [load(Tombstone, row) for row in rows]


def tombstone(ledger: Ledger, record_id: str) -> Tombstone:
    return tombstones(ledger, "id = ?", record_id)[0]


def flagged(ledger: Ledger) -> list[Tombstone]:
    """The tombstones that erasing would leave now."""
    kinds = {"entry": f"iif(json_extract(extra, '$.{WENT_WITH_CORE}'), 'evidence', 'entry')"}
    return [
        Tombstone(id=record_id, kind=found, reason=reason, purged_at=now())
        for kind in KINDS
        for record_id, found, reason in ledger.all(
            f"SELECT id, {kinds.get(kind, repr(kind))}, flagged FROM {ids.TABLES[kind]} WHERE flagged IS NOT NULL"
        )
    ]


def _hide(ledger: Ledger, affected: Affected, reason: str) -> Traces:
    for kind, record_ids in zip(KINDS, (affected.cores, affected.entries, affected.intents), strict=True):
        mark = f"UPDATE {ids.TABLES[kind]} SET flagged = ? WHERE flagged IS NULL AND id {AMONG}"
        ledger.run(mark, reason, sorted(record_ids))
    for record_ids, extra in ((affected.entries, {WENT_WITH_CORE: True}), (affected.named_entries, {})):
        ledger.run(f"UPDATE entries SET extra = ? WHERE id {AMONG}", extra, sorted(record_ids))
    ledger.run(f"DELETE FROM briefs WHERE id {AMONG}", sorted(affected.briefs))
    return redaction.redact(ledger, affected)


def _bury(ledger: Ledger, stones: Iterable[Tombstone]) -> None:
    for stone in stones:
        ledger.insert("tombstones", "INSERT OR IGNORE", **vars(stone))


def _admitted(affected: Affected, reason: str) -> str:
    # Blanked before the scanner sees it, which would refuse a reason that repeats the credential to be forgotten.
    return admit(Traces(affected.texts, labels=affected.labels).redact(reason, Strength.CODE), "reason")


def flag(ledger: Ledger, kind: str, record_id: str, reason: str) -> Affected:
    """It cannot be taken back. Whatever the reason quotes of the record is blanked."""
    with ledger.transaction():
        if kind == "operation" and ledger.value("SELECT status = 'approved' FROM operations WHERE id = ?", record_id):
            raise Refused(f"Operation {ids.short(record_id)} was approved; forget its core, or undo it first.")
        affected = dependents.of(ledger, {record_id: kind}, operations_too=True)
        reason = _admitted(affected, reason)
        if kind not in KINDS:
            _bury(ledger, [Tombstone(id=record_id, kind=kind, reason=reason, purged_at=now())])
            ledger.set_meta(UNFINISHED, ids.new_id())
        _hide(ledger, affected, reason)
        return affected


def _present(ledger: Ledger, stones: dict[str, Tombstone]) -> dict[str, str]:
    """The kind of each that the ledger still has."""
    kinds = {}
    for kind in NAMEABLE:
        for record_id in ledger.column(f"SELECT id FROM {ids.TABLES[kind]} WHERE id {AMONG}", list(stones)):
            is_evidence = kind == "entry" and stones[record_id].kind == "evidence"
            kinds[record_id] = "evidence" if is_evidence else kind
    return kinds


def flag_from_copy(ledger: Ledger, copy: Ledger, kind: str, record_id: str, reason: str) -> Affected:
    """Forget a record that only a copy of the home has. The tombstones make the next purge rewrite the copies."""
    known = {stone.id for stone in (*tombstones(copy, "1"), *flagged(copy))}
    affected = flag(copy, kind, record_id, reason)
    stones = {stone.id: stone for stone in (*tombstones(copy, "1"), *flagged(copy)) if stone.id not in known}
    with ledger.transaction():
        present = _present(ledger, stones)
        _bury(ledger, (stone for stone in stones.values() if stone.id not in present))
        here = dependents.of(ledger, present)
        here.texts += affected.texts
        _hide(ledger, here, stones[record_id].reason)
        ledger.set_meta(UNFINISHED, ids.new_id())
    here.statements += affected.statements
    return here


def erase_flagged(ledger: Ledger, just_flagged: Affected | None = None) -> Erasure:
    """Redaction is run again, for whatever has quoted the records since they were flagged.

    `just_flagged` has words that the rows no longer do, such as a brief's, to look for in the home's other files.
    """
    earlier = just_flagged or Affected()
    with ledger.transaction():
        waiting = flagged(ledger)
        affected = dependents.of(ledger, {stone.id: stone.kind for stone in waiting})
        affected.texts += earlier.texts
        if not waiting and not affected.texts:
            return Erasure(tombstones=(), statements=(), traces=Traces(()))
        traces = _hide(ledger, affected, waiting[0].reason if waiting else "")
        stones = flagged(ledger)
        for kind in KINDS:
            ledger.run(f"DELETE FROM {ids.TABLES[kind]} WHERE flagged IS NOT NULL")
        _bury(ledger, stones)
        # Deleting from FTS5 only adds markers, which spell the terms out once more.
        ledger.run("INSERT INTO terms (terms) VALUES ('rebuild')")
        ledger.set_meta(UNFINISHED, ids.new_id())
        statements = dict.fromkeys([*affected.statements, *earlier.statements])
        return Erasure(tombstones=tuple(stones), statements=tuple(statements), traces=traces)


def honour(ledger: Ledger, stones: Iterable[Tombstone]) -> int:
    """In a copy of a home, erase what that home has purged since. Gives how many records were in the copy."""
    by_id = {stone.id: stone for stone in stones}
    with ledger.transaction():
        _bury(ledger, by_id.values())
        present = _present(ledger, by_id)
        if present:
            _hide(ledger, dependents.of(ledger, present), by_id[next(iter(present))].reason)
        erase_flagged(ledger)
        ledger.run("DELETE FROM meta WHERE key = ?", UNFINISHED)
    return sum(kind != "operation" for kind in present.values())
