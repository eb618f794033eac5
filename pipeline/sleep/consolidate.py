"""Stage 6: each claim takes its place among the facts, oldest first. Doubt keeps both."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import BadReply
from ...base.text.diffs import inserted
from ...base.text.echoes import is_echo
from ...base.text.literals import absent
from ...base.text.terms import content_terms, equivalent, names
from ...memory.records import Core
from ...memory.store import ids
from ..ask.judge import Finding
from ..night import Night
from . import check, relate, revise
from .compare import DOUBT, Comparison, compare, comparisons, foresee
from .facts import BY_MODEL, Claim, Fact, Node, Value, Worded, failing_alone
from .graph import TopicGraph, named_core

_ADDS = 0.5
_CANNOT_STAND_ALONE = 0.6
# A jotted change that names its subject reads much like one that does not, and to leave it loses a fact.
_SURELY_A_FRAGMENT = 0.85
_AS_SURE = 0.1
_FORESEEN = 4
"""Claims. Few, since an answer is wasted if its fact has changed by their turn."""


def _is_echo_of(claim: Claim, core: Core) -> bool:
    """The same words are news if they come with a verbatim mark or a later end."""
    end = claim.entry.ends_at
    is_news = (claim.entry.verbatim and not core.verbatim) or (end and core.ends_at and end > core.ends_at)
    return not is_news and is_echo(claim.quote, core.content)


def _gained(shorter: str, longer: str) -> str:
    """The judge overlooks an item that is slipped into a line, or cut from it."""
    words = inserted(shorter, longer)
    return words if content_terms(words) - content_terms(shorter) else ""


class Memory:
    """The facts near tonight's claims, as the claims leave them."""

    def __init__(self, night: Night, graph: TopicGraph, known: Sequence[Fact]) -> None:
        self._night, self._graph = night, graph
        self.facts = list(known)
        self._fact_of: dict[int, Fact] = {}
        for fact in known:
            self._fact_of |= {id(node): fact for value in fact.values for node in value.nodes}
        for node in graph.nodes:
            if isinstance(node, Core) and id(node) not in self._fact_of:
                self._begin(node)

    def _begin(self, node: Node) -> Fact:
        fact = self._fact_of[id(node)] = Fact([Value.of(node)])
        self.facts.append(fact)
        return fact

    def _restated(self, comparison: Comparison, lacking: set[str]) -> Worded:
        claim, fact = comparison.claim, comparison.fact
        known = fact.latest.worded
        if fact.latest.verbatim:
            raise BadReply("That one keeps its exact words.")
        # A story that only repeats a fact can leave a stray literal in its statement, which is then no new fact.
        is_retold = comparison.only_repeats and claim.text != claim.quote
        try:
            worded = revise.extended(self._night, claim, fact, may_append=not is_retold)
        except BadReply:
            if not is_retold:
                raise
            return known.warned(f"It reads as a repeat, but the fact lacks {check.listed(sorted(lacking))}.")
        if equivalent(worded.text, known.text):
            return known
        return replace(worded, warnings=known.warnings + worded.warnings)

    def _confirm(self, comparison: Comparison) -> None:
        """Evidence alone, if the fact holds all that the claim says. Else the fact is restated with it."""
        claim, value = comparison.claim, comparison.fact.latest
        known = value.worded
        lacking = set(absent(claim.text, known.text))
        if comparison.only_repeats:
            lacking -= names(claim.text)  # Such as who said so this time. The operation lists them as dropped.
        is_as_written = claim.text == claim.quote
        if lacking or comparison.finding.share("adds") >= _ADDS or (is_as_written and _gained(known.text, claim.text)):
            value.worded = self._restated(comparison, lacking)
        elif is_as_written and (cut := _gained(claim.text, known.text)):
            warning = f'An entry has these very words without "{cut}". See whether that part still holds.'
            value.worded = known.warned(warning)
        value.nodes.append(claim)

    def _change(self, comparison: Comparison, worded: Worded | None = None) -> None:
        """Which is the later is settled here, by time, and never by a model."""
        claim, fact = comparison.claim, comparison.fact
        if claim.order < fact.latest.order and not claim.entry.replaces_id:
            fact.values.insert(len(fact.values) - 1, Value.of(claim))
            return
        worded = worded or revise.changed(self._night, claim, fact, comparison.finding)
        is_revised = worded is not claim.worded and worded.by == BY_MODEL
        carried = is_revised and bool(fact.latest.core or fact.latest.carried)
        # A terse change to a passing rule passes with it.
        claim.ends_at = claim.ends_at or (fact.ends_at if claim.is_vague else None)
        fact.values.append(replace(Value.of(claim), worded=worded, carried=carried))
        self._overrule(fact, list(fact.retractions), f"Entry {ids.short(claim.entry.id)} changes what it withdrew.")

    def _retract(self, comparison: Comparison) -> None:
        claim, fact = comparison.claim, comparison.fact
        if worded := revise.instead(self._night, claim, fact):
            self._change(comparison, worded)
        elif fact.latest.core:
            fact.retractions.append(claim)
        else:
            withdrawn = fact.values.pop().claims
            for each in withdrawn:
                each.left = f"Entry {ids.short(claim.entry.id)} withdraws it."
            claim.left = f"It withdraws entry {ids.short(withdrawn[-1].entry.id)}, so neither is kept."
            fact.cancelled += [*withdrawn, claim]

    def _join(self, comparison: Comparison) -> Fact | None:
        """Raises BadReply if no wording holds both, and then nothing has changed."""
        claim, fact, relation = comparison.claim, comparison.fact, comparison.relation
        if relation == "same":
            self._confirm(comparison)
            if claim.order >= fact.latest.order:
                earlier = [each for each in fact.retractions if each.order < claim.order]
                self._overrule(fact, earlier, f"Entry {ids.short(claim.entry.id)} confirms what it withdrew.")
        elif comparison.retracts and claim.order < fact.latest.order and not claim.entry.replaces_id:
            claim.left = "What it withdraws has been confirmed since."
            return None
        elif comparison.retracts:
            self._retract(comparison)
        else:
            self._change(comparison)
        if comparison.chance(relation) <= fact.sureness or not fact.signals:
            fact.signals = comparison.finding.signals | comparison.finding.chances
        fact.sureness = min(fact.sureness, comparison.chance(relation))
        self._fact_of[id(claim)] = fact
        return fact

    def _overrule(self, fact: Fact, retractions: Sequence[Claim], why: str) -> None:
        for retraction in retractions:
            retraction.left = why
            fact.retractions.remove(retraction)

    def _set_beside(self, claim: Claim, made: Sequence[Comparison]) -> Fact | None:
        """As a fact of its own, unless it means nothing alone."""
        closest = min(made, key=lambda each: each.chance("different"), default=None)
        is_in_doubt = any(each.chance("changed") >= DOUBT for each in made)
        if claim.is_a("retraction") >= _CANNOT_STAND_ALONE and not is_in_doubt:
            claim.left = "It withdraws something, and no core or entry was found that says it."
            return None
        is_meant = claim.promoted_by or claim.entry.replaces_id or claim.entry.ends_at
        if claim.is_a("fragment") >= _SURELY_A_FRAGMENT and not (is_in_doubt or is_meant):
            claim.left = "It does not name its subject, and no core was found that it is about."
            return None
        fact = self._begin(claim)
        fact.signals = dict(claim.signals)
        if closest:
            fact.nearest = closest.fact, closest.chance("different")
            fact.sureness = 1.0 if claim.entry.verbatim else closest.chance("different")
        return fact

    def _named(self, claim: Claim) -> Fact | None:
        """The fact that the claim's author said it changes. Of an entry's statements, only the likest does."""
        core = named_core(self._night, claim)
        if core is None:
            return None
        named = next((fact for fact in self.facts if fact.core and fact.core.id == core.id), None)
        if named is None:
            return None
        siblings = [node for node in self._graph.nodes if isinstance(node, Claim) and node.entry is claim.entry]
        likest = max(siblings, key=lambda each: relate.likeness(self._night, each.text, named.text))
        is_placed = any(other.entry.id == claim.entry.id for other in named.claims)
        return named if likest is claim and not is_placed else None

    def _comparisons(self, claim: Claim) -> list[Comparison]:
        named = self._named(claim)
        if named is None:
            return comparisons(self._night, self._graph, claim, self._fact_of)
        # Its author said which core it changes. The judge only says in what way.
        finding = compare(self._night, claim, named).finding
        return [Comparison(claim, named, Finding({"same": 0.0, "changed": 1.0, "different": 0.0}, {}, finding.shares))]

    def foresee(self, claims: Sequence[Claim]) -> None:
        # If it fails, each is asked alone.
        with failing_alone([]):
            foresee(self._night, self._graph, claims, self._fact_of)

    def place(self, claim: Claim) -> None:
        made = self._comparisons(claim)
        for comparison in made:
            core = comparison.fact.latest.core
            if core and _is_echo_of(claim, core):
                claim.left = f"It repeats core {ids.short(core.id)} word for word, which is no new evidence."
                return
        best = _best(list(filter(_may_join, made)))
        closest = best or min(made, key=lambda each: each.chance("different"), default=None)
        if closest:
            claim.signals |= closest.finding.signals | closest.finding.chances
        try:
            fact = self._join(best) if best else self._set_beside(claim, made)
        except BadReply as fault:
            warning = f"No wording joins it with the closest fact, so it stands beside that. {fault}"
            claim.worded = claim.worded.warned(warning)
            fact = self._set_beside(claim, made)
        if fact:
            fact.touched = True
            others = [each for each in made if each.fact is not fact and not claim.left]
            fact.doubts += [(c.fact, c.chance("changed")) for c in others if c.chance("changed") >= DOUBT]


def _best(made: Sequence[Comparison]) -> Comparison | None:
    """Of those that the judge is about as sure of, the one at the strongest edge."""
    surest = max((each.chance(each.relation) for each in made), default=0.0)
    return next((each for each in made if each.chance(each.relation) >= surest - _AS_SURE), None)


def _may_join(comparison: Comparison) -> bool:
    """A verbatim entry stays an operation of its own, and is not outdated before anyone has seen it."""
    claim, fact = comparison.claim, comparison.fact
    if claim.ends_at and not fact.ends_at and comparison.relation == "changed":
        return False  # The standing rule must outlive the passing one.
    if claim.entry.verbatim:
        return bool(claim.entry.replaces_id) and comparison.relation == "changed"
    if comparison.relation == "changed":
        return not fact.latest.verbatim or bool(fact.latest.core)
    return comparison.relation == "same" and claim.is_a("retraction") < _CANNOT_STAND_ALONE


def consolidate(night: Night, graph: TopicGraph, claims: Sequence[Claim], known: Sequence[Fact]) -> list[Fact]:
    """The facts that tonight's claims touch. Stopping early leaves later claims for the next sleep."""
    memory = Memory(night, graph, known)
    for done, claim in enumerate(claims):
        # An entry is drafted whole or not at all.
        starts_an_entry = claim.entry is not claims[done - 1].entry
        if night.is_over and starts_an_entry and any(fact.touched for fact in memory.facts):
            break
        if done % _FORESEEN == 0:
            memory.foresee(claims[done : done + _FORESEEN])
        with failing_alone([claim]):
            memory.place(claim)
        night.progress("judging", done + 1, len(claims))
    return [fact for fact in memory.facts if fact.touched]
