"""One score for a model and its prompts: on the bundled scenarios, or on the user's own verdicts."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ...base.errors import InvalidInput, Refused
from ...base.progress import tracked
from ...memory.records import reviewed
from ..night import Night
from . import labelled, scoring
from .fit import reliability
from .replay import replay
from .reports import Evaluation
from .scenarios import Tally, play_critique, play_project, play_statement

MEASURES = {
    "scenarios": "memory F1",
    "realistic": "memory F1",
    "statements": "statements right",
    "tangled": "statements right",
    "critiques": "critiques obeyed",
    "verdicts": "agreement with your verdicts",
}
# For each, how a row is played, and the folder and part of the labelled set that it comes from.
_SETS: dict[str, tuple[Callable[[Night, Mapping[str, Any], Tally], None], str, labelled.Part | None]] = {
    "scenarios": (play_project, "projects", "test"),
    "realistic": (play_project, "realistic", None),
    "statements": (play_statement, "statements", None),
    "tangled": (play_statement, "tangled", None),
    "critiques": (play_critique, "redrafts", None),
}


def _play_verdicts(night: Night, first: int | None, tally: Tally) -> None:
    """Right is drafting again what was approved, and not drafting again what was turned down."""
    judged = reviewed.operation_ids(night.ledger)
    for draft in tracked(reviewed.drafts_of_sleeps(night.ledger, first), "replaying", night.progress):
        for difference in replay(night, draft).differences:
            old = difference.before
            if old and old.id in judged:
                if old.status == "approved":
                    grade = "right" if difference.change in ("same", "reworded") else "approved_but_lost"
                else:
                    grade = "denied_but_repeated" if difference.change == "same" else "right"
                tally.grades.append((grade, old.content))
    if not tally.grades:
        raise Refused("There are no verdicts on a sleep's drafts yet; review some first.")


def evaluate(night: Night, on: str, first: int | None) -> Evaluation:
    """`first` limits the projects, critiques or drafts. The bundled projects were not trained or fitted on."""
    if on not in MEASURES:
        raise InvalidInput(f"Evaluate on {', '.join(MEASURES)}, not {on!r}.")
    if first is not None and first < 1:
        raise InvalidInput(f"Evaluate at least 1, not {first}.")
    tally, started = Tally(), time.monotonic()
    if on == "verdicts":
        _play_verdicts(night, first, tally)
    else:
        play, folder, part = _SETS[on]
        for row in tracked(labelled.rows(folder, part)[:first], on, night.progress):
            play(night, row, tally)
    hits = [grade == "right" for grade, _ in tally.grades]
    score, low, high = scoring.with_interval(hits, as_f1=MEASURES[on] == "memory F1")
    return Evaluation(
        on=on,
        model=night.drafter.name,
        prompt_version=night.drafter.prompt_version,
        measure=MEASURES[on],
        score=score,
        low=low,
        high=high,
        grades=tuple(tally.grades),
        counts={**tally.counts, **night.drafter.spent, "seconds": round(time.monotonic() - started, 3)},
        reliability=reliability(tally.outcomes),
    )
