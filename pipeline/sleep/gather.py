"""Stage 1: the entries that no open chain holds, and what is already waiting for review."""

from collections import defaultdict
from dataclasses import dataclass

from ...memory.records import STATED, TARGET_STATED, UPKEEP, Brief, Entry, Operation, briefs, cores, drafts, entries
from ...memory.records.scopes import GLOBAL
from ...memory.store.ledger import Ledger
from ..night import Claim, Fact, Node


@dataclass(frozen=True)
class Batch:
    """Entries that may be compared with each other. Nothing merges across batches."""

    scope: str
    paths: str | None
    entries: list[Entry]
    briefs: list[Brief]


def gather(ledger: Ledger, *, require_brief: bool) -> list[Batch]:
    grouped = defaultdict(list)
    waiting = f"status = 'short' AND flagged IS NULL AND outcome IS NOT 'declined' AND NOT {entries.HELD}"
    for entry in entries.select(ledger, waiting):
        grouped[entry.scope, entry.paths].append(entry)
    unused = briefs.select(ledger, "consumed_at IS NULL")
    batches = [
        # A project's brief also speaks for what that day's work noted about the user or everywhere.
        Batch(scope, paths, found, [b for b in unused if b.scope in (scope, GLOBAL) or ":" not in scope])
        for (scope, paths), found in grouped.items()
    ]
    return [batch for batch in batches if not require_brief or any(not brief.chain_id for brief in batch.briefs)]


def fact_of(ledger: Ledger, operation: Operation) -> Fact:
    """An operation read back as the fact that it was drafted from."""
    cited = {entry.id: entry for entry in entries.by_ids(ledger, (s.entry_id for s in operation.sources))}
    values: dict[int, list[Node]] = defaultdict(list)
    for core in cores.by_ids(ledger, operation.target_ids):
        values[STATED if operation.kind == "attach" else TARGET_STATED].append(core)
    for source in operation.sources:
        values[source.value].append(Claim(cited[source.entry_id], source.quote))
    ordered = [values[value] for value in sorted(values, key=lambda value: (value == STATED, value))]
    return Fact(ordered, operation, sureness=operation.confidence or 1.0, signals=dict(operation.signals))


def unreviewed_facts(ledger: Ledger, batch: Batch) -> list[Fact]:
    return [
        fact_of(ledger, operation)
        for operation in drafts.pending_in(ledger, batch.scope, batch.paths)
        if operation.kind not in UPKEEP and operation.sources
    ]
