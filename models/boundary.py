"""All that the pipeline may ask of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import BaseModel

Messages = Sequence[tuple[str, str]]
"""A chat as (role, text) pairs."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    log_probabilities: tuple[float, ...] = ()
    finished: bool = True
    tokens_read: int = 0
    tokens_written: int = 0


class ChatModel(Protocol):
    """In both calls, the first `fixed` messages hold nothing of the user's, so they may be cached."""

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Changes whenever the weights do."""

    @property
    def parallel(self) -> int:
        """How many calls may be under way at once."""

    @property
    def tuned(self) -> bool:
        """Whether it was trained on the bundled templates, and so needs no examples."""

    def choose(self, messages: Messages, options: Sequence[str], *, fixed: int = 0) -> Reply:
        """The log-probability that the answer starts with each option."""

    def write(
        self, messages: Messages, shape: type[BaseModel] | None, max_tokens: int, *, fixed: int = 0, likely: str = ""
    ) -> Reply:
        """JSON in the given shape, or plain text. `likely` is a guess at it, which only saves time."""

    def close(self) -> None: ...


Question = Literal["relation", "lasting", "repair", "entailment"]

ANSWERS: dict[Question, tuple[str, ...]] = {
    # (later note, earlier fact). A note that `replaces` a fact gives all of it anew; one that `amends` it, a part.
    "relation": ("same", "adds", "replaces", "amends", "retracts", "different"),
    # (note,). The first four last: a fact fit to be a core, one that needs rewriting, several, one with no subject.
    "lasting": ("clean", "messy", "several", "fragment", "temporary", "retraction", "guess", "plan", "status"),
    # (critique,)
    "repair": (
        "split",
        "add",
        "remove",
        "correct",
        "shorten",
        "reword",
        "to_new_core",
        "to_attach",
        "to_supersede",
        "to_verbatim",
        "retarget",
        "withdraw",
        "merge",
        "retire",
        "unclear",
    ),
    # (premise, hypothesis)
    "entailment": ("entailed", "neutral", "contradicted"),
}


class SecondOpinion(Protocol):
    """A small encoder that answers closed questions about one text or two."""

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    def answer(self, question: Question, cases: Sequence[tuple[str, ...]]) -> list[tuple[float, ...]]:
        """For each case, the log-probabilities of `ANSWERS[question]`."""
