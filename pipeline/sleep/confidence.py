"""The chance that a whole operation is right. `auto_approve` trusts it; docs/quality.md has the table."""

from ...base.text.sentences import sentences
from ...memory.records import Proposal
from .facts import BY_MODEL, Fact

# How often an operation is right when every judgement behind it is, by how it was worded.
_IF_WRITTEN, _IF_WARNED = 0.9, 0.6


def _is_written(fact: Fact, proposal: Proposal) -> bool:
    """Picking a sentence out of a story, or guessing when a rule ends, goes wrong about as often as the writer does."""
    claims = [] if proposal.kind == "attach" else fact.latest.claims[:1]
    is_picked = any(len(sentences(claim.text)) < len(sentences(claim.entry.content)) for claim in claims)
    is_end_guessed = any(claim.ends_at and not claim.entry.ends_at for claim in claims)
    return fact.latest.worded.by == BY_MODEL or is_picked or is_end_guessed


def confidence(fact: Fact, proposal: Proposal) -> float | None:
    if fact.pending and fact.pending.confidence is None:
        return None  # One more mention says nothing of words that no judge has weighed.
    wording = _IF_WARNED if proposal.warnings else _IF_WRITTEN if _is_written(fact, proposal) else 1.0
    lasting = max((claim.lasting for claim in fact.stating), default=1.0) if proposal.kind != "attach" else 1.0
    if fact.pending:
        # Its sureness is the earlier confidence, which has those in it already.
        return round(min(fact.sureness, lasting * wording), 3)
    return round(fact.sureness * lasting * wording, 3)
