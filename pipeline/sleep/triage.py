"""Stage 4: lasting, or passing? What is left here stays in short-term and ages out."""

import re
from collections.abc import Sequence

from ...base.text.terms import content_terms, equivalent
from ...memory.records import Brief
from ...memory.store import ids
from ..night import Night
from . import hints
from .facts import Claim, record_of, text_of
from .graph import TopicGraph

# Most status reports read a little like a story with a lesson, and few clean statements read like status.
_LASTING_IF_CLEAN, _LASTING_IF_MESSY = 0.4, 0.55
_LASTING_IF_REPEATED = 0.3
# A hint lowers the bar without waiving it, or every aside on its subject would be kept.
_LASTING_IF_PROMOTED = 0.03
_REPEAT, _MOSTLY = 0.75, 0.5
_SCRAP = re.compile(r"(?:#{1,6} |\$ |>>> |PS [^>]*> )[^\n]*")
_READS_AS = {"guess": "a guess or a question", "plan": "a plan", "status": "passing chatter or today's status"}


def lowest_bar(briefs: Sequence[Brief]) -> float:
    return _LASTING_IF_PROMOTED if any(brief.promote_hints for brief in briefs) else _LASTING_IF_REPEATED


def is_vouched_for(claim: Claim) -> bool:
    """Its author said what it is for, so that need not be guessed."""
    return bool(claim.entry.verbatim or claim.entry.replaces_id or claim.entry.ends_at)


def leave_if_scrap(claim: Claim) -> None:
    if not is_vouched_for(claim) and (_SCRAP.fullmatch(claim.quote) or not content_terms(claim.quote)):
        claim.left = "It is a scrap (a heading, a shell line or filler) that states nothing."


def _is_repeated(graph: TopicGraph, claim: Claim) -> bool:
    """Said again in other words by something that itself looks lasting."""
    return any(
        graph.similarity(claim, other) >= _REPEAT
        and record_of(other).id != claim.entry.id
        and not equivalent(claim.text, text_of(other))
        and (not isinstance(other, Claim) or (other.lasting >= _LASTING_IF_REPEATED and not other.left))
        for other, _ in graph.neighbours(claim)
    )


def _bar(night: Night, graph: TopicGraph, claim: Claim) -> float:
    if claim.promoted_by:
        return _LASTING_IF_PROMOTED
    if _is_repeated(graph, claim):
        return _LASTING_IF_REPEATED
    is_clean = claim.reading is None or night.asker.opinion is None or claim.is_a("clean") >= _MOSTLY
    return _LASTING_IF_CLEAN if is_clean else _LASTING_IF_MESSY


def triage(night: Night, graph: TopicGraph, claims: Sequence[Claim], briefs: Sequence[Brief]) -> None:
    """Sets `left` on the claims that go no further."""
    doubted = [claim for claim in claims if not is_vouched_for(claim)]
    for claim, (promotes, brief_id) in hints.match(night, graph, doubted, briefs).items():
        if promotes:
            claim.promoted_by = brief_id
        else:
            claim.left = f"It matches a noise hint of brief {ids.short(brief_id)}."
    passing = [claim for claim in doubted if not claim.left and claim.lasting < _bar(night, graph, claim)]
    for claim in passing:
        assert claim.reading is not None
        claim.left = (
            f"It reads as {_READS_AS[claim.reading.likeliest('chatter')]} ({claim.lasting:.0%} likely to last)."
        )
