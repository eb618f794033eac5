"""Stage 8: tonight's operations go into the queue, and every gathered entry gets its outcome."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from ...base.errors import InvalidInput, NotFound, Refused
from ...memory.records import (
    Brief,
    Decision,
    Draft,
    Operation,
    Proposal,
    briefs,
    conflicts,
    cores,
    drafts,
    entries,
    sleeps,
)
from ...memory.review import verdicts
from ...memory.store import ids
from ..night import Night
from .facts import Claim, Fact, record_of
from .graph import TopicGraph


@dataclass
class Plan:
    """What the stages made of one batch."""

    claims: list[Claim]
    briefs: list[Brief]
    graph: TopicGraph | None = None
    proposals: dict[Fact, Proposal] = field(default_factory=dict)
    withdrawn: list[Operation] = field(default_factory=list)
    """Unreviewed operations whose entries were retracted."""
    cancelling: list[Fact] = field(default_factory=list)
    """The facts in which one note withdrew another."""


def _is_pending(night: Night, operation: Operation) -> bool:
    return any(each.status == "pending" for each in drafts.by_ids(night.ledger, [operation.id]))


def _obstacle(night: Night, fact: Fact, proposal: Proposal) -> str | None:
    """Reviews go on while the model thinks, so what the operation was drafted against is checked again."""
    ledger = night.ledger
    changed = "Memory changed while it was being drafted; the next sleep takes it up."
    try:
        drafts.validate(ledger, proposal)
    except (Refused, NotFound):
        return changed
    try:
        drafts.admitted(ledger, proposal)
    except (Refused, InvalidInput) as error:
        return str(error)
    fresh = entries.by_ids(ledger, (claim.entry.id for claim in fact.claims))
    marks = {claim.entry.id: (claim.entry.status, claim.entry.verbatim) for claim in fact.claims}
    if (
        (fact.core and cores.get(ledger, fact.core.id).version != fact.core.version)
        or (fact.pending and not _is_pending(night, fact.pending))
        or any(marks[entry.id] != (entry.status, entry.verbatim) for entry in fresh)
    ):
        return changed
    return None


def _queue(night: Night, proposals: dict[Fact, Proposal]) -> tuple[list[Draft], dict[Fact, str]]:
    """One draft, unless new evidence reached a redrafted operation: that keeps its chain and attempt."""
    groups: dict[tuple[str | None, int, bool], list[Fact]] = defaultdict(list)
    for fact in proposals:
        if fact.pending and fact.pending.attempt > 1:
            chain = drafts.chain_of(night.ledger, fact.pending)
            groups[chain, fact.pending.attempt, fact.pending.terminal].append(fact)
        else:
            groups[None, 1, night.settings.max_attempts == 1].append(fact)
    submitted = []
    operation_ids: dict[Fact, str] = {}
    for (chain_id, attempt, terminal), facts in groups.items():
        draft = drafts.submit(
            night.ledger,
            [proposals[fact] for fact in facts],
            source="sleep",
            attempt=attempt,
            terminal=terminal,
            chain_id=chain_id,
            sleep_id=night.sleep_id,
        )
        operation_ids.update(zip(facts, (operation.id for operation in draft.operations), strict=True))
        submitted.append(draft)
    return submitted, operation_ids


def _decisions(plans: Sequence[Plan], operation_ids: dict[Fact, str]) -> list[Decision]:
    drafted = {claim: operation_id for fact, operation_id in operation_ids.items() for claim in fact.claims}
    by_entry = defaultdict(list)
    for plan in plans:
        for claim in plan.claims:
            by_entry[claim.entry.id].append(claim)
    decisions = []
    for entry_id, claims in by_entry.items():
        signals = {name: round(value, 3) for name, value in claims[0].signals.items()}
        named = [ids.short(drafted[claim]) for claim in claims if claim in drafted]
        failures = [claim.failed for claim in claims if claim.failed]
        decision = partial(Decision, entry_id=entry_id, signals=signals)
        if named:
            decisions.append(decision(outcome="drafted", reason=f"It is in operation {', '.join(named)}."))
        elif failures:
            decisions.append(decision(outcome="failed", reason=failures[0]))
        elif all(claim.left for claim in claims):
            decisions.append(decision(outcome="left", reason=str(claims[0].left)))
    return decisions


def _whole_entries_only(plans: Sequence[Plan], proposals: dict[Fact, Proposal]) -> None:
    """An entry whose second fact failed or was not reached must not be used up by its first."""
    while True:
        drafted = {claim for fact in proposals for claim in fact.claims}
        unfinished = {c.entry.id: c.failed for plan in plans for c in plan.claims if c not in drafted and not c.left}
        blocked = [fact for fact in proposals if any(claim.entry.id in unfinished for claim in fact.claims)]
        if not blocked:
            return
        for fact in blocked:
            del proposals[fact]
            failure = next(filter(None, (unfinished.get(claim.entry.id) for claim in fact.claims)), None)
            for claim in fact.claims:
                claim.failed = failure and f"It shares a fact with an entry that failed. {failure}"


def _use_up_cancelled(night: Night, plan: Plan, operation_ids: dict[Fact, str]) -> None:
    """Otherwise a later sleep would meet the retraction without its note, and aim it at a core."""
    drafted = {claim for fact in plan.proposals if fact in operation_ids for claim in fact.claims}
    unfinished = {claim.entry.id for claim in plan.claims if claim not in drafted and not claim.left}
    for fact in plan.cancelling:
        is_settled = fact in operation_ids or not fact.claims
        if is_settled and not any(claim.entry.id in unfinished for claim in fact.cancelled):
            for claim in fact.cancelled:
                entries.settle(night.ledger, [claim.entry.id], declined=claim.left)


def _save_graphs(night: Night, graphs: Sequence[TopicGraph]) -> None:
    topics: dict[str, int] = {}
    edges: list[tuple[str, str, float]] = []
    for graph in graphs:
        names = [record_of(node).id for node in graph.nodes]
        first = max(topics.values(), default=-1) + 1
        topics |= {names[place]: first + topic for place, topic in graph.topics.items()}
        edges += [(names[a], names[b], w) for a, b, w in graph.graph.edges(data="weight") if names[a] != names[b]]
    sleeps.save_graph(night.ledger, topics, edges)


def submit(night: Night, plans: Sequence[Plan]) -> tuple[list[Draft], list[Decision]]:
    ledger = night.ledger
    with ledger.transaction():
        proposals = {}
        for plan in plans:
            for fact, drafted in plan.proposals.items():
                proposal = drafts.defused(ledger, drafted)
                obstacle = _obstacle(night, fact, proposal)
                if obstacle:
                    for claim in fact.claims:
                        claim.failed = obstacle
                else:
                    proposals[fact] = proposal
            for operation in plan.withdrawn:
                if _is_pending(night, operation):
                    verdicts.close(ledger, operation, "withdrawn", "A later entry withdraws it.")
        _whole_entries_only(plans, proposals)
        submitted, operation_ids = _queue(night, proposals)
        for fact, operation_id in operation_ids.items():
            for other, chance in fact.doubts:
                known = other.pending or other.core
                side = operation_ids.get(other) or (known and known.id)
                if side:
                    conflicts.flag(ledger, operation_id, side, chance)
        decisions = _decisions(plans, operation_ids)
        for decision in decisions:
            sleeps.decide(ledger, str(night.sleep_id), decision)
        for plan in plans:
            _use_up_cancelled(night, plan, operation_ids)
        graphs = [plan.graph for plan in plans if plan.graph]
        if graphs:
            _save_graphs(night, graphs)
        chain_id = submitted[-1].chain_id if submitted else night.sleep_id
        for brief in {brief.id: brief for plan in plans for brief in plan.briefs if not brief.chain_id}.values():
            if submitted or (not night.is_over and all(d.outcome != "failed" for d in decisions)):
                briefs.set_chain(ledger, brief.id, chain_id)
    return submitted, decisions
