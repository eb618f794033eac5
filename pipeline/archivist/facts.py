"""Judging candidates, and having the model write down those that last."""

from collections.abc import Sequence

from ...base.errors import PromptTooLong
from ...base.text.terms import content_terms
from ..ask.asker import Asker
from ..ask.panel import Panel, Query
from ..sleep import check, word
from .candidates import STANDING, Candidate
from .conversation import Role

_BARS = {"user": 0.5, "assistant": 0.8}
# "From now on" and its like say outright that the sentence is meant to last.
_BAR_IF_STANDING = 0.15


def _write(asker: Asker, candidate: Candidate) -> str | None:
    room = word.room_for(candidate.text, candidate.question or "")
    try:
        reply = asker.write("learn", word.Statement, room, (), note=candidate.text, question=candidate.question)
    except PromptTooLong:
        return None
    return None if isinstance(reply, str) else reply.fact.strip()


def _answer(asker: Asker, candidate: Candidate) -> str | None:
    """A question and its short answer as one statement. There are no own words to fall back on."""
    text, exchange = _write(asker, candidate), f"{candidate.question} {candidate.text}"
    if not text or "?" in text or check.invention(text, [exchange]) or check.omission(text, candidate.text):
        return None
    names_subject = len(content_terms(text) & content_terms(candidate.question or "")) >= 2
    return text if names_subject and check.is_entailed(asker, text, [exchange], ()) else None


def _worded(asker: Asker, candidate: Candidate) -> word.Worded:
    text = _write(asker, candidate)
    sound = text and not check.fault(asker, text, [candidate.text], ())
    return word.Worded(text, word.BY_MODEL) if text and sound else word.Worded(candidate.text)


def lasting(
    panel: Panel, role: Role, candidates: Sequence[Candidate], *, rewording: bool
) -> list[tuple[Candidate, word.Worded]]:
    stated = [(c, text) for c in candidates if (text := _answer(panel.asker, c) if c.question else c.text)]
    findings = panel.decide([Query("lasting", (text,), ()) for _, text in stated])
    kept = []
    for (candidate, text), finding in zip(stated, findings, strict=True):
        bar = _BAR_IF_STANDING if role == "user" and STANDING.search(candidate.quote) else _BARS[role]
        if finding.chances["lasting"] < bar:
            continue
        if candidate.question:
            kept.append((candidate, word.Worded(text, word.BY_MODEL)))
        else:
            kept.append((candidate, _worded(panel.asker, candidate) if rewording else word.Worded(text)))
    return kept
