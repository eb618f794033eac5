"""How much each signal counts: a softmax regression for each question, fitted for one model."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

SHIPPED = Path(__file__).with_name("weights.json")

Signals = dict[str, float]


@dataclass(frozen=True)
class Regression:
    answers: list[str]
    bias: list[float]
    slopes: dict[str, list[float]]

    def chances(self, signals: Mapping[str, float]) -> dict[str, float]:
        scores = [
            bias + sum(slope[i] * signals[name] for name, slope in self.slopes.items())
            for i, bias in enumerate(self.bias)
        ]
        powers = [math.exp(score - max(scores)) for score in scores]
        return {answer: power / sum(powers) for answer, power in zip(self.answers, powers, strict=True)}


def variant(question: str, *, opinion: bool, vote: bool) -> str:
    return "+".join([question, *["opinion"] * opinion, *["vote"] * vote])


@dataclass(frozen=True)
class Weights:
    model: str
    """The fingerprint of the chat model whose votes were fitted."""
    regressions: dict[str, Regression]
    ask_below: dict[str, float]
    """For each question, the chat model is asked when the other signals are less sure than this."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Weights":
        regressions = {name: Regression(**values) for name, values in stored["regressions"].items()}
        return cls(stored["model"], regressions, dict(stored["ask_below"]))

    @classmethod
    def shipped(cls) -> "Weights":
        return cls.from_json(json.loads(SHIPPED.read_text(encoding="utf-8")))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
