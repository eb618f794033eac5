"""What calibration, evaluation and replay hand back."""

from dataclasses import dataclass
from typing import Literal

from ...memory.records import Operation


@dataclass(frozen=True)
class Band:
    """Of the answers given with a confidence from `low` to `high`, how many were right."""

    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """One question, on cases that were not fitted on."""

    question: str
    cases: int
    accuracy: float
    by_signals: dict[str, float]
    """The accuracy of the model's bare vote, and of each set of weights."""
    asks_model: float
    """The share of cases that the chat model is asked about."""
    reliability: tuple[Band, ...]


@dataclass(frozen=True, kw_only=True)
class Calibration:
    model: str
    fitted_on: int
    questions: tuple[Accuracy, ...]
    kept: bool = True
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A model and a set of prompts, scored. `score` lies between `low` and `high` with 95% confidence."""

    on: str
    model: str
    prompt_version: str | None
    measure: str
    score: float
    low: float
    high: float
    grades: tuple[tuple[str, str], ...]
    """Each item's grade, with its text."""
    counts: dict[str, float]
    """Notes, seconds, tokens, questions answered and how the statements were worded."""
    reliability: tuple[Band, ...] = ()
    """How often a whole operation was right, by its confidence."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """An operation as it was drafted and as it would be now. Either side may be missing."""

    before: Operation | None
    after: Operation | None
    change: Literal["same", "reworded", "changed", "gone", "new"]


@dataclass(frozen=True, kw_only=True)
class Replay:
    draft_id: str
    model: str
    prompt_version: str | None
    differences: tuple[Difference, ...]
    seconds: float
