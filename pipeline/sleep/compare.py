"""Stage 5: which known fact does a claim bear on, and how?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ...base.text.literals import absent
from ...base.text.terms import CODE_SPAN, content_terms, share
from ...memory.records import cores
from ..ask.asker import Asked
from ..ask.judge import Finding
from ..night import Night
from . import check, relate
from .facts import BY_MODEL, Claim, Fact, quoted_by, record_of
from .graph import LEAST_EDGE, TopicGraph

_MOST_ASKED, _MOST_ASKED_IF_VAGUE = 4, 5
# Past the first, a fact is asked about only if its edge is nearly the strongest, or nothing fits yet.
_NEARLY, _HALF = 0.85, 0.55
_FITS, _SURELY_THIS = 0.8, 0.1
# A fact that is taken for a repeat gets no core, which is worse than a second core for one fact.
SAME, _ONLY_REPEATS = 0.7, 0.85
# A false supersede is the worst error, but leaving both values current is an error too.
CHANGED, _SURELY_CHANGED = 0.7, 0.8
_CHANGED_IF_CLOSE, _CHANGED_IF_UNSAID, _CHANGED_IF_TOGETHER = 0.55, 0.85, 0.97
_CLOSE = 0.6
_CHANGED_FOR_GOOD = 0.53
DOUBT = 0.3
_REVERTED = 0.8
_MOSTLY, _FOLLOWS = 0.5, 0.7
_A_FEW_WORDS = 2
_ALIKE, _SURELY_SAME = 0.5, 0.96
# Shares of a fact's terms that a later edition keeps. The edition may be somewhat longer.
_EDITED, _BARELY_EDITED, _LONGER = 0.4, 0.85, 0.15
_LONG = 20
"""Terms."""
_RETRACTS, _SURELY_A_RETRACTION = 0.5, 0.85


@dataclass(frozen=True)
class Comparison:
    claim: Claim
    fact: Fact
    finding: Finding
    bar: float = CHANGED
    """The chance from which it counts as a change."""

    def chance(self, answer: str) -> float:
        return self.finding.chances[answer]

    @property
    def relation(self) -> str:
        # What may be only a musing must not retire a fact.
        is_meant = self.claim.promoted_by or self.claim.entry.replaces_id
        changed = self.chance("changed")
        if changed >= self.bar and (is_meant or changed * self.claim.lasting >= _CHANGED_FOR_GOOD):
            return "changed"
        # A note with no subject must be about some other fact.
        if self.finding.answer == "changed" and self.claim.lasting * self.claim.is_a("fragment") >= _FITS:
            return "changed"
        return "same" if self.chance("same") >= SAME else "different"

    @property
    def only_repeats(self) -> bool:
        return self.finding.only_repeats >= _ONLY_REPEATS

    @property
    def retracts(self) -> bool:
        """Both readings count: of the note alone, and of the note beside the fact."""
        return (self.finding.share("retracts") + self.claim.is_a("retraction")) / 2 >= _RETRACTS


def _only_rewords(night: Night, claim: Claim, fact: Fact, finding: Finding) -> bool:
    """A note does not outdate a fact that follows from it, or that it repeats another statement of."""
    may_replace = finding.chances["changed"] >= DOUBT and finding.share("replaces") >= _MOSTLY
    if not may_replace or absent(fact.text, claim.text) or night.asker.opinion is None:
        return False
    # A command that gained a flag holds the old one, and still outdates it.
    old, new = (set(CODE_SPAN.findall(text)) for text in (fact.text, claim.text))
    if old - new and new - old:
        return False
    quoted = quoted_by(claim, fact)
    if check.entailment(night.asker, claim.text, fact.text, quoted)[0] >= _FOLLOWS:
        # A garbled statement may hold the old fact, where its note does not.
        return check.entailment(night.asker, claim.quote, fact.text, quoted)[1] < _MOSTLY
    others = [other.text for other in fact.stating[-1:] if other.text != fact.text]
    return any(relate.relation(night, claim.quote, text, quoted).chances["same"] >= SAME for text in others)


def _is_torn_repeat(night: Night, claim: Claim, fact: Fact, finding: Finding) -> bool:
    """The judge is sure that it is this fact, but not whether it changed. It has no new value, and no contradiction."""
    is_torn = finding.chances["different"] <= _SURELY_THIS and DOUBT <= finding.chances["same"] < SAME
    if not is_torn or absent(claim.text, fact.text) or night.asker.opinion is None:
        return False
    return check.entailment(night.asker, fact.text, claim.text, quoted_by(claim, fact))[1] < DOUBT


def _stand_together(claim: Claim, fact: Fact) -> bool:
    """Neither is the newer, as with the lines of one file, and the note tells of no change."""
    return claim.entry.observed_at == fact.latest.order[0] and claim.is_a("clean") >= _MOSTLY and not claim.is_vague


def _is_new_edition(claim: Claim, fact: Fact, finding: Finding) -> bool:
    """The same line, edited. The judge is sure that it is this fact, but torn between a change and an addition."""
    old, new = content_terms(fact.text), content_terms(claim.text)
    kept = min(share(old, new), share(new, old) + _LONGER)
    if finding.chances["different"] > 1 - _FITS or kept < _EDITED or _stand_together(claim, fact):
        return False
    if old <= new and not absent(fact.text, claim.text):
        return False
    # The judge reads only the start of a long text.
    is_unread = kept >= _BARELY_EDITED and len(old) >= _LONG and bool(absent(fact.text, claim.text))
    replaces = finding.chances["changed"] * finding.share("replaces")
    return is_unread or replaces >= DOUBT


def _is_far_fetched(night: Night, claim: Claim, fact: Fact, finding: Finding) -> bool:
    """A rule that is wrongly taken for a repeat is lost, so one in quite other words must follow from the fact."""
    if finding.chances["same"] < SAME or claim.is_vague or not night.index.embedder.knows_meaning:
        return False
    if relate.likeness(night, claim.text, fact.text) >= _ALIKE or finding.chances["same"] >= _SURELY_SAME:
        return False
    return check.entailment(night.asker, fact.text, claim.text, quoted_by(claim, fact))[0] < _MOSTLY


def _without_the_story(night: Night, claim: Claim, fact: Fact, finding: Finding) -> Finding:
    """A story can leave the judge torn between a change and another fact, where its statement does not."""
    is_torn = DOUBT <= finding.chances["changed"] < CHANGED and finding.chances["same"] < DOUBT
    if not is_torn or claim.worded.by != BY_MODEL:
        return finding
    plainer = relate.relation(night, claim.text, fact.text, quoted_by(claim, fact))
    return plainer if plainer.chances["changed"] >= _SURELY_CHANGED else finding


def _bar(night: Night, claim: Claim, fact: Fact) -> float:
    """When two texts were written, and how alike they are, is evidence beside the judge's."""
    if _stand_together(claim, fact):
        topics = {claim.entry.topic, record_of(fact.latest.nodes[-1]).topic} - {None}
        # Under two headings, the same words are about two things.
        return math.inf if len(topics) > 1 else _CHANGED_IF_TOGETHER
    if claim.is_vague:
        return CHANGED
    if relate.likeness(night, claim.text, fact.text) >= _CLOSE:
        return _CHANGED_IF_CLOSE
    return _CHANGED_IF_UNSAID if claim.is_a("clean") >= _MOSTLY else CHANGED


def compare(night: Night, claim: Claim, fact: Fact) -> Comparison:
    """The judge sees the note's own words, in which a change or a retraction shows best."""
    quoted = quoted_by(claim, fact)
    finding = _without_the_story(night, claim, fact, relate.relation(night, claim.quote, fact.text, quoted))
    if claim.is_a("retraction") >= _SURELY_A_RETRACTION:
        # It repeats what it withdraws, so it can read as saying the same.
        different = finding.chances["different"]
        finding = replace(finding, chances={"same": 0.0, "changed": 1 - different, "different": different})
        finding = replace(finding, shares=finding.shares | {"retracts": 1.0})
    elif _only_rewords(night, claim, fact, finding):
        same = 1 - finding.chances["different"]
        says_more = len(content_terms(claim.text) - content_terms(fact.text)) > _A_FEW_WORDS
        shares = {"adds" if says_more else "same": 1.0}
        finding = Finding({"same": same, "changed": 0.0, "different": 1 - same}, finding.signals, shares)
    elif _is_torn_repeat(night, claim, fact, finding):
        different = finding.chances["different"]
        finding = replace(finding, chances={"same": 1 - different, "changed": 0.0, "different": different})
    elif _is_far_fetched(night, claim, fact, finding):
        finding = replace(finding, chances={"same": 0.5, "changed": 0.0, "different": 0.5})
    elif _is_new_edition(claim, fact, finding):
        different = finding.chances["different"]
        chances = {"same": 0.0, "changed": 1 - different, "different": different}
        finding = Finding(chances, finding.signals, {"replaces": 1.0})
    return Comparison(claim, fact, finding, _bar(night, claim, fact))


def _is_comparable(claim: Claim, fact: Fact) -> bool:
    """A passing rule and a standing one leave each other alone, and so do two claims of one entry."""
    ends_alike = claim.is_vague or bool(claim.ends_at) == bool(fact.ends_at)
    return bool(fact.values) and ends_alike and all(other.entry.id != claim.entry.id for other in fact.claims)


def _candidates(graph: TopicGraph, claim: Claim, fact_of: Mapping[int, Fact]) -> list[tuple[Fact, float]]:
    """Each fact with its strongest edge to the claim."""
    weights: dict[Fact, float] = {}
    for node, weight in graph.neighbours(claim):
        fact = fact_of.get(id(node))
        if fact and (weight >= LEAST_EDGE or claim.is_vague):
            weights.setdefault(fact, weight)
    comparable = ((fact, weight) for fact, weight in weights.items() if _is_comparable(claim, fact))
    return list(islice(comparable, _MOST_ASKED_IF_VAGUE if claim.is_vague else _MOST_ASKED))


def _as_revert(night: Night, comparison: Comparison) -> Comparison:
    """A note that says again what a fact said before its last change, changes it back."""
    claim, fact = comparison.claim, comparison.fact
    earlier = [(value.worded.text, value.record_ids) for value in fact.values[:-1]]
    if not earlier and fact.core:
        earlier = [(core.content, [core.id]) for core in cores.predecessors(night.ledger, fact.core.id)]
    if not earlier or claim.order < fact.latest.order:
        return comparison
    text, quoted = earlier[-1]
    finding = relate.relation(night, claim.quote, text, [claim.entry.id, *quoted])
    chance = finding.chances["same"]
    chances = {"same": 0.0, "changed": chance, "different": 1 - chance}
    return Comparison(claim, fact, Finding(chances, finding.signals)) if chance >= _REVERTED else comparison


def _worth_asking(claim: Claim, candidates: Sequence[tuple[Fact, float]], *, one_fits: bool) -> list[Fact]:
    """The candidates come strongest first."""
    if claim.is_vague and not one_fits:
        return [fact for fact, _ in candidates]
    least = _NEARLY if one_fits else _HALF
    return [fact for fact, weight in candidates if weight >= least * candidates[0][1]]


def _asking(claim: Claim, facts: Iterable[Fact]) -> list[Asked]:
    return [asked for fact in facts for asked in relate.asking(claim.quote, fact.text, quoted_by(claim, fact))]


def foresee(night: Night, graph: TopicGraph, claims: Sequence[Claim], fact_of: Mapping[int, Fact]) -> None:
    """What these claims will be asked, unless one of them changes what another bears on."""
    asked = []
    for claim in claims:
        if not claim.entry.replaces_id:
            asked += _asking(claim, _worth_asking(claim, _candidates(graph, claim, fact_of), one_fits=True))
    night.asker.foresee(asked)


def comparisons(night: Night, graph: TopicGraph, claim: Claim, fact_of: Mapping[int, Fact]) -> list[Comparison]:
    """With the facts at the claim's strongest edges. `fact_of` is by the identity of a node."""
    candidates = _candidates(graph, claim, fact_of)
    made: list[Comparison] = []
    while True:
        one_fits = any(1 - each.chance("different") >= _FITS for each in made)
        waiting = _worth_asking(claim, candidates, one_fits=one_fits)[len(made) :]
        if not waiting:
            break
        if made:
            night.asker.foresee(_asking(claim, waiting))
        made.append(compare(night, claim, waiting[0]))
    if made and all(each.relation == "different" for each in made):
        made[0] = _as_revert(night, made[0])
    return made
