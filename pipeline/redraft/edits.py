"""Candidate wordings made by editing sentences, with no model."""

import re
from collections.abc import Iterator, Sequence

from ...base.text import sentences
from ...base.text.terms import content_terms
from .demands import Demand

_MOST_CLAUSES = 20
_DEPENDENT = re.compile(r"(?i)(?:because|since|which|although|though|after|until|otherwise|or|as|where|when)\b|\(")
_FILLER = re.compile(
    r"(?i)\b(?:really|very|basically|actually|simply|just|quite|currently|generally|essentially|absolutely|definitely"
    r"|of course|in fact|at all times|please|a total of|each and)\b,? ?"
)
_PREAMBLE = re.compile(
    r"(?i)^.{0,120}?\b(?:note[d]?|remember(?:ed)?|mind|aware|case|decided|agreed|found|learn(?:ed|t)|discovered|said|says"
    r"|mentioned|confirmed|out|is|was|mentioning|noting|knowing|ensure|sure|realised|realized|me|us) that,? "
)
_PREPOSITION = r"(?:\b(?:by|for|from|on|at|in|with|to|per|according to|as of|like|via|see|the|a|an|our)\s+)*"
_DICTATED = re.compile(r"(?i)\b(?:add|mention|say|note|state|include|specify|read|write|use|be)(?: that|:)\s+(.+)")


def _sentence(text: str) -> str:
    text = re.sub(r"\(\s*\)|\s+(?=[,.;](?:\s|$))|(?<=,),|^[,;:\s]+", "", re.sub(r" {2,}", " ", text))
    return sentences.standalone(re.sub(r"[,;:](?=\.$)", "", text))


def _leaves_a_fragment(kept: list[int], sentence_of: list[int]) -> bool:
    """Whether the tail of one sentence would stand beside another, without its own start."""
    beheaded = {sentence_of[i] for i in kept} - {sentence_of[i] for i in kept if sentence_of.index(sentence_of[i]) == i}
    return bool(beheaded) and len({sentence_of[i] for i in kept}) > 1


def shortenings(text: str) -> Iterator[str]:
    """The text with one run of clauses kept, or one run cut out."""
    numbered = [
        (n, part) for n, sentence in enumerate(sentences.sentences(text)) for part in sentences.clauses(sentence)
    ]
    sentence_of, parts = [n for n, _ in numbered[:_MOST_CLAUSES]], [part for _, part in numbered[:_MOST_CLAUSES]]
    for start in range(len(parts)):
        for end in range(start + 1, len(parts) + 1):
            for kept in (list(range(start, end)), [*range(start), *range(end, len(parts))]):
                if (
                    kept
                    and not (kept[0] and _DEPENDENT.match(parts[kept[0]]))
                    and not _leaves_a_fragment(kept, sentence_of)
                ):
                    whole = _sentence("".join(parts[i] for i in kept))
                    yield whole
                    yield _sentence(_FILLER.sub("", _PREAMBLE.sub("", whole)))
            if start and end < len(parts) and sentence_of[start - 1] == sentence_of[end]:
                yield _sentence("".join(parts[:start]).rstrip(", ") + " " + "".join(parts[end:]))


def without(text: str, unwanted: frozenset[str]) -> str:
    """The text without the words that hold these terms, and the little words that lead to them."""
    for token in re.findall(r"[^\s,;()]*[^\s,;().]", text):
        if content_terms(token) & unwanted:
            text = re.sub(rf"{_PREPOSITION}(?<!\w){re.escape(token)}(?!\w)", "", text, count=1)
    return _sentence(text)


def swapped(text: str, swaps: Sequence[tuple[str, str]]) -> str:
    for wrong, right in swaps:
        text = re.sub(
            rf"(?<![\w.]){re.escape(wrong)}(?!\.?\d|[a-z]{{3}})", right.replace("\\", r"\\"), text, flags=re.IGNORECASE
        )
    return text


def candidates(text: str, notes: Sequence[str], critique: str, demand: Demand) -> Iterator[str]:
    bases = [swapped(base, demand.swaps) for base in (text, *notes)]
    yield from bases
    if len(notes) > 1:
        yield " ".join(map(sentences.standalone, bases[1:]))
    extras = [sentence for note in notes for sentence in sentences.sentences(note)] + _DICTATED.findall(critique)
    for extra in extras:
        if content_terms(extra) & demand.wanted - content_terms(text):
            yield f"{sentences.standalone(bases[0])} {sentences.standalone(extra)}"
    for base in bases:
        yield from shortenings(base)
        if demand.unwanted:
            yield without(base, demand.unwanted)
