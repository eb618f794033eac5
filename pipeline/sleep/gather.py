"""Stage 1: the entries that no open chain holds, and what is already waiting for review."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...memory.records import STATED, TARGET_STATED, UPKEEP, Brief, Entry, Operation, briefs, cores, drafts, entries
from ...memory.records.scopes import GLOBAL
from ...memory.store.ledger import Ledger
from .facts import Claim, Fact, Node, Value, Worded


@dataclass(frozen=True)
class Batch:
    """Entries that may be compared with each other. Nothing merges across batches."""

    scope: str
    paths: str | None
    entries: list[Entry]
    briefs: list[Brief]


def gather(ledger: Ledger, *, require_brief: bool) -> list[Batch]:
    grouped = defaultdict(list)
    for entry in entries.to_sleep_on(ledger):
        grouped[entry.scope, entry.paths].append(entry)
    unused = briefs.unused(ledger)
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
        claim = replace(Claim.of(cited[source.entry_id], source.quote), ends_at=operation.ends_at)
        values[source.value].append(claim)
    marks = sorted(values, key=lambda mark: (mark == STATED, mark))
    ordered = [Value(Value.of(values[mark][0]).worded, values[mark]) for mark in marks]
    # Words that the writer, a critique or another author shaped outlive one more mention.
    said = operation.restated if operation.kind == "attach" else operation.content
    if said:
        ordered[-1].worded = Worded(said, operation.worded_by, operation.warnings)
        ordered[-1].carried = bool(operation.extra.get("carried"))
    return Fact(ordered, operation, sureness=operation.confidence or 1.0, signals=dict(operation.signals))


def unreviewed_facts(ledger: Ledger, batch: Batch) -> list[Fact]:
    return [
        fact_of(ledger, operation)
        for operation in drafts.pending_in(ledger, batch.scope, batch.paths)
        if operation.kind not in UPKEEP and operation.sources
    ]
