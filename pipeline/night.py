"""What one run of the pipeline works with."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from ..base.progress import Progress, silent
from ..base.settings import Settings
from ..memory.search.index import Index
from ..memory.search.vectors import Vectors
from ..memory.store.ledger import Ledger
from .ask.asker import Asker
from .ask.judge import Judge

if TYPE_CHECKING:
    from .drafters import Drafter

Item = TypeVar("Item")


@dataclass
class Night:
    ledger: Ledger
    index: Index
    settings: Settings
    drafter: "Drafter"
    progress: Progress = silent
    deadline: float = float("inf")
    """On the monotonic clock."""
    sleep_id: str | None = None
    began: float = field(default_factory=time.monotonic)
    vectors: dict[str, Vectors] = field(default_factory=dict)
    """Of the texts that have been embedded so far."""

    @property
    def judge(self) -> Judge:
        return self.drafter.judge

    @property
    def asker(self) -> Asker:
        return self.judge.asker

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline

    def has_used(self, share: float) -> bool:
        """Early stages stop at their share of the time, so that the later ones can finish something."""
        return time.monotonic() - self.began >= share * (self.deadline - self.began)

    def for_each(self, work: Callable[[Item], None], items: Sequence[Item]) -> None:
        """Work on items that do not depend on each other, several at once if the model takes that."""
        list(self.asker.each(work, items))

    def vector(self, text: str) -> Vectors:
        if text not in self.vectors:
            self.vectors[text] = self.index.embedder.embed([text])[0]
        return self.vectors[text]

    def uses(self, part: str) -> bool:
        return part not in self.settings.switch_off
