"""What the ledger holds, as plain values. docs/concepts.md explains the words."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Kind = Literal["new_core", "attach", "supersede", "verbatim", "reword", "merge", "retire"]
OperationStatus = Literal["pending", "approved", "denied", "rejected", "withdrawn", "stale", "undone"]
DraftStatus = Literal["pending", "reviewed", "closed"]
Outcome = Literal["drafted", "left", "failed", "declined"]
Tier = Literal["short", "near", "long"]
TriggerType = Literal["always", "time", "event"]

TARGETED: tuple[Kind, ...] = ("attach", "supersede", "reword", "merge", "retire")
UPKEEP: tuple[Kind, ...] = ("reword", "merge", "retire")

STATED, TARGET_STATED = 0, -1
"""`Source.value` for evidence of what the operation states, and of what the core it supersedes states."""

CARRIED = "carried"
"""A key of a supersede's `extra`: the new core keeps parts of the old one, and so gains its evidence."""

VERIFIED_AT = "verified_at"
"""A key of the `extra` of an operation that `verify` drafted: the commit that it was drafted against."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A short-term note. It is `filed` once it is evidence for a core, and loses its text once `aged`."""

    id: str
    content: str
    topic: str | None
    scope: str
    paths: str | None
    source: str
    verbatim: bool
    pinned: bool
    observed_at: datetime
    created_at: datetime
    arrival: int
    status: Literal["short", "filed", "aged"]
    outcome: Outcome | None
    reason: str | None
    flagged: str | None
    extra: dict[str, Any]
    replaces_id: str | None = None
    """The core that its author says it changes."""
    ends_at: datetime | None = None
    """When its author says it stops holding."""
    branch: str | None = None
    commit_id: str | None = None
    """Where the project's checkout stood when it was written."""


@dataclass(frozen=True, kw_only=True)
class Intent:
    """Something to do later."""

    id: str
    content: str
    topic: str | None
    scope: str
    source: str
    trigger_type: TriggerType
    trigger_value: str | None
    expires_at: datetime | None
    created_at: datetime
    completed_at: datetime | None
    status: Literal["open", "completed", "recorded", "expired"]
    due: bool
    flagged: str | None
    extra: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Core:
    """A long-term fact."""

    id: str
    content: str
    topic: str | None
    scope: str
    paths: str | None
    verbatim: bool
    pinned: bool
    status: Literal["current", "superseded"]
    source_ids: tuple[str, ...]
    version: int
    observed_at: datetime
    arrival: int
    created_at: datetime
    superseded_at: datetime | None
    superseded_by: str | None
    operation_id: str | None
    flagged: str | None
    ends_at: datetime | None = None
    """When it goes into history by itself."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    """What a core said before it was reworded."""

    version: int
    content: str
    replaced_at: datetime
    operation_id: str | None


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What mattered today."""

    id: str
    summary: str
    scope: str
    promote_hints: tuple[str, ...]
    noise_hints: tuple[str, ...]
    completed_intents: tuple[str, ...]
    created_at: datetime
    chain_id: str | None
    consumed_at: datetime | None


@dataclass(frozen=True)
class Source:
    """The part of an entry that an operation rests on. A `value` other than 0 is kept as history."""

    entry_id: str
    quote: str
    value: int = STATED


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """An operation that has not been submitted yet."""

    kind: Kind
    content: str
    scope: str
    paths: str | None = None
    topic: str | None = None
    sources: tuple[Source, ...] = ()
    target_ids: tuple[str, ...] = ()
    restated: str | None = None
    rationale: str = ""
    confidence: float | None = None
    signals: dict[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    worded_by: str = "proposer"
    model: str | None = None
    prompt_version: str | None = None
    previous_id: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    ends_at: datetime | None = None
    dropped: tuple[str, ...] = ()
    """The phrases that it drops or sends to history."""


@dataclass(frozen=True, kw_only=True)
class Operation(Proposal):
    """One change to long-term memory, and the verdict on it."""

    id: str
    draft_id: str | None
    position: int
    attempt: int
    terminal: bool
    status: OperationStatus
    source_ids: tuple[str, ...]
    target_id: str | None
    awaits_redraft: bool
    critique: str | None
    note: str | None
    before_edit: dict[str, Any]
    decided_at: datetime | None
    decided_by: str | None
    core_id: str | None
    branch: str | None = None
    """The branch whose merge it waits for."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    """One attempt: a list of operations."""

    id: str
    chain_id: str
    status: DraftStatus
    attempt: int
    terminal: bool
    source: str
    summary: str
    sleep_id: str | None
    created_at: datetime
    operations: tuple[Operation, ...]
    extra: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Two current cores, of which the newer may outdate the older."""

    id: str
    older: Core
    newer: Core
    chance: float


@dataclass(frozen=True, kw_only=True)
class Tombstone:
    id: str
    kind: str
    reason: str
    purged_at: datetime


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What one sleep did with one entry."""

    entry_id: str
    outcome: Outcome
    reason: str
    signals: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Sleep:
    """One run of the pipeline."""

    id: str
    model: str
    status: Literal["running", "done", "stopped", "failed", "interrupted"]
    started_at: datetime
    finished_at: datetime | None
    counts: dict[str, float]
    error: str | None


@dataclass(frozen=True, kw_only=True)
class Call:
    """One question to a model, and its answer."""

    id: str
    sleep_id: str | None
    template: str
    version: str
    model: str
    prompt: str
    reply: str
    tokens_read: int
    tokens_written: int
    seconds: float
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class Hit:
    tier: Tier
    record: Entry | Intent | Core
    score: float
    age_days: int = 0
    """Since it was last observed."""
    conflicts_with: tuple[str, ...] = ()
    """The current cores that may contradict it."""
    doubt: str | None = None
    """What `verify` found in the repository against it."""
    unreviewed: bool = False
    """No one has approved it: an entry, an intent, or a core that only `auto_approve` let in."""
