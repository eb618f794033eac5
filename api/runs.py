"""Putting together the models, prompts and weights that one run of the pipeline needs."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..base.paths import cache_folder
from ..base.progress import Progress
from ..base.settings import Settings
from ..memory.search.index import Index
from ..memory.search.vectors import Embedder
from ..memory.store.ledger import Ledger
from ..models.hub.catalogue import TRAINED
from ..pipeline.ask.asker import Asker
from ..pipeline.ask.judge import Judge
from ..pipeline.ask.screening import Screened
from ..pipeline.ask.weights import Weights
from ..pipeline.drafters import Mechanical, WithModel
from ..pipeline.night import Night
from ..pipeline.tuning import calibrate, verdicts
from ..pipeline.tuning.reports import Calibration
from ..prompts.loader import Prompts
from . import loading

SHORT_SAMPLE, LEAST_SAMPLE = 120, 30
_log = logging.getLogger("nightcap")


def prompts_of(settings: Settings, *, tuned: bool = False) -> Prompts:
    return Prompts(Path(settings.prompts).expanduser() if settings.prompts else None, tuned=tuned)


def calibrate_and_save(
    asker: Asker, embedder: Embedder, most: int | None, progress: Progress
) -> tuple[Weights, Calibration]:
    """The questions are the bundled set's, so their answers may stay in the cache folder."""
    with closing(Ledger(cache_folder() / "calibration")) as answers:
        measuring = Asker(answers, asker.chat, asker.opinion, asker.prompts)
        weights, report = calibrate.calibrate(measuring, embedder, Weights.shipped(), most, progress)
    calibrate.save(weights, calibrate.weights_file(asker))
    return weights, report


def personal_weights_file(home: Path, asker: Asker) -> Path:
    """Weights fitted on a user's verdicts derive from their notes, so they stay in the home."""
    return home / "calibration" / calibrate.weights_file(asker).name


def calibrate_on_reviews(
    judge: Judge, embedder: Embedder, home: Path, most: int | None, progress: Progress
) -> Calibration:
    cases = verdicts.labels(judge.asker.ledger, embedder)
    with closing(Ledger(cache_folder() / "calibration")) as answers:
        sampled = calibrate.queries("calibrate", embedder, most or 2 * SHORT_SAMPLE)
        bundled = calibrate.measure(replace(judge.asker, ledger=answers), sampled, progress)
    weights, report = verdicts.refit(judge.asker, cases, judge.weights(), bundled, progress)
    if weights:
        calibrate.save(weights, personal_weights_file(home, judge.asker))
    return report


def general_weights(asker: Asker, embedder: Embedder, progress: Progress) -> Weights:
    saved = calibrate.load(calibrate.weights_file(asker))
    if saved:
        return saved
    shipped = Weights.shipped()
    bundled = Prompts().files
    same_questions = all(asker.prompts.files[name].version == bundled[name].version for name in ("judge", "triage"))
    if same_questions and (asker.chat.name in TRAINED or asker.chat.fingerprint == shipped.model):
        return shipped
    _log.warning("%s has no weights yet, so it is calibrated on a short sample first.", asker.chat.name)
    return calibrate_and_save(asker, embedder, SHORT_SAMPLE, progress)[0]


@contextmanager
def open_night(
    ledger: Ledger, index: Index, settings: Settings, progress: Progress, home: Path | None
) -> Iterator[Night]:
    """The chat model is unloaded when the block ends. `home` is where personal weights are looked for."""
    night = Night(ledger, index, settings, Mechanical(), progress)
    chat = loading.chat_model(settings)
    if chat is None:
        yield night
        return
    loading.expect_many_texts(index.embedder)
    with closing(chat), loading.limit_blas(settings):
        prompts = prompts_of(settings, tuned=chat.tuned)
        asker = Asker(ledger, Screened(chat), loading.second_opinion(settings), prompts)
        if not index.embedder.knows_meaning or (asker.opinion is None and night.uses("second-opinion")):
            _log.warning("Drafts are worse without the two helper models; run `nightcap models pull helpers`.")

        @cache
        def weights() -> Weights:
            if not night.uses("vote"):
                return Weights.shipped()
            personal = calibrate.load(personal_weights_file(home, asker)) if home else None
            return personal or general_weights(asker, index.embedder, progress)

        yield replace(night, drafter=WithModel(Judge(asker, weights, may_vote=night.uses("vote"))))
