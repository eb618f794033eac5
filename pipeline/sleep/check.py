"""A model's words, held against their sources. Each check raises BadReply, with a sentence on what is wrong."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ...base.errors import BadReply
from ...base.text.literals import absent, unfounded
from ...base.text.terms import content_terms, script, share, words
from ...memory.review import rewording
from ..ask.asker import Asker

# Paraphrase is welcome, but most of a statement's words come from its sources.
_OWN_WORDS = 0.6
_FREE_WORDS = 2
_MARKS_OF_THE_PROMPT = ("note:", "draft:", "review:", "fact:", "keep:", "{", "}", "<|", "think>", "...", "…", "\ufffd")
_ENTAILED = 0.5


class Dropped(BadReply):
    """A second try can be told what to keep."""

    def __init__(self, lost: Sequence[str]) -> None:
        super().__init__(f"It drops {listed(lost)}.")
        self.lost = list(lost)


def listed(terms: Sequence[str]) -> str:
    return ", ".join(terms[:4])


def _most_repeats(text: str) -> int:
    found = words(text)
    return max(Counter(zip(found, found[1:], found[2:], strict=False)).values(), default=0)


def _is_degenerate(text: str, sources: str) -> bool:
    return _most_repeats(text) > max(1, _most_repeats(sources)) or len(text) > 1.3 * len(sources) + 40


def invents_nothing(text: str, sources: Sequence[str]) -> None:
    joined = "\n".join(sources)
    if not content_terms(text):
        raise BadReply("It is empty.")
    unseen = {char for char in text if char not in joined and unicodedata.category(char)[0] == "C"}
    if unseen or any(mark in text.lower() and mark not in joined.lower() for mark in _MARKS_OF_THE_PROMPT):
        raise BadReply("It holds text from the prompt.")
    if _is_degenerate(text, joined):
        raise BadReply("It repeats itself.")
    if script(text) not in {script(source) for source in sources}:
        raise BadReply("It is in another language.")
    invented = unfounded(text, joined)
    if invented:
        raise BadReply(f"It invents {listed(invented)}.")
    mine, theirs = content_terms(text), content_terms(joined)
    if len(mine - theirs) > _FREE_WORDS and share(mine, theirs) < _OWN_WORDS:
        raise BadReply("It has too little to do with its sources.")


def keeps_literals(text: str, source: str) -> None:
    lost = absent(source, text)
    if lost:
        raise Dropped(lost)


def entailment(asker: Asker, premise: str, text: str, quoted: Sequence[str]) -> tuple[float, float]:
    """The chances that the text follows from the premise, and that it contradicts it."""
    if words(text) == words(premise):
        return 1.0, 0.0
    if asker.opinion is None:
        flips = rewording.inverts(premise, text)
        return float(not flips), float(flips)
    entailed, _, contradicted = asker.opine("entailment", [((premise, text), quoted)])[0]
    return math.exp(entailed), math.exp(contradicted)


def follows(asker: Asker, text: str, sources: Sequence[str], quoted: Sequence[str]) -> None:
    if entailment(asker, " ".join(sources), text, quoted)[0] < _ENTAILED:
        raise BadReply("It does not follow from its sources.")


def warnings(text: str, sources: Sequence[str]) -> tuple[str, ...]:
    """For words that someone else wrote, where a check informs the reviewer and stops nothing."""
    if not sources:
        return ("It cites no entry.",)
    found = []
    invented = absent(text, "\n".join(sources))
    if invented:
        found.append(f"Its sources lack {listed(invented)}.")
    lost = min((absent(source, text) for source in sources), key=len)
    if lost:
        found.append(f"It drops {listed(lost)}.")
    if all(rewording.inverts(source, text) for source in sources):
        found.append("It may flip the meaning.")
    return tuple(found)
