"""Stage 5: the model words each fact, and the entry's own words stand in when its wording fails a check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from ...base.text import dates
from ...base.text.terms import content_terms, numbers, words
from ...memory.records import Core
from ...memory.review import rewording
from ..ask.asker import Asker
from ..night import Claim, Night
from . import check, diary

BY_MODEL, OWN_WORDS = "model", "own words"
_MOST_NOTES = 3
_REASON_TOKENS = 24
_DETAIL = re.compile(r"(?i)\b(?:because|since|so that|otherwise|due to|to avoid|or else)\b")
_REASON_WORDS = "instead of not no longer any more only now was before changed new old adds drops without"


class Statement(BaseModel):
    fact: str


class Reason(BaseModel):
    reason: str


@dataclass(frozen=True)
class Worded:
    text: str
    by: str = OWN_WORDS
    warnings: tuple[str, ...] = ()


def own_words(claim: Claim) -> str:
    return dates.resolve(diary.trim(claim.text), claim.entry.observed_at.date())


def room_for(*texts: str) -> int:
    """Tokens enough to copy the texts out, in any script."""
    return 24 + sum(len(text.encode()) // 2 for text in texts)


def lead_of(claims: Sequence[Claim]) -> Claim:
    """The claim that states the fact best: sure to be lasting, specific, and with little diary in it."""

    def merit(claim: Claim) -> float:
        text = diary.trim(claim.text)
        terms = content_terms(text)
        agreed = sum(len(terms & content_terms(other.text)) for other in claims if other is not claim) / len(claims)
        substance = min(len(terms - diary.WORDS), 8) - 0.3 * max(0, len(terms) - 14)
        return (
            4 * claim.lasting
            + 0.4 * substance
            + agreed
            + bool(numbers(text))
            + bool(_DETAIL.search(text))
            - 0.7 * len(terms & diary.WORDS)
        )

    return max(claims, key=merit)


def _adds_a_reason(text: str, known: str) -> bool:
    return (
        bool(_DETAIL.search(text))
        and not _DETAIL.search(known)
        and len(content_terms(text) - content_terms(known)) >= 2
    )


def _tidied(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}{'.' * note[-1].isalnum()}"


def _write(asker: Asker, notes: list[str], quoted: list[str]) -> Worded:
    """A second try sees the first note alone, which is the easier task."""
    fault = None
    for shown in (notes, notes[:1]):
        reply = asker.write("word", Statement, room_for(*shown), quoted, _tidied(shown[0]), notes=shown, fault=fault)
        text = "" if isinstance(reply, str) else reply.fact.strip()
        fault = reply if isinstance(reply, str) else check.fault(asker, text, shown, quoted)
        if not fault:
            # The examples' full stop is not the one that Chinese and Japanese use.
            return Worded(re.sub(r"\.$", "。", text) if shown[0].endswith("。") else text, BY_MODEL)
    return Worded(
        notes[0], OWN_WORDS, (f"The model's wording failed twice, so these are the entry's own words. {fault}",)
    )


def statement(night: Night, claims: Sequence[Claim]) -> Worded:
    if night.panel is None:
        return Worded(own_words(max(claims, key=lambda claim: len(claim.text))))
    lead = lead_of(claims)
    notes, quoted = [own_words(lead)], [lead.entry.id]
    if not night.uses("wording") or "\n" in notes[0]:  # Lists and code lose their shape in a sentence.
        return Worded(notes[0])
    for claim in claims:
        if len(notes) < _MOST_NOTES and _adds_a_reason(claim.text, " ".join(notes)):
            notes.append(own_words(claim))
            quoted.append(claim.entry.id)
    return _write(night.panel.asker, notes, quoted)


def restatement(night: Night, core: Core, claims: Sequence[Claim]) -> str | None:
    """The core with the reason that new evidence gives for it, if the model can add that and lose nothing."""
    fuller = next((claim for claim in claims if _adds_a_reason(claim.text, core.content)), None)
    if night.panel is None or not night.uses("wording") or core.verbatim or fuller is None:
        return None
    asker, notes, quoted = night.panel.asker, [core.content, own_words(fuller)], [core.id, fuller.entry.id]
    reply = asker.write("word", Statement, room_for(*notes), quoted, core.content, notes=notes, fault=None)
    text = "" if isinstance(reply, str) else reply.fact.strip()
    sound = _adds_a_reason(text, core.content) and not rewording.objection(core.content, text)
    return text if sound and not check.fault(asker, text, notes, quoted) else None


def reason(
    night: Night, text: str, quoted: Sequence[str], earlier: str | None = None, critique: str | None = None
) -> str:
    """The model's own reason as a sentence for a rationale, or nothing if it fails a check."""
    if night.panel is None or not night.uses("wording"):
        return ""
    reply = night.panel.asker.write(
        "reason", Reason, _REASON_TOKENS, quoted, statement=text, earlier=earlier, critique=critique
    )
    said = "" if isinstance(reply, str) else reply.reason.strip().rstrip(".")
    new, _, old = said.partition(" instead of ")
    backwards = earlier and not (
        content_terms(new) <= content_terms(f"{text} {_REASON_WORDS}") and content_terms(old) <= content_terms(earlier)
    )
    if backwards or words(said) == words(text) or check.invention(said, [text, earlier or "", _REASON_WORDS]):
        return ""
    return f"The model's reason: {said}."
