"""The sleep without a model. It counts repeats, and supersedes only where an entry's author said to."""

from collections.abc import Sequence

from ...base.text.terms import content_terms, identifiers, names, numbers
from ...memory.records import Core, Entry
from ...memory.review import rewording
from ...memory.store import ids
from ..night import Night
from . import triage
from .facts import Claim, Fact, Node, Value, text_of
from .graph import TopicGraph, named_core

_BY_MEANING, _BY_WORDS = 0.72, 0.55


def read(night: Night, entries: Sequence[Entry], bar: float) -> list[Claim]:
    claims = [Claim.of(entry) for entry in entries]
    for claim in claims:
        triage.leave_if_scrap(claim)
    night.progress("reading", len(entries), len(entries))
    return claims


def _repeats(night: Night, graph: TopicGraph, claim: Claim, other: Node) -> bool:
    first, second = claim.text, text_of(other)
    named = [{word.casefold() for word in identifiers(text) | names(text)} for text in (first, second)]
    only = [
        {word for word in mine if word not in text.casefold()}
        for mine, text in zip(named, (second, first), strict=True)
    ]
    a, b = content_terms(first), content_terms(second)
    return (
        graph.similarity(claim, other) >= (_BY_MEANING if night.index.embedder.knows_meaning else _BY_WORDS)
        and not other.ends_at
        and numbers(first) == numbers(second)
        and not all(only)
        and not rewording.inverts(first, second)
        and not _swaps_one_word(first, second, a, b)
    )


def _swaps_one_word(first: str, second: str, a: frozenset[str], b: frozenset[str]) -> bool:
    """One sentence with one word exchanged is another value or another subject more often than a synonym."""
    old, new = first.casefold().split(), second.casefold().split()
    return len(old) == len(new) and sum(x != y for x, y in zip(old, new, strict=True)) == 1 and a != b


def group(night: Night, graph: TopicGraph, claims: Sequence[Claim], known: Sequence[Fact]) -> list[Fact]:
    """The facts that meet the threshold. Sets `left` on the other claims."""
    fact_of = {
        id(claim): fact for fact in known if fact.pending and fact.pending.kind == "new_core" for claim in fact.stating
    }
    touched: dict[Fact, None] = {}
    for claim in claims:
        near = [] if triage.is_vouched_for(claim) else [node for node, _ in graph.neighbours(claim)]
        repeated = [
            node
            for node in near
            if (isinstance(node, Core) or id(node) in fact_of) and _repeats(night, graph, claim, node)
        ]
        core = next((node for node in repeated if isinstance(node, Core)), None)
        if core:
            claim.left = f"It repeats core {ids.short(core.id)}, and without a model nothing is attached."
            continue
        fact = fact_of[id(repeated[0])] if repeated else Fact([Value(claim.worded, [], verbatim=claim.entry.verbatim)])
        fact.latest.nodes.append(claim)
        is_fixed = fact.latest.verbatim or (fact.pending and fact.pending.attempt > 1)
        if len(claim.text) > len(fact.text) and not is_fixed:
            fact.latest.worded = claim.worded
        fact_of[id(claim)] = fact
        touched[fact] = None
        core = named_core(night, claim)
        if core:
            fact.values.insert(0, Value.of(core))
    kept = []
    threshold = night.settings.mechanical_threshold
    for fact in touched:
        is_wanted = any(claim.promoted_by or triage.is_vouched_for(claim) for claim in fact.claims)
        if fact.pending or len(fact.claims) >= threshold or is_wanted:
            kept.append(fact)
        else:
            for claim in fact.claims:
                claim.left = f"Without a model a fact needs {threshold} entries or a promote hint."
    return kept
