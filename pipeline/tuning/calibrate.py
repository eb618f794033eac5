"""Measuring a model on the labelled set, and fitting its weights."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from ...base.files import write_text
from ...base.paths import cache_folder
from ...base.progress import Progress
from ...memory.search.vectors import Embedder
from ..ask import judge
from ..ask.asker import Asker
from ..ask.judge import Closed, Query
from ..ask.weights import Signals, Weights, variant
from . import labelled
from .fit import fit, reliability
from .reports import Accuracy, Calibration

QUESTIONS: tuple[Closed, ...] = ("relation", "lasting")
_THRESHOLDS = (0.0, 0.6, 0.75, 0.9, 0.97, 1.0)
# Asking more often must buy at least this much log loss a case, as tokens are what a sleep costs.
_WORTH_ASKING = 0.004
_FOLDS = 5
# Goes up when the signals change, so that weights saved for the old ones are not read.
_SIGNALS = 2


@dataclass(frozen=True)
class Sample:
    question: Closed
    signals: Signals
    answer: str


def weights_file(asker: Asker) -> Path:
    """Weights belong to a chat model, a second opinion and the two templates that are voted on."""
    versions = "".join(asker.prompts.files[name].version for name in ("judge", "triage"))
    opinion = asker.opinion.fingerprint[:8] if asker.opinion else "none"
    return cache_folder() / "calibration" / f"{asker.chat.fingerprint}-{opinion}-{versions}-{_SIGNALS}.json"


def save(weights: Weights, path: Path) -> None:
    write_text(path, json.dumps(weights.to_json()) + "\n")


def load(path: Path) -> Weights | None:
    try:
        return Weights.from_json(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def queries(part: labelled.Part, embedder: Embedder, most: int | None) -> list[tuple[Query, str]]:
    """Up to `most` pairs, a tenth more that differ in a number, and half as many notes. Samples are nested."""
    pairs, notes = labelled.pairs(part, embedder), labelled.lasting_cases(part)
    Random(0).shuffle(pairs)
    Random(0).shuffle(notes)
    # Without these, the weights learn from the look-alikes that a differing number speaks against a change.
    renumbered = [pair for pair in labelled.plain_pairs(part, Random(0)) if pair.relation == "changed"]
    Random(0).shuffle(renumbered)
    pairs, notes = pairs[:most] + renumbered[: most and most // 10], notes[: most and most // 2]
    vectors = [embedder.embed([getattr(pair, side) for pair in pairs]) for side in ("later", "earlier")]
    likeness = (vectors[0] * vectors[1]).sum(axis=1).tolist()
    return [
        *((Query("relation", (p.later, p.earlier), (), s), p.relation) for p, s in zip(pairs, likeness, strict=True)),
        *((Query("lasting", case.texts, ()), case.answer) for case in notes),
    ]


def measure(asker: Asker, cases: Sequence[tuple[Query, str]], progress: Progress) -> list[Sample]:
    """Every signal for every case. The asker's ledger keeps the answers, so a second run resumes."""
    samples = []
    for question in QUESTIONS:
        mine = [case for case in cases if case[0].question == question]
        progress(f"second opinion on {question}", 0, len(mine))
        opinions = [signals for signals, _ in judge.opinions(asker, [query for query, _ in mine])]
        votes = asker.each(lambda case: judge.vote(asker, case[0]), mine)
        for done, ((query, answer), opinion, vote) in enumerate(zip(mine, opinions, votes, strict=True), start=1):
            samples.append(Sample(question, query.plain_signals() | opinion | vote, answer))
            progress(f"calibrating {question}", done, len(mine))
    return samples


def _without(signals: Signals, *, opinion: bool, vote: bool) -> Signals:
    dropped = ("opinion_",) * (not opinion) + ("vote_",) * (not vote)
    return {name: value for name, value in signals.items() if not name.startswith(dropped)}


def _has_opinion(samples: Sequence[Sample]) -> bool:
    return any(name.startswith("opinion_") for name in samples[0].signals)


def chances(weights: Weights, sample: Sample) -> tuple[dict[str, float], bool]:
    """What a sleep would conclude, and whether it would have asked the chat model."""
    opinion = _has_opinion([sample])
    cheap = weights.regressions[variant(sample.question, opinion=opinion, vote=False)].chances(sample.signals)
    if opinion and max(cheap.values()) >= weights.ask_below[sample.question]:
        return cheap, False
    return weights.regressions[variant(sample.question, opinion=opinion, vote=True)].chances(sample.signals), True


def log_loss(weights: Weights, samples: Sequence[Sample]) -> float:
    return -sum(math.log(max(1e-6, chances(weights, s)[0][s.answer])) for s in samples) / len(samples)


def regressions(samples: Sequence[Sample], base: Weights, *, votes_only: bool) -> Weights:
    refitted = dict(base.regressions)
    for question in {sample.question for sample in samples}:
        answers = Query(question, (), ()).answers
        for opinion in {False, _has_opinion(samples)}:
            for vote in (True,) if votes_only else (False, True):
                rows = [
                    (_without(s.signals, opinion=opinion, vote=vote), s.answer)
                    for s in samples
                    if s.question == question
                ]
                refitted[variant(question, opinion=opinion, vote=vote)] = fit(rows, answers)
    return replace(base, regressions=refitted)


def fitted(samples: Sequence[Sample], base: Weights, *, votes_only: bool = True) -> Weights:
    """`base` supplies the weights that do not depend on the chat model, unless those are fitted too."""
    folds = [
        (
            regressions([s for i, s in enumerate(samples) if i % _FOLDS != fold], base, votes_only=votes_only),
            samples[fold::_FOLDS],
        )
        for fold in range(_FOLDS)
    ]
    ask_below = dict(base.ask_below)
    for question in {sample.question for sample in samples}:
        losses = {
            threshold: sum(
                log_loss(replace(weights, ask_below={question: threshold}), [s for s in held if s.question == question])
                for weights, held in folds
            )
            / _FOLDS
            for threshold in _THRESHOLDS
        }
        ask_below[question] = min(t for t, loss in losses.items() if loss <= min(losses.values()) + _WORTH_ASKING)
    return replace(regressions(samples, base, votes_only=votes_only), ask_below=ask_below)


def _best(scores: dict[str, float]) -> str:
    return max(scores, key=lambda answer: scores[answer])


def accuracy(weights: Weights, samples: Sequence[Sample], question: Closed) -> Accuracy:
    mine = [sample for sample in samples if sample.question == question]

    def rate(guesses: Iterable[str]) -> float:
        return round(sum(guess == s.answer for guess, s in zip(guesses, mine, strict=True)) / len(mine), 3)

    votes = [{a: s.signals[f"vote_{a}"] for a in Query(question, (), ()).answers} for s in mine]
    by_signals = {"vote alone": rate(map(_best, votes))}
    for opinion in sorted({False, _has_opinion(mine)}):
        for vote in (False, True):
            name = variant(question, opinion=opinion, vote=vote)
            by_signals[name.replace(question, "words")] = rate(
                _best(weights.regressions[name].chances(s.signals)) for s in mine
            )
    found = [chances(weights, sample) for sample in mine]
    return Accuracy(
        question=question,
        cases=len(mine),
        accuracy=rate(_best(each) for each, _ in found),
        by_signals=by_signals,
        asks_model=round(sum(asked for _, asked in found) / len(mine), 3),
        reliability=reliability(
            [(max(c.values()), _best(c) == s.answer) for (c, _), s in zip(found, mine, strict=True)]
        ),
    )


def calibrate(
    asker: Asker, embedder: Embedder, base: Weights, most: int | None, progress: Progress, *, votes_only: bool = True
) -> tuple[Weights, Calibration]:
    fitting = measure(asker, queries("calibrate", embedder, most), progress)
    weights = fitted(fitting, replace(base, model=asker.chat.fingerprint), votes_only=votes_only)
    held_out = measure(asker, queries("test", embedder, most and most // 3), progress)
    questions = tuple(accuracy(weights, held_out, question) for question in QUESTIONS)
    return weights, Calibration(model=asker.chat.name, fitted_on=len(fitting), questions=questions)
