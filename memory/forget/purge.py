"""Forgetting, as far as the ledger's rows go. `shred` then sees to the bytes on disk.

Flagging hides the records and takes their words out of everything else. Erasing deletes the records.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ...base.times import now
from ..records import Tombstone
from ..store import ids, tables
from ..store.admission import admit
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import dependents, redaction
from .dependents import WENT_WITH_CORE, Reach
from .traces import Strength, Traces

KINDS = ("core", "entry", "intent")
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


def _hide(ledger: Ledger, reached: Reach, reason: str) -> Traces:
    for kind, record_ids in zip(KINDS, (reached.cores, reached.entries, reached.intents), strict=True):
        mark = f"UPDATE {ids.TABLES[kind]} SET flagged = ? WHERE flagged IS NULL AND id {AMONG}"
        ledger.run(mark, reason, sorted(record_ids))
    for record_ids, extra in ((reached.entries, {WENT_WITH_CORE: True}), (reached.named_entries, {})):
        ledger.run(f"UPDATE entries SET extra = ? WHERE id {AMONG}", extra, sorted(record_ids))
    return redaction.scrub(ledger, reached)


def flag(ledger: Ledger, kind: str, record_id: str, reason: str) -> Reach:
    """It cannot be taken back. Whatever the reason quotes of the record is blanked."""
    with ledger.transaction():
        reached = dependents.of(ledger, {record_id: kind})
        # Before the door, which would refuse a reason that repeats the very credential to be forgotten.
        _hide(ledger, reached, admit(Traces(reached.texts).redact(reason, Strength.CODE), "reason"))
        return reached


def erase_flagged(ledger: Ledger) -> Erasure:
    """The scrub is run again, for whatever has quoted the records since they were flagged."""
    with ledger.transaction():
        if not (waiting := flagged(ledger)):
            return Erasure(tombstones=(), statements=(), traces=Traces(()))
        reached = dependents.of(ledger, {stone.id: stone.kind for stone in waiting})
        traces = _hide(ledger, reached, waiting[0].reason)
        stones = flagged(ledger)
        for kind in KINDS:
            ledger.run(f"DELETE FROM {ids.TABLES[kind]} WHERE flagged IS NOT NULL")
        for stone in stones:
            ledger.insert("tombstones", "INSERT OR IGNORE", **vars(stone))
        # Deleting from FTS5 only adds markers, which spell the terms out once more.
        ledger.run("INSERT INTO terms (terms) VALUES ('rebuild')")
        ledger.set_meta(UNFINISHED, ids.new_id())
        return Erasure(tombstones=tuple(stones), statements=tuple(reached.statements), traces=traces)


def honour(ledger: Ledger, stones: Iterable[Tombstone]) -> int:
    """In a copy of a home, erase what that home has purged since. Gives how many records were in the copy."""
    by_id = {stone.id: stone for stone in stones}
    with ledger.transaction():
        for stone in by_id.values():
            ledger.insert("tombstones", "INSERT OR IGNORE", **vars(stone))
        present = {
            record_id: "evidence" if (kind, by_id[record_id].kind) == ("entry", "evidence") else kind
            for kind in (*KINDS, "operation")
            for record_id in ledger.column(f"SELECT id FROM {ids.TABLES[kind]} WHERE id {AMONG}", list(by_id))
        }
        if present:
            _hide(ledger, dependents.of(ledger, present), by_id[next(iter(present))].reason)
        erase_flagged(ledger)
        ledger.run("DELETE FROM meta WHERE key = ?", UNFINISHED)
    return sum(kind != "operation" for kind in present.values())
