"""A core with one of its values exchanged for the note's, for when the writer will not keep the rest of it."""

import re

from ...base.errors import BadReply
from ...base.text.literals import absent, holds, literals
from ...base.text.terms import numbers
from ..night import Night
from . import check, relate
from .facts import Claim, Fact, quoted_by

_MOST_VALUES = 5
_FITS = 0.6
_LEAD = 3.5
"""The odds of the best place, over those of the next."""


def _in_place_of(old: str, new: str, text: str) -> str | None:
    # A number may have its unit joined to it.
    end = r"(?![.:]?\d)" if old[0].isdigit() else r"(?!\w)"
    unit = new.lstrip("0123456789.")
    if unit.isalpha() and unit != new and old[-1].isdigit():
        end = rf" ?{unit}\b"  # "50MB" takes the place of both words of "25 MB", and of no other quantity.
    exchanged, count = re.subn(rf"(?<![\w.:]){re.escape(old)}{end}", lambda _: new, text)
    return exchanged if count == 1 else None


def _fit(night: Night, claim: Claim, fact: Fact, text: str) -> float:
    quoted = quoted_by(claim, fact)
    found = relate.relation(night, claim.quote, text, quoted)
    # A terse note names no subject that its value could be tied to.
    contradicted = 0.0 if claim.is_vague else check.entailment(night.asker, text, claim.text, quoted)[1]
    return found.chances["same"] * (1 - contradicted)


def exchanged(night: Night, claim: Claim, fact: Fact) -> str:
    """The note must have one new value, and the judge must find one place for it. Raises BadReply."""
    new = absent(claim.text, fact.text)
    # A number takes the place of a number, and a name that of a name.
    is_a_number = any(literal[0].isdigit() for literal in new)
    new = [literal for literal in new if literal[0].isdigit() == is_a_number]
    old = sorted(literal for literal in literals(fact.text) if literal[0].isdigit() == is_a_number)
    if len(new) != 1 or len(old) > _MOST_VALUES or night.asker.opinion is None or not night.uses("wording"):
        raise BadReply("It is not a change of one value.")
    # A value that the statement repeats stays, unless the note is terse and names it as the old one.
    named = [value for value in old if holds(claim.quote, value) or numbers(value) & numbers(claim.quote)]
    places = named if claim.is_vague and named else [value for value in old if not holds(claim.text, value)]
    texts = filter(None, (_in_place_of(value, new[0], fact.text) for value in places))
    fits = {text: _fit(night, claim, fact, text) for text in texts}
    best, second = sorted([0.0, 0.0, *fits.values()], reverse=True)[:2]
    if best < _FITS or best * (1 - second) < _LEAD * second * (1 - best):
        raise BadReply("It is not clear which value it changes.")
    return max(fits, key=lambda text: fits[text])
