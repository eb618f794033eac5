"""Stage 6: a model's words, held against the cited entries alone."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ...base.text.terms import content_terms, equivalent, identifiers, names, numbers, script, words
from ...memory.review import rewording
from ..ask.asker import Asker
from . import diary

_PROMPT_TEXT = re.compile(r"(?i)\b(?:note|draft|review|old|new|fact):|[{}]|<\||\|>|</?think>|\.\.\.|…|\ufffd")
# Words that a sentence needs and a jotted note leaves out.
_GLUE = content_terms(
    "use uses used run runs set need needs must require required keep kept store stored live lives go goes "
    "make made take takes has have per only most least allow allowed called named instead now"
)
_SAYS_WHEN = re.compile(r"(?i)\b(?:because|since|unless|except|only|otherwise|until|if|must|never|always)\b")
_ENTAILED = 0.6


def _listed(terms: set[str] | frozenset[str]) -> str:
    return ", ".join(sorted(terms)[:4])


def literals(text: str) -> frozenset[str]:
    return numbers(text) | identifiers(text) | names(text)


def _absent(wanted: str, text: str) -> set[str]:
    """The literals of `wanted` that the text lacks. An identifier's case matters, a name's does not."""
    return (
        set(numbers(wanted) - numbers(text))
        | {name for name in identifiers(wanted) if name not in text and name.lower() not in words(text)}
        | {name for name in names(wanted) if name.casefold() not in text.casefold()}
    )


def _spelt(terms: frozenset[str], text: str) -> set[str]:
    return {word for word in words(text) if content_terms(word) & terms}


def _loops(text: str, sources: str) -> bool:
    def most(sample: str) -> int:
        found = words(sample)
        return max(Counter(zip(found, found[1:], found[2:], strict=False)).values(), default=0)

    return most(text) > max(1, most(sources)) or len(text) > 1.3 * len(sources) + 40


def invention(text: str, sources: Sequence[str], *, new_words: int = 0) -> str | None:
    """What the text holds that its sources do not, as a sentence."""
    joined = "\n".join(sources)
    if not content_terms(text):
        return "It is empty."
    unseen = {char for char in text if char not in joined and unicodedata.category(char)[0] == "C"}
    if unseen or any(mark.casefold() not in joined.casefold() for mark in _PROMPT_TEXT.findall(text)):
        return "It holds text from the prompt."
    if _loops(text, joined):
        return "It repeats itself."
    if script(text) not in {script(source) for source in sources}:
        return "It is in another language."
    if invented := _absent(text, joined):
        return f"It invents {_listed(invented)}."
    if len(added := content_terms(text) - content_terms(joined) - _GLUE) > new_words:
        return f"It adds {_listed(_spelt(added, text))}."
    return None


def omission(text: str, lead: str) -> str | None:
    """What the text loses of the entry that states the fact, as a sentence."""
    kept, own = content_terms(text), words(lead)
    if lost := _absent(diary.trim(lead), text):
        return f"It drops {_listed(lost)}."
    # A story may be cut from the front, if it sounds like one; anywhere else only diary words may go.
    start = next(
        (i for i in range(len(own)) if content_terms(" ".join(own[i : i + 2])) & kept and content_terms(own[i]) & kept),
        0,
    )
    story = content_terms(" ".join(own[:start]))
    excused = story if len(story & diary.WORDS) >= max(2, len(story) / 3) else frozenset()
    if dropped := content_terms(lead) - kept - diary.WORDS - _GLUE - excused:
        return f"It drops {_listed(_spelt(dropped, lead))}."
    rest = " ".join(own[start:]) if excused else lead
    if lost := set(_SAYS_WHEN.findall(rest.lower())) - set(words(text)):
        return f"It drops {_listed(lost)}."
    if rewording.inverts(diary.trim(rest), text):
        return "It flips the meaning."
    return None


def is_entailed(asker: Asker, text: str, sources: Sequence[str], quoted: Sequence[str]) -> bool:
    if asker.opinion is None or any(
        equivalent(text, source) or " ".join(words(text)) == " ".join(words(source)) for source in sources
    ):
        return True
    entailed, _, _ = asker.opine("entailment", [((" ".join(sources), text), quoted)])[0]
    return math.exp(entailed) >= _ENTAILED


def fault(asker: Asker, text: str, sources: Sequence[str], quoted: Sequence[str], *, new_words: int = 0) -> str | None:
    """Why the text cannot stand for its sources, of which the first states the fact. None if it can."""
    found = invention(text, sources, new_words=new_words) or omission(text, sources[0])
    return found or (None if is_entailed(asker, text, sources, quoted) else "It does not follow from the note.")


def warnings(text: str, sources: Sequence[str]) -> tuple[str, ...]:
    """For words that someone else wrote, where a check informs the reviewer and stops nothing."""
    if not sources:
        return ("It cites no entry.",)
    invented, lost = _absent(text, "\n".join(sources)), min((_absent(s, text) for s in sources), key=len)
    flipped = all(rewording.inverts(source, text) for source in sources)
    found = [
        invented and f"Its sources lack {_listed(invented)}.",
        lost and f"It drops {_listed(lost)}.",
        flipped and "It may flip the meaning.",
    ]
    return tuple(str(warning) for warning in found if warning)
