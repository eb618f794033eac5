"""New words for a denied operation: the sound candidate that best meets every critique in the chain."""

import math
import re

from ...base.text.terms import content_terms, equivalent, share
from ..sleep import check, diary, word
from ..sleep.word import BY_MODEL, OWN_WORDS, Worded
from . import demands, edits
from .demands import Demand
from .denial import Denial

EDITED = "edited"
_FINALISTS = 8
_NEW_WORDS = 2
_WORDS_A_CHARACTER = 1 / 6.5
# The reviewer's own sentence, as in: write "…".
_DICTATION = re.compile(r"(?i)\b(?:say|read|write|use|try|be|to|with|like|about):? [\"“]([^\"”]{15,})[\"”]")


def _by_model(denial: Denial, demand: Demand, notes: list[str]) -> str | None:
    most = min(demand.most_words, demand.most_characters * _WORDS_A_CHARACTER)
    reply = denial.asker.write(
        "redraft",
        word.Statement,
        word.room_for(denial.text, *notes),
        denial.quoted,
        notes=notes,
        draft=denial.text,
        critiques=[each.critique for each in (*denial.earlier, denial)],
        most_words=max(3, int(most)) if most < math.inf else None,
    )
    return None if isinstance(reply, str) else reply.fact.strip()


def _merit(denial: Denial, repair: str, demand: Demand, text: str) -> float:
    """How well the text keeps the fact while doing as asked, judged from its terms."""
    terms, sourced = content_terms(text), content_terms(" ".join(denial.notes))
    drafted = content_terms(denial.text) - demand.unwanted - diary.WORDS
    facts = content_terms(" ".join(check.literals(denial.text))) & sourced - demand.unwanted
    kept, literal = share(drafted & sourced, terms), share(facts, terms)
    unfounded = len(terms - sourced - demand.wanted - content_terms(denial.critique)) / max(1, len(terms))
    breadth = share(sourced - demand.unwanted - diary.WORDS, terms)
    length = len(text) / len(denial.text)
    by_repair = {
        "add": 1.5 * breadth - 0.15 * length,
        "correct": (0.2 if demand.swaps else 1.5) * breadth - 0.3 * abs(length - 1),
        "shorten": literal - 1.2 * length,
    }
    return -6 * demand.shortfall(text) + 2 * kept + 1.5 * literal - 2 * unfounded + by_repair.get(repair, -0.2 * length)


def _soundness(denial: Denial, texts: list[str], premise: str) -> list[float]:
    """Whether each text stands as a lasting statement and follows from the premise, from 0 to 2."""
    if denial.asker.opinion is None:
        return [0.0] * len(texts)
    lasting = denial.asker.opine("lasting", [((text,), denial.quoted) for text in texts])
    entailed = denial.asker.opine("entailment", [((premise, text), denial.quoted) for text in texts])
    return [math.exp(a[0]) + math.exp(b[0]) for a, b in zip(lasting, entailed, strict=True)]


def rewrite(denial: Denial, repair: str, demand: Demand) -> Worded | None:
    """None if nothing is better than what was denied."""
    whole = [
        claim.entry.content
        for claim in denial.claims
        if content_terms(claim.entry.content) & demand.wanted - content_terms(" ".join(denial.notes))
    ]
    notes = [*denial.notes, *whole]
    made = dict.fromkeys(edits.candidates(denial.text, notes, denial.critique, demand), EDITED)
    made |= dict.fromkeys(notes, OWN_WORDS)
    allowed = [*notes, *(each.critique for each in (*denial.earlier, denial))]
    dictated = [
        text
        for text in _DICTATION.findall(denial.critique)
        if text not in denial.text
        and share(content_terms(text), content_terms(" ".join([*allowed[:-1], denial.text]))) >= 0.5
    ]
    if dictated and len(content_terms(dictated[-1])) >= 0.5 * len(content_terms(denial.text)) and repair != "add":
        return Worded(dictated[-1], "reviewer")
    written = denial.night.uses("wording") and _by_model(denial, demand, notes[-3:])
    if written and not check.invention(written, allowed, new_words=_NEW_WORDS):
        made[written] = BY_MODEL
    denied = [each.text for each in (*denial.earlier, denial)]
    merits = {
        text: _merit(denial, repair, demand, text) + 0.15 * (by == BY_MODEL)
        for text, by in made.items()
        if len(content_terms(text)) >= 2 and not any(equivalent(text, old) for old in denied)
    }
    # Where the critique gave nothing to check, cutting words out would only be a change for its own sake.
    checkable = demand.shortfall(denial.text) > 0
    merits = {
        text: merit
        for text, merit in merits.items()
        if (
            demand.shortfall(text) < demand.shortfall(denial.text)
            if checkable
            else made[text] != EDITED and not demand.shortfall(text)
        )
    }
    finalists = sorted(merits, key=lambda text: -merits[text])[:_FINALISTS]
    premise = edits.swapped(" ".join(notes), demand.swaps) + (f" {denial.critique}" if repair == "add" else "")
    soundness = dict(zip(finalists, _soundness(denial, finalists, premise), strict=True))
    if denial.asker.opinion:
        finalists = [
            text
            for text in finalists
            if soundness[text] > (1.3 if made[text] == BY_MODEL else 0.5) or made[text] == OWN_WORDS
        ]
    best = max(finalists, key=lambda text: merits[text] + 1.5 * soundness[text], default=None)
    if best is None:
        return None
    unmet = ("It does not do all that the critiques ask.",) if demand.shortfall(best) > 0.5 else ()
    return Worded(best, made[best], unmet)


def all_demands(denial: Denial, repair: str) -> Demand:
    """The chain's earlier demands, then those of the latest critique."""
    total = demands.standing(denial)
    for other, sentence in denial.further_repairs:
        if other != repair:
            total |= demands.demand(denial, other, sentence)
    return total | demands.demand(denial, repair, denial.critique)
