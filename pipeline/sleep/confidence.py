"""The chance that a whole operation is right. `auto_approve` trusts it; docs/quality.md has the table."""

from ...memory.records import Proposal
from .facts import BY_MODEL, Fact

# How often an operation is right when every judgement behind it is, by how it was worded.
_IF_WRITTEN, _IF_WARNED = 0.9, 0.6


def confidence(fact: Fact, proposal: Proposal) -> float:
    is_written = fact.latest.worded.by == BY_MODEL
    wording = _IF_WARNED if proposal.warnings else _IF_WRITTEN if is_written else 1.0
    lasting = max((claim.lasting for claim in fact.stating), default=1.0) if proposal.kind != "attach" else 1.0
    if fact.pending:
        # Its sureness is the earlier confidence, which has those in it already.
        return round(min(fact.sureness, lasting * wording), 3)
    return round(fact.sureness * lasting * wording, 3)
