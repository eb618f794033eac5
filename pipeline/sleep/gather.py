"""Stage 1: the entries that no open chain holds, and what is already waiting for review."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...memory.records import (
    CARRIED,
    STATED,
    TARGET_STATED,
    UPKEEP,
    Brief,
    Entry,
    Operation,
    briefs,
    cores,
    drafts,
    entries,
    holds,
)
from ...memory.records.scopes import GLOBAL
from ...memory.store.ledger import Ledger
from .facts import Claim, Fact, Node, Value, Worded

_REINSTATED = "A later change was withdrawn, so these are the own words of the entry before it."


@dataclass(frozen=True)
class Batch:
    """Entries that may be compared with each other. Nothing merges across batches."""

    scope: str
    paths: str | None
    entries: list[Entry]
    briefs: list[Brief]
    branch: str | None = None
    """The unmerged branch that they were noted on."""


def gather(ledger: Ledger, *, require_brief: bool) -> list[Batch]:
    grouped = defaultdict(list)
    gathered = entries.to_sleep_on(ledger)
    unmerged = holds.branches_of(ledger, [entry.id for entry in gathered])
    for entry in gathered:
        grouped[entry.scope, entry.paths, unmerged.get(entry.id)].append(entry)
    unused = briefs.unused(ledger)
    batches = [
        # A project's brief also speaks for what that day's work noted about the user or everywhere.
        Batch(scope, paths, found, [b for b in unused if b.scope in (scope, GLOBAL) or ":" not in scope], branch)
        for (scope, paths, branch), found in grouped.items()
    ]
    return [batch for batch in batches if not require_brief or any(not brief.chain_id for brief in batch.briefs)]


def _values(ledger: Ledger, operation: Operation, claims: dict[int, list[Claim]]) -> list[Value]:
    nodes: dict[int, list[Node]] = defaultdict(list)
    for core in cores.by_ids(ledger, operation.target_ids):
        nodes[TARGET_STATED if operation.kind == "supersede" else STATED].append(core)
    for mark, found in claims.items():
        nodes[STATED if mark == TARGET_STATED and operation.kind != "supersede" else mark] += found
    values = []
    for mark in sorted(nodes, key=lambda mark: (mark == STATED, mark)):
        value = replace(Value.of(nodes[mark][0]), nodes=nodes[mark])
        if mark > STATED:
            value.worded = replace(value.worded, warnings=(_REINSTATED,))
        values.append(value)
    return values


def fact_of(ledger: Ledger, operation: Operation) -> Fact:
    """An operation read back as the fact that it was drafted from."""
    cited = {entry.id: entry for entry in entries.by_ids(ledger, (s.entry_id for s in operation.sources))}
    claims = defaultdict(list)
    for source in operation.sources:
        claims[source.value].append(replace(Claim.of(cited[source.entry_id], source.quote), ends_at=operation.ends_at))
    retractions = claims.pop(STATED, []) if operation.kind == "retire" else []
    fact = Fact(
        _values(ledger, operation, claims),
        operation,
        retractions=retractions,
        drafted_in=(operation.id,),
        sureness=1.0 if operation.confidence is None else operation.confidence,
        signals=dict(operation.signals),
    )
    # Words that the writer, a critique or another author shaped outlive one more mention.
    said = operation.restated if fact.latest.core else operation.content
    if said:
        is_marked = any(claim.entry.verbatim and claim.quote == said for claim in fact.stating)
        fact.latest.worded = Worded(said, operation.worded_by, operation.warnings)
        fact.latest.carried = bool(operation.extra.get(CARRIED))
        fact.latest.verbatim = operation.kind == "verbatim" or is_marked
    return fact


def _takes_evidence(operation: Operation) -> bool:
    """A retirement that a reviewer asked for rests on notes that do not withdraw anything."""
    is_retraction = operation.kind == "retire" and operation.attempt == 1
    return bool(operation.sources) and (is_retraction or operation.kind not in UPKEEP)


def unreviewed_facts(ledger: Ledger, batch: Batch) -> list[Fact]:
    waiting = [each for each in drafts.pending_in(ledger, batch.scope, batch.paths) if each.branch == batch.branch]
    return [fact_of(ledger, operation) for operation in waiting if _takes_evidence(operation)]
