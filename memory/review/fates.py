"""Notes that an operation takes in without making a core of them, which are easy to overlook."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..records import STATED, Operation, Source


@dataclass(frozen=True)
class Fate:
    name: Literal["absorbed", "history"]
    source: Source
    operation: Operation


def of(operations: Iterable[Operation]) -> list[Fate]:
    """`absorbed` is more evidence for a core whose words stay; `history` is a value that is already outdated."""
    found = []
    for operation in operations:
        is_attach = operation.kind == "attach"
        for source in operation.sources:
            if source.value > STATED or (source.value < STATED and not is_attach):
                found.append(Fate("history", source, operation))
            elif is_attach and not operation.restated:
                found.append(Fate("absorbed", source, operation))
    return found
