"""Stage 3: lasting, or passing chatter? What is left here stays in short-term and ages out."""

import re
from collections.abc import Sequence

from ...base.errors import PromptTooLong
from ...base.text.terms import content_terms, equivalent
from ...memory.records import Brief
from ...memory.store import ids
from ..ask import panel
from ..night import Claim, Night, judged_text_of, record_of, text_of
from . import hints
from .graph import TopicGraph

_LASTING = 0.5
_LASTING_IF_REPEATED = 0.15
# A hint lowers the bar without waiving it, or every aside on its subject would be kept.
_LASTING_IF_PROMOTED = 0.03
_REPEAT = 0.75
_SCRAP = re.compile(r"(?:#{1,6} |\$ |>>> |PS [^>]*> )[^\n]*")


def _is_repeated(graph: TopicGraph, claim: Claim) -> bool:
    """Said again in other words by something that itself looks lasting."""
    return any(
        graph.similarity(claim, other) >= _REPEAT
        and record_of(other).id != claim.entry.id
        and not equivalent(claim.text, text_of(other))
        and (not isinstance(other, Claim) or (other.lasting >= _LASTING_IF_REPEATED and not other.left))
        for other, _ in graph.neighbours(claim)
    )


def read_ahead(judges: panel.Panel, claims: Sequence[Claim]) -> dict[Claim, panel.Query]:
    """Ask the second opinion in one batch, which is faster. `decide` finds the answers on record."""
    queries = {claim: panel.Query("lasting", (judged_text_of(claim),), (claim.entry.id,)) for claim in claims}
    panel.opinions(judges.asker, list(queries.values()))
    return queries


def _weigh(night: Night, judges: panel.Panel, claims: Sequence[Claim]) -> None:
    queries = read_ahead(judges, claims)

    def weigh(claim: Claim) -> None:
        try:
            claim.lasting = claim.signals["lasting"] = judges.decide([queries[claim]])[0].chances["lasting"]
        except PromptTooLong as error:
            claim.failed = str(error)

    if claims:
        judges.weights()  # Any calibration happens once, before the work fans out.
    night.for_each("triage", weigh, claims)


def triage(night: Night, graph: TopicGraph, claims: Sequence[Claim], briefs: Sequence[Brief]) -> None:
    """Sets `left` on the claims that go no further. A verbatim mark outranks everything."""
    unmarked = [claim for claim in claims if not claim.entry.verbatim]
    for claim, (promotes, brief_id) in hints.match(night, graph, unmarked, briefs).items():
        if promotes:
            claim.promoted_by = brief_id
        else:
            claim.left = f"It matches a noise hint of brief {ids.short(brief_id)}."
    for claim in unmarked:
        if _SCRAP.fullmatch(claim.text) or not content_terms(claim.text):
            claim.left = "It is a scrap (a heading, a shell line or filler) that states nothing."
    if night.panel is None:
        return
    undecided = [claim for claim in unmarked if not claim.left]
    _weigh(night, night.panel, undecided)
    bars = {
        claim: _LASTING_IF_PROMOTED
        if claim.promoted_by
        else _LASTING_IF_REPEATED
        if _is_repeated(graph, claim)
        else _LASTING
        for claim in undecided
    }
    for claim, bar in bars.items():
        if claim.lasting < bar:
            claim.left = f"It reads as passing chatter ({1 - claim.lasting:.0%} sure)."
