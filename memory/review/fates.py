"""Notes that an operation takes in without making a core of them, which are easy to overlook."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..records import STATED, Core, Operation, Source, cores
from ..store.ledger import Ledger


@dataclass(frozen=True)
class Fate:
    name: Literal["absorbed", "history"]
    source: Source
    operation: Operation

    def holder(self, ledger: Ledger) -> Core | Operation:
        """What memory says in the note's place."""
        targets = cores.by_ids(ledger, self.operation.target_ids) if self.operation.kind == "attach" else []
        return targets[0] if targets else self.operation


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
