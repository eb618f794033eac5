"""The count of an import: what was new, what was known, and what was refused."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...base.errors import InvalidInput, Refused
from ...memory.store import ids
from ...memory.store.admission import admit
from ...memory.store.ledger import Ledger

MARK = {"imported_from": "seren"}
"""In an entry's `extra`. It tells an earlier import's entry from one of the user's that has the same id."""


@dataclass
class Arrivals:
    ledger: Ledger
    scope: str
    counts: Counter[str] = field(default_factory=Counter)
    skipped: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def record(self, record_id: str) -> Iterator[None]:
        """A record that is refused leaves nothing behind, and stops nothing else."""
        counted = self.counts.copy()
        try:
            with self.ledger.transaction():
                yield
        except (InvalidInput, Refused) as error:
            self.counts, self.skipped[record_id] = counted, str(error)

    def is_new(self, record_id: str, kind: str) -> bool:
        """What was purged here stays purged."""
        found = ids.kind_of(self.ledger, ids.checked(admit(record_id, "id")))
        if found not in (None, kind, "tombstone"):
            raise InvalidInput(f"Its id already belongs to another record, of the kind {found}.")
        self.counts["known"] += found is not None
        return found is None
