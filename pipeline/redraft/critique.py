"""From a critique to the next attempt: read what it asks for, and carry that out."""

from dataclasses import replace

from ...base.errors import BadReply
from ...base.text.terms import equivalent
from ...memory.records import Proposal
from . import reading, repairs
from .denial import Denial


def _is_repeat(denial: Denial, proposal: Proposal) -> bool:
    for old in (each.operation for each in (*denial.earlier, denial)):
        is_aimed_alike = (old.kind, old.target_ids) == (proposal.kind, proposal.target_ids)
        if is_aimed_alike and equivalent(old.restated or old.content, proposal.restated or proposal.content):
            return True
    return False


def repaired(denial: Denial) -> list[Proposal]:
    """Raises BadReply if there is nothing better than what was denied."""
    first = reading.main(denial)
    if first is None:
        raise BadReply("It is not clear what the critique asks for.")
    second = reading.also(denial, first) if first.repair not in ("withdraw", "retire", "split") else None
    if second:
        wording, other = (first, second) if first.repair in reading.WORDING else (second, first)
        proposals = repairs.carry_out_both(denial, wording.repair, other.repair)
    else:
        try:
            proposals = repairs.carry_out(denial, first.repair)
        except repairs.NoCoreFits:
            first = reading.if_not_aiming(denial)
            if first is None:
                raise
            proposals = repairs.carry_out(denial, first.repair)
    if len(proposals) == 1 and _is_repeat(denial, proposals[0]):
        raise BadReply("It would be an earlier attempt again.")
    read_as = f"The critique was read as: {first.repair.replace('_', ' ')} ({first.chance:.0%} sure)."
    return [replace(p, confidence=round(first.chance, 3), rationale=f"{read_as} {p.rationale}") for p in proposals]
