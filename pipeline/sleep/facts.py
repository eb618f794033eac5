"""What the stages of a sleep hand on: claims, and the facts that they come to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from ...base.errors import BadPrompt, Busy, ModelError, PromptError, StorageError
from ...memory.records import STATED, Core, Entry, Operation, Source
from ..ask.judge import Finding
from ..ask.weights import Signals

BY_MODEL, OWN_WORDS = "model", "own words"
_VAGUE = 0.25


@dataclass(frozen=True)
class Worded:
    text: str
    by: str = OWN_WORDS
    warnings: tuple[str, ...] = ()
    """Anything doubtful or lossy about it."""

    def warned(self, warning: str) -> "Worded":
        return Worded(self.text, self.by, (*self.warnings, warning))


@dataclass(eq=False)
class Claim:
    """One statement in an entry."""

    entry: Entry
    quote: str
    """The part of the entry that states it: usually all."""
    worded: Worded
    reading: Finding | None = None
    """What kind of note the judge takes it for."""
    ends_at: datetime | None = None
    lacks_subject: bool = False
    """Whether what lasts in it, without its story, is a fragment."""
    promoted_by: str | None = None
    left: str | None = None
    """Why it is in no operation."""
    failed: str | None = None
    signals: Signals = field(default_factory=dict)

    @classmethod
    def of(cls, entry: Entry, quote: str | None = None) -> "Claim":
        """In the entry's own words."""
        quote = quote or entry.content
        return cls(entry, quote, Worded(quote), ends_at=entry.ends_at)

    @property
    def text(self) -> str:
        return self.worded.text

    @property
    def lasting(self) -> float:
        """The chance that it is worth keeping."""
        return self.reading.chances["lasting"] if self.reading else 1.0

    def is_a(self, kind: str) -> float:
        """The chance of one kind of lasting note."""
        return self.reading.share(kind) if self.reading else 0.0

    @property
    def is_vague(self) -> bool:
        """A terse note or a retraction may say little of what it is about."""
        return self.lacks_subject or self.is_a("fragment") + self.is_a("retraction") >= _VAGUE

    @property
    def order(self) -> tuple[datetime, int]:
        return self.entry.observed_at, self.entry.arrival

    def source(self, value: int = STATED) -> Source:
        return Source(self.entry.id, self.quote, value)


Node = Claim | Core


def text_of(node: Node) -> str:
    return node.text if isinstance(node, Claim) else node.content


def record_of(node: Node) -> Entry | Core:
    return node.entry if isinstance(node, Claim) else node


def order_of(node: Node) -> tuple[datetime, int]:
    return record_of(node).observed_at, record_of(node).arrival


@dataclass(eq=False)
class Value:
    """What a fact said at one time, and the records that say so."""

    worded: Worded
    nodes: list[Node]
    carried: bool = False
    """Whether it has words from the core that it outdates."""
    verbatim: bool = False
    """Whether its exact words are to be kept."""

    @classmethod
    def of(cls, node: Node) -> "Value":
        worded = node.worded if isinstance(node, Claim) else Worded(node.content)
        return cls(worded, [node], verbatim=record_of(node).verbatim)

    @property
    def core(self) -> Core | None:
        return next((node for node in self.nodes if isinstance(node, Core)), None)

    @property
    def claims(self) -> list[Claim]:
        return [node for node in self.nodes if isinstance(node, Claim)]

    @property
    def order(self) -> tuple[datetime, int]:
        return max(map(order_of, self.nodes))

    @property
    def record_ids(self) -> list[str]:
        return [record_of(node).id for node in self.nodes]


@dataclass(eq=False)
class Fact:
    """One thing that can be true, and the values that it has had."""

    values: list[Value]
    """The last is the latest; a core is in at most one."""
    pending: Operation | None = None
    """The unreviewed operation that it was read from."""
    touched: bool = False
    retractions: list[Claim] = field(default_factory=list)
    """What withdraws its core."""
    cancelled: list[Claim] = field(default_factory=list)
    """Notes that were withdrawn before their review, and the notes that withdrew them."""
    drafted_in: tuple[str, ...] = ()
    """The operations whose words are judged with it. Through them a purge finds the model calls."""
    sureness: float = 1.0
    """Of the least sure judgement that shaped it tonight."""
    signals: Signals = field(default_factory=dict)
    nearest: tuple["Fact", float] | None = None
    """The likest other fact when this one began, and the chance that it is another fact."""
    doubts: list[tuple["Fact", float]] = field(default_factory=list)
    """Facts that this one may contradict, with the chance."""

    @property
    def latest(self) -> Value:
        return self.values[-1]

    @property
    def text(self) -> str:
        return self.latest.worded.text

    @property
    def core(self) -> Core | None:
        return next((value.core for value in self.values if value.core), None)

    @property
    def claims(self) -> list[Claim]:
        return [claim for value in self.values for claim in value.claims] + self.retractions

    @property
    def stating(self) -> list[Claim]:
        return self.latest.claims

    @property
    def record_ids(self) -> list[str]:
        return [*(record_id for value in self.values for record_id in value.record_ids), *self.drafted_in]

    @property
    def ends_at(self) -> datetime | None:
        """A repeat puts an end off only if its author gave one, since a guessed end may be a mere default."""
        first = self.latest.nodes[0].ends_at
        given = [claim.entry.ends_at for claim in self.stating if claim.entry.ends_at]
        return first and max([first, *given])


def quoted_by(claim: Claim, fact: Fact) -> list[str]:
    """The records whose words a question about the two holds, so that a purge can follow."""
    return [claim.entry.id, *fact.record_ids]


def why_it_failed(error: Exception) -> str:
    """For a fault that lies in one record. Any other, such as a model's or the disk's, is raised again."""
    if isinstance(error, BadPrompt):
        return str(error)
    if isinstance(error, ModelError | PromptError | StorageError | Busy):
        raise error
    # The error's own message might quote a note.
    return f"Nightcap could not process it ({type(error).__name__}), which is a bug."


@contextmanager
def failing_alone(claims: Sequence[Claim]) -> Iterator[None]:
    """One odd note must never stop a sleep."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        reason = why_it_failed(error)
        for claim in claims:
            claim.failed = reason
