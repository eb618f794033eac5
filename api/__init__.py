"""Nightcap from Python. What `__all__` names is the whole public surface; docs/python.md describes it."""

from typing import TYPE_CHECKING

from ..base.errors import (
    Busy,
    InvalidInput,
    ModelError,
    NightcapError,
    NotFound,
    PromptError,
    Refused,
    StorageError,
    Unsafe,
)
from ..memory.records import Brief, Conflict, Core, Draft, Entry, Hit, Intent, Operation

if TYPE_CHECKING:
    from ..pipeline.reports import RedraftReport, SleepReport
    from .nightcap import Nightcap
    from .presets import list_models, pull_model
else:
    from importlib import import_module

    # `context` runs before every prompt, and has no time to load all that these stand on.
    _ON_FIRST_USE = {
        "Nightcap": ".nightcap",
        "RedraftReport": "..pipeline.reports",
        "SleepReport": "..pipeline.reports",
        "list_models": ".presets",
        "pull_model": ".presets",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_ON_FIRST_USE[name], __name__), name)

    def __dir__() -> list[str]:
        return [*globals(), *_ON_FIRST_USE]


__all__ = [
    "Brief",
    "Busy",
    "Conflict",
    "Core",
    "Draft",
    "Entry",
    "Hit",
    "Intent",
    "InvalidInput",
    "ModelError",
    "Nightcap",
    "NightcapError",
    "NotFound",
    "Operation",
    "PromptError",
    "RedraftReport",
    "Refused",
    "SleepReport",
    "StorageError",
    "Unsafe",
    "list_models",
    "pull_model",
]
