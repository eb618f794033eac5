"""Judging candidates, and having the model write down those that last."""

from collections.abc import Sequence

from ...base.errors import BadPrompt, BadReply
from ...base.text.terms import content_terms
from ..ask.asker import Asker
from ..ask.judge import Judge, Query
from ..sleep import check
from ..sleep.facts import BY_MODEL, Worded
from .candidates import STANDING, Candidate
from .conversation import Role

_BARS = {"user": 0.5, "assistant": 0.8}
# "From now on" and its like say outright that the sentence is meant to last.
_BAR_IF_STANDING = 0.15


def _written(asker: Asker, candidate: Candidate) -> str | None:
    """None if the wording fails a check."""
    said = f"{candidate.question or ''} {candidate.text}".strip()
    try:
        text = " ".join(asker.statements("learn", [said], (), note=candidate.text, question=candidate.question))
        check.invents_nothing(text, [said])
        check.keeps_literals(text, candidate.text)
        check.follows(asker, text, [said], ())
    except (BadReply, BadPrompt):
        return None
    return text


def _answer(asker: Asker, candidate: Candidate) -> str | None:
    """A question and its short answer as one statement. There are no own words to fall back on."""
    text = _written(asker, candidate)
    if not text or "?" in text:
        return None
    names_subject = len(content_terms(text) & content_terms(candidate.question or "")) >= 2
    return text if names_subject and content_terms(text) & content_terms(candidate.text) else None


def _worded(asker: Asker, candidate: Candidate) -> Worded:
    text = _written(asker, candidate)
    return Worded(text, BY_MODEL) if text else Worded(candidate.text)


def lasting(
    judge: Judge, role: Role, candidates: Sequence[Candidate], *, rewording: bool
) -> list[tuple[Candidate, Worded]]:
    texts = [_answer(judge.asker, each) if each.question else each.text for each in candidates]
    stated = [(candidate, text) for candidate, text in zip(candidates, texts, strict=True) if text]
    findings = judge.decide([Query("lasting", (text,), ()) for _, text in stated])
    kept = []
    for (candidate, text), finding in zip(stated, findings, strict=True):
        bar = _BAR_IF_STANDING if role == "user" and STANDING.search(candidate.quote) else _BARS[role]
        if finding.chances["lasting"] < bar:
            continue
        if candidate.question:
            kept.append((candidate, Worded(text, BY_MODEL)))
        else:
            kept.append((candidate, _worded(judge.asker, candidate) if rewording else Worded(text)))
    return kept
