"""What the stages of one sleep share."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from ..base.progress import Progress, silent
from ..base.settings import Settings
from ..memory.records import Core, Entry, Operation, Source
from ..memory.search.index import Index
from ..memory.store.ledger import Ledger
from .ask.panel import Panel
from .ask.weights import Signals

Item = TypeVar("Item")


@dataclass
class Night:
    ledger: Ledger
    index: Index
    settings: Settings
    panel: Panel | None
    """None in mechanical mode."""
    progress: Progress = silent
    deadline: float = float("inf")
    """On the monotonic clock."""
    sleep_id: str | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def model(self) -> str:
        return self.panel.asker.chat.name if self.panel else "none"

    @property
    def prompt_version(self) -> str | None:
        return self.panel.asker.prompts.version if self.panel else None

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline

    def has_used(self, share: float) -> bool:
        """Early stages stop at their share of the time, so that the later ones can finish something."""
        return time.monotonic() - self.began >= share * (self.deadline - self.began)

    def for_each(self, step: str, work: Callable[[Item], None], items: Sequence[Item]) -> None:
        """Work on items that do not depend on each other, several at once if the model takes that."""
        done = self.panel.asker.each(work, items) if self.panel else map(work, items)
        for count, _ in enumerate(done, start=1):
            self.progress(step, count, len(items))

    def uses(self, part: str) -> bool:
        return part not in self.settings.switch_off


@dataclass(eq=False)
class Claim:
    """One statement in an entry: usually all of it."""

    entry: Entry
    text: str
    lasting: float = 1.0
    """The chance that it is worth keeping."""
    promoted_by: str | None = None
    left: str | None = None
    """Why it is in no operation."""
    failed: str | None = None
    signals: Signals = field(default_factory=dict)
    in_context: str | None = None
    """What to judge instead of `text`: an aside such as "I was wrong" is not kept, but it is telling."""

    @property
    def order(self) -> tuple[datetime, int]:
        return self.entry.observed_at, self.entry.arrival

    def source(self, value: int = 0) -> Source:
        return Source(self.entry.id, self.text, value)


Node = Claim | Core


def text_of(node: Node) -> str:
    return node.text if isinstance(node, Claim) else node.content


def judged_text_of(node: Node) -> str:
    return (isinstance(node, Claim) and node.in_context) or text_of(node)


def record_of(node: Node) -> Entry | Core:
    return node.entry if isinstance(node, Claim) else node


def order_of(node: Node) -> tuple[datetime, int]:
    return record_of(node).observed_at, record_of(node).arrival


@dataclass(eq=False)
class Fact:
    """One thing that can be true, and the values that it has had."""

    values: list[list[Node]]
    """Each value is what states it. The last is the latest; a core is in at most one."""
    pending: Operation | None = None
    """The unreviewed operation that it was read from."""
    touched: bool = False
    sureness: float = 1.0
    """Of the least sure judgement that shaped it tonight."""
    signals: Signals = field(default_factory=dict)
    nearest: tuple[Node, float] | None = None
    """The likest other fact when this one began, and the chance that it is another fact."""
    doubts: list[tuple["Fact", float]] = field(default_factory=list)
    """Facts that this one may contradict, with the chance."""

    @property
    def latest(self) -> list[Node]:
        return self.values[-1]

    @property
    def core(self) -> Core | None:
        return next((node for value in self.values for node in value if isinstance(node, Core)), None)

    @property
    def claims(self) -> list[Claim]:
        return [node for value in self.values for node in value if isinstance(node, Claim)]

    @property
    def stating(self) -> list[Claim]:
        return [node for node in self.latest if isinstance(node, Claim)]
