"""What bears on the meaning of a critique besides a model's reading: its vocabulary, and the draft itself."""

import re
from collections.abc import Sequence

from ...base.text import sentences
from ...base.text.terms import content_terms
from ..sleep import check, diary

_VOCABULARY = {
    "split": r"split\w*|conflat\w+|separate them|second fact"
    r"|(?:two|three) (?:\w+ )?(?:facts|cores|memories|operations)",
    "add": r"missing|omit(?:s|ted)|left out|leaves out|you dropped|restore|include|incomplete",
    "remove": r"remove|leave (?:out|off)|take out|omit|strip|invented|made up|fabricated",
    "correct": r"typo|incorrect|backwards|wrong (?:value|number|version|name)",
    "shorten": r"shorte[nr]|too long|verbose|wordy|concise|\d+ (?:char\w*|words)",
    "to_new_core": r"new[ _]core|its own core|still (?:true|valid|holds)|both (?:are )?true",
    "to_attach": r"attach(?:ed)?|duplicate|already|evidence",
    "to_supersede": r"supersedes?|replaces?|contradicts?|out ?(?:of )?dated?|obsolete|retire",
    "to_verbatim": r"verbatim|word for word|exact (?:word\w*|text)|as[- ]is|as written|unchanged",
    "retarget": r"wrong (?:core|target|memory|one)",
    "withdraw": r"withdraw|not worth|discard",
}
_DENIED = re.compile(r"(?i)(?:\b(?:not|no|never|nothing|instead of|rather than)|n't)(?: \w+){0,2} $")
_SAID, _RULED_OUT = 8.0, 0.3


def by_vocabulary(critique: str) -> dict[str, float]:
    """How much likelier each repair is for being named, or less likely for being ruled out."""
    odds = {}
    for repair, pattern in _VOCABULARY.items():
        found = list(re.finditer(rf"(?i)\b(?:{pattern})\b", critique))
        if found:
            odds[repair] = _RULED_OUT if all(_DENIED.search(critique[: match.start()]) for match in found) else _SAID
    return odds


def _takes_up_each_part(text: str, critique: str) -> bool:
    """Whether the draft joins statements, and the critique speaks of each in a clause of its own."""
    parts = [content_terms(part) for part in re.split(r"[.;] | and ", text)]
    own = [part.difference(*(other for other in parts if other is not part)) for part in parts]
    addressed = [
        {i for i, terms in enumerate(own) if terms & content_terms(said)} for said in sentences.clauses(critique)
    ]
    return min(map(len, parts)) >= 2 and len({min(each) for each in addressed if len(each) == 1}) > 1


def by_draft(text: str, notes: Sequence[str], critique: str) -> dict[str, float]:
    """How much likelier each repair is, given what the draft could be faulted for."""
    drafted, sourced, said = content_terms(text), content_terms(" ".join(notes)), content_terms(critique)
    missing, invented = sourced - drafted - diary.WORDS, drafted - sourced
    stated = content_terms(" ".join(check.literals(critique))) - drafted
    unfounded = content_terms(" ".join(check.literals(text))) - sourced
    parts = len(sentences.clauses(text))
    return {
        "split": 6.0 if _takes_up_each_part(text, critique) else 1.5 if parts > 1 or len(notes) > 1 else 0.1,
        "add": 4.0 if missing & said else 1.5 if missing or stated else 0.1,
        "remove": 3.0 if unfounded and not missing else 1.3 if parts > 1 else 0.4,
        "correct": 4.0 if unfounded and missing else 1.5 if invented or stated else 0.3,
        "shorten": 2.0 if len(text) > 140 else 1.0 if len(text) > 70 else 0.15,
        "to_verbatim": 1.5 if missing else 0.7,
    }
