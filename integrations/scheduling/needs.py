"""Whether a job will find its model and prompts: it runs in another folder, without the shell's variables."""

import logging
import os
from pathlib import Path

from ...api import loading
from ...base.errors import InvalidInput
from ...base.settings import FILE_NAME, Settings, load_settings
from ...models.hub.catalogue import PRESETS
from .job import Job

_KEY_VARIABLE = "NIGHTCAP_MODEL_KEY"


def is_a_file(model: str) -> bool:
    return model not in ("", loading.NO_MODEL, *PRESETS) and "://" not in model


def _refuse_relative_paths(settings: Settings, home: Path) -> None:
    paths = {"prompts": settings.prompts, "model_key_file": settings.model_key_file}
    if is_a_file(settings.model):
        paths["model"] = settings.model
    for name, path in paths.items():
        if path and not Path(path).expanduser().is_absolute():
            raise InvalidInput(
                f"A job runs in another folder, so it cannot find {path}; "
                f"give the setting {name} in {home / FILE_NAME} a full path."
            )


def shortfalls(job: Job) -> list[tuple[str, str]]:
    """What may go wrong, each with its mend. Raises what the job's sleep is sure to fail on."""
    settings = load_settings(job.home, {"model": job.option("--model")}, as_a_job=True)
    _refuse_relative_paths(settings, job.home)
    model = loading.chosen_model(settings)
    if model is None:
        sleeps = job.purpose == "sleep" or job.option("--sleep-at")
        return [("No model is on disk, so every sleep will fail.", "Run `nightcap init`.")] if sleeps else []
    chat = loading.chat_model(settings)
    if chat:
        from ...api.runs import prompts_of

        chat.close()
        prompts_of(settings)
    if "://" in model and os.environ.get(_KEY_VARIABLE) and not settings.model_key_file:
        mend = "Put the key in a file that only you can read, and its full path in the setting model_key_file."
        return [(f"The job will not see {_KEY_VARIABLE}.", mend)]
    return []


def check(job: Job) -> None:
    """A fault should show when the job is installed, and not at night."""
    for shortfall, mend in shortfalls(job):
        logging.getLogger("nightcap").warning("%s %s", shortfall, mend)
