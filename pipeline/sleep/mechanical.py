"""The sleep without a model. It counts repeats, and never attaches or supersedes: those are judgements."""

from collections.abc import Sequence

from ...base.text.terms import content_terms, identifiers, names, numbers
from ...memory.records import Core
from ...memory.review import rewording
from ...memory.store import ids
from ..night import Claim, Fact, Night, Node, text_of
from .graph import TopicGraph

_BY_MEANING, _BY_WORDS = 0.72, 0.55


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
        near = [] if claim.entry.verbatim else [node for node, _ in graph.neighbours(claim)]
        repeated = [
            node
            for node in near
            if (isinstance(node, Core) or id(node) in fact_of) and _repeats(night, graph, claim, node)
        ]
        if core := next((node for node in repeated if isinstance(node, Core)), None):
            claim.left = f"It repeats core {ids.short(core.id)}, and without a model nothing is attached."
            continue
        fact = fact_of[id(repeated[0])] if repeated else Fact([[]])
        fact.latest.append(claim)
        fact_of[id(claim)], touched[fact] = fact, None
    kept, threshold = [], night.settings.mechanical_threshold
    for fact in touched:
        if fact.pending or len(fact.claims) >= threshold or any(c.promoted_by or c.entry.verbatim for c in fact.claims):
            kept.append(fact)
        else:
            for claim in fact.claims:
                claim.left = f"Without a model a fact needs {threshold} entries or a promote hint."
    return kept
