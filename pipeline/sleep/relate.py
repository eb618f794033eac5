"""The judge's answer on how one text bears on another."""

from collections.abc import Sequence

from ...base.text.terms import equivalent
from ..ask.asker import Asked
from ..ask.judge import Finding, Query
from ..night import Night

IDENTICAL = Finding({"same": 1.0, "changed": 0.0, "different": 0.0}, {})


def likeness(night: Night, first: str, second: str) -> float:
    return float(night.vector(first).dot(night.vector(second)))


def relation(night: Night, note: str, fact: str, quoted: Sequence[str]) -> Finding:
    if equivalent(note, fact):
        return IDENTICAL
    return night.judge.decide([Query("relation", (note, fact), tuple(quoted), likeness(night, note, fact))])[0]


def holds_all(night: Night, note: str, statement: str, quoted: Sequence[str]) -> float:
    """The chance that the note has nothing lasting which the statement lacks."""
    return relation(night, note, statement, quoted).only_repeats


def asking(note: str, fact: str, quoted: Sequence[str]) -> list[Asked]:
    """What `relation` would ask the second opinion."""
    return [] if equivalent(note, fact) else [("relation", (note, fact), quoted)]


def kind(night: Night, note: str, quoted: Sequence[str]) -> Finding:
    return night.judge.decide([Query("lasting", (note,), tuple(quoted))])[0]
