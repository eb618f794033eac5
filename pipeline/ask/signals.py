"""The signals that the two closed questions are decided on."""

import math
from collections.abc import Sequence

from ...base.text.terms import content_terms, identifiers, is_negated, names, numbers, share, words
from .weights import Signals

RELATIONS = ("same", "changed", "different")
LASTING = ("lasting", "chatter")
VOTES = {"relation": ("judge", RELATIONS), "lasting": ("triage", ("Yes", "No"))}
"""For each question, the chat model's template and the first words of its answers."""

FINER = {
    "same": ("same", "adds"),
    "changed": ("replaces", "amends", "retracts"),
    "different": ("different",),
    "lasting": ("clean", "messy", "several", "fragment", "temporary", "retraction"),
    "chatter": ("guess", "plan", "status"),
}
"""The second opinion's answers that make up each of those."""

# No single model's certainty may swamp the rest.
_LEAST_LOG_PROBABILITY = -8.0


def from_model(source: str, answers: Sequence[str], log_probabilities: Sequence[float]) -> Signals:
    pairs = zip(answers, log_probabilities, strict=True)
    return {f"{source}_{answer}": max(value, _LEAST_LOG_PROBABILITY) for answer, value in pairs}


def _differ(first: frozenset[str], second: frozenset[str]) -> float:
    return float(bool(first - second and second - first))


def _swaps(later: str, earlier: str) -> Signals:
    """Two sentences of one pattern: do they part at the subject, or only after it, at the value?"""
    new, old = words(later), words(earlier)
    shortest = max(1, min(len(new), len(old)))
    start, end = (
        next((i for i, (a, b) in enumerate(zip(x, y, strict=False)) if a != b), shortest)
        for x, y in ((new, old), (new[::-1], old[::-1]))
    )
    return {"same_start": start / shortest, "same_end": end / shortest}


def of_pair(later: str, earlier: str, similarity: float) -> Signals:
    new, old = content_terms(later), content_terms(earlier)
    named = [frozenset(map(str.casefold, identifiers(text) | names(text))) for text in (later, earlier)]
    return {
        "similarity": similarity,
        "later_in_earlier": share(new, old),
        "earlier_in_later": share(old, new),
        "numbers_differ": _differ(numbers(later), numbers(earlier)),
        "numbers_shared": float(bool(numbers(later) & numbers(earlier))),
        "names_differ": _differ(*named),
        "names_shared": float(bool(named[0] & named[1])),
        "negation_differs": float(is_negated(later) != is_negated(earlier)),
        **_swaps(later, earlier),
    }


def of_note(note: str) -> Signals:
    return {
        "length": math.log1p(len(words(note))),
        "question": float("?" in note),
        "literals": float(bool(numbers(note) or identifiers(note) or names(note))),
    }
