"""First use: a home, a model that suits the machine, and proof that it works."""

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import ModelError
from ..base.progress import Progress
from ..base.settings import save_setting
from ..models.hub.catalogue import PRESETS, SMALL
from . import loading, sample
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


def _fetch(chosen: str | None, progress: Progress) -> str:
    from ..models.hub.machine import suitable_preset

    name = chosen or suitable_preset().name
    if name == loading.NO_MODEL:
        return name
    try:
        pull_model(name if name in PRESETS else HELPERS, progress=progress)
    except ModelError as error:
        if name in PRESETS and (chosen or name == SMALL.name):
            raise
        _log.warning("%s", error)
        if name in PRESETS:
            _log.warning("Taking the small preset instead.")
            return _fetch(SMALL.name, progress)
    return name if name in PRESETS or "://" in name else str(Path(name).expanduser().absolute())


def initialise(home: Nightcap, model: str | None, progress: Progress) -> Setup:
    """The model is pinned only once it has come through a trial sleep in a scratch home."""
    name = _fetch(model or home.workspace.settings.model, progress)
    settings = vars(home.workspace.settings_with(model=name)) | {
        "require_brief": False,
        "auto_approve": "off",
        "on_draft": "",
    }
    with tempfile.TemporaryDirectory(prefix="nightcap-") as folder, Nightcap(folder, project=None, **settings) as trial:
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
