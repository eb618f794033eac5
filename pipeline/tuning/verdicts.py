"""A user's verdicts as labels, and weights fitted with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from ...base.errors import Refused
from ...base.progress import Progress
from ...memory.records import STATED, Operation, cores, drafts, reviewed
from ...memory.search.vectors import Embedder
from ...memory.store.ledger import Ledger
from ..ask.asker import Asker
from ..ask.judge import Query
from ..ask.weights import Weights
from . import calibrate
from .calibrate import Sample
from .reports import Calibration

_LEAST_LABELS = 15
# The user's own notes say more about their next notes than the bundled set does.
_OWN_WEIGHT = 3


def _labels_of(ledger: Ledger, last: Operation) -> Iterator[tuple[Query, str]]:
    """How a chain ended says what its first attempt should have been."""
    stated = next((source for source in last.sources if source.value == STATED), None)
    if stated is None or last.kind == "verbatim":
        return
    yield Query("lasting", (stated.quote,), (stated.entry_id,)), "lasting" if last.status == "approved" else "chatter"
    if last.status == "approved":
        aimed_at = {i for attempt in (*drafts.earlier_attempts(ledger, last), last) for i in attempt.target_ids}
        for core in cores.by_ids(ledger, aimed_at):
            said = next((wording.content for wording in cores.wordings(ledger, core.id)), core.content)
            relation = {"attach": "same", "supersede": "changed"}.get(last.kind) if core.id == last.target_id else None
            yield Query("relation", (stated.quote, said), (stated.entry_id, core.id)), relation or "different"


def labels(ledger: Ledger, embedder: Embedder) -> list[tuple[Query, str]]:
    ended = reviewed.last_attempts(ledger)
    found = []
    for query, answer in (label for last in ended for label in _labels_of(ledger, last)):
        vectors = embedder.embed(query.texts)
        found.append((replace(query, similarity=float(vectors[0] @ vectors[-1])), answer))
    if len(found) < _LEAST_LABELS:
        raise Refused(f"Your verdicts give {len(found)} labels, and at least {_LEAST_LABELS} are needed; review more.")
    return found


def refit(
    asker: Asker, cases: Sequence[tuple[Query, str]], base: Weights, bundled: Sequence[Sample], progress: Progress
) -> tuple[Weights | None, Calibration]:
    """The new weights, or None if they do no better than `base` on the third of the verdicts set aside."""
    own = calibrate.measure(asker, cases, progress)
    Random(0).shuffle(own)
    aside, fitting = own[: len(own) // 3], own[len(own) // 3 :]
    weights = calibrate.regressions([*bundled, *fitting * _OWN_WEIGHT], base, votes_only=False)
    before, after = (calibrate.log_loss(each, aside) for each in (base, weights))
    asked = [question for question in calibrate.QUESTIONS if any(sample.question == question for sample in aside)]
    scores = [[calibrate.accuracy(each, aside, question) for question in asked] for each in (base, weights)]
    right_before, right_after = (sum(round(a.accuracy * a.cases) for a in each) for each in scores)
    kept = after < before and right_after >= right_before
    note = (
        f"On {len(aside)} verdicts set aside, log loss went from {before:.3f} to {after:.3f} and right answers from "
        f"{right_before} to {right_after}, so the new weights are {'kept' if kept else 'not kept'}."
    )
    report = Calibration(
        model=asker.chat.name,
        fitted_on=len(bundled) + len(fitting),
        questions=tuple(scores[kept]),
        kept=kept,
        note=note,
    )
    return weights if kept else None, report
