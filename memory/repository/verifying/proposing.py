"""From a core's changed citations to the operation, if any, that a reviewer is offered."""

from collections.abc import Sequence
from itertools import pairwise

from ....base.errors import InvalidInput, Unsafe
from ....base.text.sentences import sentences
from ...records import CARRIED, VERIFIED_AT, Core, Proposal, drafts
from ...store.ledger import Ledger
from .changes import Change

SOURCE = "verify"
_ONE_FACT = 240
_LONGEST_LABEL = 3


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
    """Only if what is gone is its subject. Late in the sentence, in brackets or among others, it may be an example."""
    text, gone = core.content, changes[0].gone
    if gone is None or cited != 1 or len(changes) != 1:
        return False
    is_one_fact = len(text) <= _ONE_FACT and len(sentences(text)) == 1 and not text.endswith(":")
    label = text.partition(gone)[0]
    leads = sum(any(map(str.isalpha, word)) for word in label.split()) <= _LONGEST_LABEL and "(" not in label
    return is_one_fact and leads and all(gone in span for span in text.split("`")[1::2])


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
