"""What a critique asks for. A doubtful reading is no reading."""

import math
import string
from dataclasses import dataclass

from ...base.text.literals import holds, literals
from ...base.text.sentences import sentences
from ...memory.records import STATED
from ...models.boundary import ANSWERS
from .denial import Denial

REPAIRS = ANSWERS["repair"]
WORDING = ("split", "add", "remove", "correct", "shorten", "reword")
AIMING = ("to_attach", "to_supersede", "retarget", "merge")
_GROUPS = (WORDING, AIMING, ("to_new_core",), ("to_verbatim",), ("withdraw",), ("retire",))
_SURE = 0.45
# These lose something, so they need a clear request.
_CLEAR = {"withdraw": 0.7, "retire": 0.7}
_PLAUSIBLE = 0.15
_LEAST_REST = 0.2
_SURELY_ASKED_TOO = 0.85


@dataclass(frozen=True)
class Reading:
    repair: str
    chance: float
    """Of the repair, or of one like it."""


def _chances(denial: Denial, critique: str) -> dict[str, float]:
    asker = denial.night.asker
    if asker.opinion:
        logs = asker.opine("repair", [((critique,), denial.quoted)])[0]
    else:
        logs = asker.choose("repair", list(string.ascii_uppercase[: len(REPAIRS)]), denial.quoted, critique=critique)
    total = sum(map(math.exp, logs))
    chances = {repair: math.exp(log) / total for repair, log in zip(REPAIRS, logs, strict=True)}
    if denial.target is None and not denial.named:
        # With no old core in play, it is about the part of the draft that it names, or else all of it.
        names_a_part = any(holds(critique, literal) for literal in literals(denial.text))
        chances["remove" if names_a_part else "withdraw"] += chances.pop("retire")
    if denial.operation.kind == "new_core" and all(source.value == STATED for source in denial.operation.sources):
        # It stands alone already, so this can only be asked for a part of it.
        chances["split"] += chances.pop("to_new_core")
    return chances


def _best(chances: dict[str, float], group: tuple[str, ...]) -> Reading:
    own = {repair: chances.get(repair, 0.0) for repair in group}
    return Reading(max(own, key=lambda repair: own[repair]), min(1.0, sum(own.values())))


def _likeliest(chances: dict[str, float]) -> Reading:
    return max((_best(chances, group) for group in _GROUPS), key=lambda reading: reading.chance)


def main(denial: Denial) -> Reading | None:
    chances = _chances(denial, denial.critique)
    reading = _likeliest(chances)
    if denial.named_others and reading.chance < _SURELY_ASKED_TOO:
        return Reading(_best(chances, AIMING).repair, max(_SURE, _best(chances, AIMING).chance))
    return reading if reading.chance >= _CLEAR.get(reading.repair, _SURE) else None


def asks_to_reword(denial: Denial, lead_in: str) -> bool:
    """Dictated words look like a correction, so what comes before them is read alone."""
    return bool(lead_in.strip()) and _chances(denial, lead_in.strip())["reword"] >= _SURE


def if_not_aiming(denial: Denial) -> Reading | None:
    """Where no core fits, a critique that may also be about the words is taken so."""
    chances = _chances(denial, denial.critique)
    rest = max(_LEAST_REST, 1 - _best(chances, AIMING).chance)
    wording = _best(chances, WORDING)
    return Reading(wording.repair, wording.chance / rest) if wording.chance / rest >= _SURE else None


def other_wordings(denial: Denial, repair: str) -> list[str]:
    """The other changes of wording that the critique may well be asking for, likeliest first."""
    chances = _chances(denial, denial.critique)
    plausible = [other for other in WORDING if other != repair and chances[other] >= _PLAUSIBLE]
    return sorted(plausible, key=lambda other: -chances[other])


def also(denial: Denial, first: Reading) -> Reading | None:
    """A critique of several sentences may ask for other words, and for another kind or target too."""
    parts = sentences(denial.critique)
    for part in parts if len(parts) > 1 else ():
        reading = _likeliest(_chances(denial, part.strip()))
        is_other_sort = (reading.repair in WORDING) != (first.repair in WORDING)
        if is_other_sort and reading.chance >= _SURELY_ASKED_TOO and reading.repair not in (*_CLEAR, "split"):
            return reading
    return None
