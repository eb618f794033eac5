"""The closed questions, put to the cheap signals first and to the chat model only when those are unsure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ...models.boundary import ANSWERS
from . import signals
from .asker import Asker
from .weights import Signals, Weights, variant

Closed = Literal["relation", "lasting"]
Shares = dict[str, float]

# With only a vote to go by, every note goes through the writer and its checks.
_CAUTIOUS = {"same": 1.0, "amends": 0.5, "replaces": 0.5, "messy": 1.0, "status": 1.0}
_TINY = 1e-12


@dataclass(frozen=True)
class Query:
    question: Closed
    texts: tuple[str, ...]
    """(later, earlier), or (note,)."""
    quoted: tuple[str, ...]
    similarity: float = 0.0

    @property
    def answers(self) -> tuple[str, ...]:
        return signals.RELATIONS if self.question == "relation" else signals.LASTING

    def plain_signals(self) -> Signals:
        if self.question == "relation":
            return signals.of_pair(self.texts[0], self.texts[1], self.similarity)
        return signals.of_note(self.texts[0])


@dataclass(frozen=True)
class Finding:
    chances: dict[str, float]
    signals: Signals
    shares: Shares = field(default_factory=lambda: _CAUTIOUS)
    """For each finer answer, its share of the answer that it is a kind of."""

    @property
    def answer(self) -> str:
        return max(self.chances, key=lambda answer: self.chances[answer])

    def share(self, finer: str) -> float:
        return self.shares.get(finer, 0.0)

    @property
    def only_repeats(self) -> float:
        """Of a relation: the chance that the later text says the same, and adds nothing."""
        return self.chances["same"] * self.share("same")

    def likeliest(self, answer: str) -> str:
        """The likeliest kind of this answer."""
        return max(signals.FINER[answer], key=self.share)


def _opinion(query: Query, logs: Sequence[float]) -> tuple[Signals, Shares]:
    finer = dict(zip(ANSWERS[query.question], map(math.exp, logs), strict=True))
    sums = {answer: sum(finer[kind] for kind in signals.FINER[answer]) + _TINY for answer in query.answers}
    shares: Shares = {}
    for answer, total in sums.items():
        shares |= {kind: finer[kind] / total for kind in signals.FINER[answer]}
    return signals.from_model("opinion", query.answers, [math.log(total) for total in sums.values()]), shares


def opinions(asker: Asker, queries: Sequence[Query]) -> list[tuple[Signals, Shares]]:
    """The queries are all of one question."""
    if not queries or asker.opinion is None:
        return [({}, _CAUTIOUS) for _ in queries]
    answers = asker.opine(queries[0].question, [(query.texts, query.quoted) for query in queries])
    return list(map(_opinion, queries, answers))


def vote(asker: Asker, query: Query) -> Signals:
    template, options = signals.VOTES[query.question]
    variables = ("later", "earlier") if query.question == "relation" else ("note",)
    answer = asker.choose(template, options, query.quoted, **dict(zip(variables, query.texts, strict=True)))
    return signals.from_model("vote", query.answers, answer)


@dataclass(frozen=True)
class Judge:
    asker: Asker
    weights: Callable[[], Weights]
    """Called when first needed, as it may have to calibrate the model."""
    may_vote: bool

    def _weigh(self, query: Query, found: Signals, *, voted: bool) -> Finding:
        name = variant(query.question, opinion=self.asker.opinion is not None, vote=voted)
        return Finding(self.weights().regressions[name].chances(found), found)

    def decide(self, queries: Sequence[Query]) -> list[Finding]:
        findings = []
        for query, (opinion, shares) in zip(queries, opinions(self.asker, queries), strict=True):
            finding = self._weigh(query, query.plain_signals() | opinion, voted=False)
            sure_enough = self.weights().ask_below[query.question] if opinion else 1.0
            if self.may_vote and finding.chances[finding.answer] < sure_enough:
                finding = self._weigh(query, finding.signals | vote(self.asker, query), voted=True)
            findings.append(replace(finding, shares=shares))
        return findings
