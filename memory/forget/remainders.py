"""An entry that goes with one core may state other facts too. Those keep their part of it, as a new entry."""

import hashlib

from ...base.text.terms import content_terms
from ..records.entries import OPEN
from ..store import ids
from ..store.ledger import AMONG, Ledger
from .dependents import Affected, repeats
from .traces import contains, sentences


def _part_for(words: str, quote: str, going: list[str], affected: Affected) -> str:
    """What a core or operation that says `words` may keep of its quote, given the entry's quotes that go."""
    tainted = any(contains(quote, other) or contains(other, quote) for other in going)
    if going and not tainted and not any(repeats(quote, statement) for statement in affected.statements):
        return quote
    return " ".join(part for part in sentences(quote) if content_terms(part) <= content_terms(words))


def _as_entry(ledger: Ledger, entry_id: str, part: str) -> str | None:
    # The id is the same in every backup, so that a later purge of it finds it there too.
    part_id = hashlib.sha256(f"{entry_id} {part}".encode()).hexdigest()[:16]
    kind = ids.kind_of(ledger, part_id)
    if kind is None:
        same = "scope, paths, source, verbatim, observed_at, utc_offset, created_at, status, outcome"
        ledger.run(
            f"INSERT INTO entries (id, content, {same}) SELECT ?, ?, {same} FROM entries WHERE id = ?",
            part_id,
            part,
            entry_id,
        )
    return part_id if kind in (None, "entry") else None


def keep_other_facts(ledger: Ledger, affected: Affected) -> list[str]:
    """Point surviving cores and open operations at their own parts. Gives the new entries."""
    made = []
    for entry_id in sorted(affected.entries - affected.named_entries):
        going = ledger.column(
            f"SELECT quote FROM evidence WHERE entry_id = ? AND core_id {AMONG}", entry_id, sorted(affected.cores)
        )
        keepers = ledger.all(
            "SELECT cores.id, evidence.operation_id, content, quote FROM evidence JOIN cores ON cores.id = core_id "
            "WHERE entry_id = ?1 UNION ALL SELECT NULL, operation_id, content, quote FROM sources "
            f"JOIN operations ON operations.id = operation_id WHERE entry_id = ?1 AND {OPEN}",
            entry_id,
        )
        for core_id, operation_id, words, quote in keepers:
            if core_id in affected.cores or (not core_id and operation_id in affected.operations):
                continue
            part = _part_for(affected.rewordings.get(core_id, words), quote, going, affected)
            part_id = _as_entry(ledger, entry_id, part) if part else None
            if part_id:
                made.append(part_id)
                move = "SET entry_id = ?, quote = ? WHERE entry_id = ? AND quote = ?"
                values = (part_id, part, entry_id, quote)
                ledger.run(f"UPDATE OR IGNORE evidence {move} AND core_id = ?", *values, core_id)
                ledger.run(f"UPDATE sources {move} AND operation_id = ?", *values, operation_id)
    return made
