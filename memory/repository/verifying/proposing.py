"""From a core's changed citations to the operation, if any, that a reviewer is offered."""

from collections.abc import Sequence
from itertools import pairwise

from ....base.errors import InvalidInput, Unsafe
from ...records import CARRIED, Core, Proposal, drafts
from ...store.ledger import Ledger
from .changes import Change

SOURCE = "verify"
VERIFIED_AT = "verified_at"
"""A key of an operation's `extra`: the commit that it was drafted against."""
_ONE_FACT = 240


def _revised(content: str, changes: Sequence[Change]) -> str:
    edits = []
    for change in changes:
        edits += [(*span, change.words) for span in change.spans]
    edits.sort()
    # Two constants that had one value, which the core states once.
    if any(first[1] > second[0] for first, second in pairwise(edits)):
        return content
    for start, end, words in reversed(edits):
        content = content[:start] + words + content[end:]
    return content


def _is_void(core: Core, changes: Sequence[Change], cited: int) -> bool:
    """A long core may be true for the most part, as may one that names anything else or introduces others."""
    gone = [change.gone for change in changes if change.gone]
    is_one_fact = len(core.content) <= _ONE_FACT and "\n" not in core.content and not core.content.endswith(":")
    code = core.content.split("`")[1::2]
    return len(gone) == cited and is_one_fact and all(any(literal in span for literal in gone) for span in code)


def proposal(ledger: Ledger, core: Core, changes: Sequence[Change], cited: int, commit: str) -> Proposal | None:
    """None if code can neither mend the core nor tell that nothing of it holds. Then the doubt is the question."""
    revised = _revised(core.content, changes)
    is_void = _is_void(core, changes, cited)
    if revised == core.content and not is_void:
        return None
    acted_on = [change for change in changes if change.spans or is_void]
    found = Proposal(
        kind="retire" if is_void else "supersede",
        content=revised,
        scope=core.scope,
        paths=core.paths,
        topic=core.topic,
        target_ids=(core.id,),
        rationale=" ".join(change.evidence for change in acted_on),
        warnings=tuple(change.evidence for change in changes if change not in acted_on),
        worded_by="own words",
        extra={VERIFIED_AT: commit, "commits": [each.commit for each in acted_on if each.commit], CARRIED: not is_void},
    )
    try:
        drafts.admitted(ledger, found)
    except (Unsafe, InvalidInput):
        return None
    return found
