"""First use: a home, a model that suits the machine, and proof that it works."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import ModelError
from ..base.progress import Progress
from ..base.settings import Settings, save_setting
from ..models.hub.catalogue import PRESETS, SECOND_OPINION, SMALL
from . import exam, loading, sample
from .nightcap import Nightcap
from .presets import HELPERS, pull_model

NOTES_A_NIGHT = 50
_log = logging.getLogger("nightcap")


@dataclass(frozen=True, kw_only=True)
class Setup:
    home: str
    model: str
    trial_notes: int
    trial_operations: int
    seconds_per_note: float
    minutes_per_night: float
    """For `NOTES_A_NIGHT` notes."""


def _fetch_the_best(progress: Progress) -> str:
    """Only a refusal moves on to the small preset. A passing failure must not decide the model for good."""
    from ..models.hub.download import DownloadRefused
    from ..models.hub.machine import suitable_preset

    best = suitable_preset()
    if best is not SMALL:
        try:
            return _fetch(best.name, progress)
        except DownloadRefused as error:
            _log.warning("%s Taking the small preset.", error)
    return _fetch(SMALL.name, progress)


def _fetch(name: str, progress: Progress) -> str:
    """The name as the settings will hold it."""
    if name == loading.NO_MODEL:
        return name
    if name in PRESETS:
        pull_model(name, progress=progress)
        return name
    try:
        pull_model(HELPERS, progress=progress)
    except ModelError as error:
        _log.warning("%s", error)
    return name if "://" in name else str(Path(name).expanduser().absolute())


@contextmanager
def _scratch_home(settings: Settings, **changes: object) -> Iterator[Nightcap]:
    chosen = vars(settings) | {"require_brief": False, "auto_approve": "off", "on_draft": ""} | changes
    with tempfile.TemporaryDirectory(prefix="nightcap-") as folder, Nightcap(folder, project=None, **chosen) as home:
        yield home


def _examine(settings: Settings, progress: Progress) -> None:
    # Where the helper can judge alone, a model need not be calibrated only to be turned away.
    switched_off = ("vote",) if SECOND_OPINION.is_installed else ()
    with _scratch_home(settings, switch_off=switched_off) as scratch:
        exam.sit(scratch, settings.model, progress)


def initialise(home: Nightcap, model: str | None, progress: Progress) -> Setup:
    """The model is pinned only once it has passed the exam and come through a trial sleep."""
    named = model or home.workspace.settings.model
    name = _fetch(named, progress) if named else _fetch_the_best(progress)
    settings = home.workspace.settings_with(model=name)
    if name != loading.NO_MODEL:
        _examine(settings, progress)
    with _scratch_home(settings) as trial:
        # The first sleep pays for calibrating and for caching the prompts, so the second is the one timed.
        for day in range(len(sample.DAYS)):
            trial.approve("all")
            sample.write_day(trial, day)
            counts = trial.sleep(progress=progress).sleep.counts
    if counts["failed"]:
        raise ModelError(f"The trial sleep with {name} failed on {counts['failed']} notes; choose another --model.")
    save_setting(home.home, "model", name)
    notes = len(sample.DAYS[-1])
    return Setup(
        home=str(home.home),
        model=name,
        trial_notes=notes,
        trial_operations=int(counts["operations"]),
        seconds_per_note=round(counts["seconds"] / notes, 2),
        minutes_per_night=round(counts["seconds"] / notes * NOTES_A_NIGHT / 60, 1),
    )
