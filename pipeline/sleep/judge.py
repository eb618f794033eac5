"""Stage 4: is each claim the same as a known fact, a change to it, or a different fact?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...base.errors import PromptTooLong
from ...base.text.terms import content_terms, equivalent, numbers
from ...memory.records import Core, cores
from ...memory.store import ids
from ..ask.panel import Finding, Query
from ..night import Claim, Fact, Night, Node, judged_text_of, order_of, record_of, text_of
from .graph import TopicGraph, embed

_LEAST_EDGE = 0.33
_ALWAYS_ASKED, _MOST_ASKED = 2, 4
# Past the first two, a fact is asked about only while nothing fits and its edge is nearly the strongest.
_NEARLY = 0.8
_FITS, _SURE = 0.5, 0.9
# A fact that is taken for a repeat gets no core, which is worse than a second core for one fact.
_SAME = 0.85
# A false supersede is the worst error, but leaving both values current is an error too.
_CHANGED = 0.75
_REVERTED = 0.8
_DOUBT = 0.25
_JUDGING_SHARE = 0.6
_RECALL_WORDS = content_terms("recalled recall remembered memory memories context known stored long term note says")
_IDENTICAL = Finding({"same": 1.0, "changed": 0.0, "different": 0.0}, {})


@dataclass(frozen=True)
class Comparison:
    fact: Fact
    node: Node
    finding: Finding

    def chance(self, answer: str) -> float:
        return self.finding.chances[answer]

    @property
    def relation(self) -> str:
        if self.chance("changed") >= _CHANGED:
            return "changed"
        return "same" if self.chance("same") >= _SAME else "different"


def is_echo(text: str, core: Core) -> bool:
    """Whether the text is the core as it was recalled, which is no evidence for it."""
    before, found, after = text.casefold().partition(core.content.casefold().rstrip("."))
    around = content_terms(f"{before} {after}")
    return equivalent(text, core.content) or (bool(found) and bool(around) and around <= _RECALL_WORDS)


def compare(night: Night, first: Node, second: Node, similarity: float) -> Finding:
    """Which of the two is the later is settled here, by time, and never by a model."""
    assert night.panel is not None
    earlier, later = sorted((second, first), key=order_of)
    texts = judged_text_of(later), text_of(earlier)
    if equivalent(text_of(later), text_of(earlier)):
        return _IDENTICAL
    finding = night.panel.decide([Query("relation", texts, (record_of(first).id, record_of(second).id), similarity)])[0]
    new, old = map(numbers, texts)
    if finding.answer == "same" and new and old and not new & old and finding.chances["same"] < _SURE:
        # Only a sure judge may call 60 seconds and 5 minutes one value.
        chances = finding.chances | {"same": 0.0, "different": 1 - finding.chances["changed"]}
        return Finding(chances, finding.signals)
    return finding


class Judge:
    def __init__(self, night: Night, graph: TopicGraph, known: Sequence[Fact]) -> None:
        self._night, self._graph = night, graph
        self.facts = list(known)
        self._fact_of = {id(node): fact for fact in known for value in fact.values for node in value}
        for node in graph.nodes:
            if isinstance(node, Core) and id(node) not in self._fact_of:
                self._begin(node, Fact([[node]]))

    def _begin(self, node: Node, fact: Fact) -> None:
        self.facts.append(fact)
        self._fact_of[id(node)] = fact

    def _candidates(self, claim: Claim) -> Iterator[tuple[Fact, float]]:
        seen = set()
        for node, weight in self._graph.neighbours(claim):
            fact = self._fact_of.get(id(node))
            if fact and fact not in seen and weight >= _LEAST_EDGE:
                seen.add(fact)
                # Two claims cut from one entry were cut because they are two facts.
                if all(other.entry.id != claim.entry.id for other in fact.claims):
                    yield fact, weight

    def comparisons(self, claim: Claim) -> list[Comparison]:
        made: list[Comparison] = []
        strongest = 0.0
        for fact, weight in self._candidates(claim):
            strongest = max(strongest, weight)
            fits = max((1 - c.chance("different") for c in made), default=0.0)
            if len(made) >= _ALWAYS_ASKED and (
                len(made) == _MOST_ASKED or fits >= _FITS or weight < _NEARLY * strongest
            ):
                break
            if fits >= _SURE and weight < _NEARLY * strongest:
                break
            node = max(fact.latest, key=lambda other: self._graph.similarity(claim, other))
            made.append(Comparison(fact, node, compare(self._night, claim, node, self._graph.similarity(claim, node))))
        if made and all(comparison.relation == "different" for comparison in made):
            made[:_ALWAYS_ASKED] = [self._by_earlier_value(claim, each) or each for each in made[:_ALWAYS_ASKED]]
        return made

    def _by_earlier_value(self, claim: Claim, comparison: Comparison) -> Comparison | None:
        """A change is often noted tersely, and a revert then reads more like the value before it."""
        fact = comparison.fact
        earlier = [value[0] for value in fact.values[:-1]]
        if not earlier and fact.core:
            earlier += cores.predecessors(self._night.ledger, fact.core.id)
        if not earlier or claim.order < max(map(order_of, fact.latest)):
            return None
        similarity = float(embed(self._night, earlier[-1:])[0] @ self._graph.vector(claim))
        finding = compare(self._night, claim, earlier[-1], similarity)
        related = finding.chances["same"]
        chances = {"same": 0.0, "changed": related, "different": 1 - related}
        return Comparison(fact, comparison.node, Finding(chances, finding.signals)) if related >= _REVERTED else None

    def _joins(self, claim: Claim, comparison: Comparison) -> bool:
        """A verbatim entry stays an operation of its own, and is not outdated before anyone has seen it."""
        marked = [other for other in comparison.fact.stating if other.entry.verbatim]
        if claim.entry.verbatim:
            return False
        # What may be only a musing must not retire a fact.
        changes = comparison.chance("changed") * (1 if claim.promoted_by else claim.lasting) >= _CHANGED
        return comparison.relation == "same" or (changes and not marked)

    def _add(self, claim: Claim, comparison: Comparison) -> Fact:
        fact = comparison.fact
        if comparison.relation == "same":
            fact.latest.append(claim)
        elif claim.order >= max(map(order_of, fact.latest)):
            fact.values.append([claim])
        else:
            fact.values.insert(len(fact.values) - 1, [claim])
        if comparison.chance(comparison.relation) <= fact.sureness or not fact.signals:
            fact.signals = comparison.finding.signals | comparison.finding.chances
        fact.sureness = min(fact.sureness, comparison.chance(comparison.relation))
        self._fact_of[id(claim)] = fact
        return fact

    def place(self, claim: Claim) -> None:
        made = self.comparisons(claim)
        for comparison in made:
            core = comparison.fact.core
            stands = core and any(node is core for node in comparison.fact.latest)
            if core and stands and is_echo(claim.text, core) and (core.verbatim or not claim.entry.verbatim):
                claim.left = f"It repeats core {ids.short(core.id)} word for word, which is no new evidence."
                return
        best = max((c for c in made if self._joins(claim, c)), key=lambda c: c.chance(c.relation), default=None)
        closest = best or min(made, key=lambda c: c.chance("different"), default=None)
        if closest:
            claim.signals |= closest.finding.signals | closest.finding.chances
        if best:
            fact = self._add(claim, best)
        else:
            fact = Fact([[claim]], signals=dict(claim.signals))
            if closest:
                fact.nearest = closest.node, closest.chance("different")
                fact.sureness = 1.0 if claim.entry.verbatim else closest.chance("different")
            self._begin(claim, fact)
        fact.touched = True
        fact.doubts += [(c.fact, c.chance("changed")) for c in made if c is not best and c.chance("changed") >= _DOUBT]


def judge(night: Night, graph: TopicGraph, claims: Sequence[Claim], known: Sequence[Fact]) -> Iterator[Fact]:
    """The facts that tonight's claims touch. Stopping early leaves later claims for the next sleep."""
    bench = Judge(night, graph, known)
    for done, claim in enumerate(claims, start=1):
        if night.has_used(_JUDGING_SHARE) and any(fact.touched for fact in bench.facts):
            break
        try:
            bench.place(claim)
        except PromptTooLong as error:
            claim.failed = str(error)
        night.progress("judging", done, len(claims))
    return (fact for fact in bench.facts if fact.touched)
