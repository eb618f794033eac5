"""What a SerenMemory server sends, as far as Nightcap reads it."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic_core import PydanticUseDefault

from ...base.errors import InvalidInput
from ...base.times import now, parse_time

Item = TypeVar("Item")


def moment(seconds: float | None) -> datetime:
    """In the local zone, so that "yesterday" in a note means the user's. Seren accepts times that cannot be."""
    with suppress(InvalidInput, OverflowError, ValueError, OSError):
        found = parse_time(seconds).astimezone() if seconds else None
        if found and 1970 < found.year < 3000:
            return found
    return now().astimezone()


class Listing(BaseModel, Generic[Item]):
    entries: list[Item]


class Metadata(BaseModel):
    """Of a row in any tier. A writer's own `extra` lands among these keys, so one of another type is passed over."""

    topic: str | None = None
    source: str = "assistant"
    created_at: float | None = None

    ts: float | None = None
    pinned: bool = False
    verbatim: bool = False

    trigger_type: str = "always"
    trigger_value: str | None = None
    expires_at: float | None = None
    completed: bool = False
    completed_at: float | None = None

    kind: str = "core"
    core_id: str | None = None
    also_core_ids: list[str] = []
    moved_from: str | None = None
    superseded_by: str | None = None
    demoted_at: float | None = None
    was_core: bool = False
    kept_episode: bool = False
    preserved_verbatim: bool = False
    source_short_ids: list[str] = []
    original_short_id: str | None = None
    from_draft_id: str | None = None
    draft_op: int | None = None
    restated_from: str | None = None
    restated_at: float | None = None
    forget_flag: str | None = None

    promote_hints: list[str] = []
    noise_hints: list[str] = []
    completed_intents: list[str] = []
    consumed_at: float | None = None

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: object, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(value)
        except ValidationError:
            raise PydanticUseDefault from None


class Row(BaseModel):
    id: str
    content: str
    metadata: Metadata

    @property
    def is_current_core(self) -> bool:
        about = self.metadata
        return about.kind == "core" and not about.superseded_by and not about.forget_flag


class Citation(BaseModel):
    """A `Source` without its words: `spans` are the parts of the entry that it quotes, or none for all of it."""

    entry_id: str
    value: int = 0
    spans: list[tuple[int, int]] = []


class Detail(BaseModel):
    """What Seren has no field for in one operation."""

    citations: list[Citation]
    observed_at: float
    worded_by: str
    confidence: float | None = None


class Margin(BaseModel):
    """Nightcap's notes in a draft's `extra`. Seren's purge does not reach there, so they hold no user's text."""

    attempt: int
    """Not counting the drafts that only replaced stale operations."""
    brief_ids: list[str] = []
    operations: list[Detail]


class Operation(BaseModel):
    index: int
    kind: str
    status: str
    content: str = ""
    topic: str | None = None
    target_core_id: str | None = None
    restated_content: str | None = None
    source_short_ids: list[str] = []
    redraft_of: int | None = None
    critique: str | None = None
    long_term_id: str | None = None


class Draft(BaseModel):
    id: str
    cluster_id: str
    status: str
    attempt: int
    terminal: bool
    created_at: float
    brief_id_used: str | None = None
    operations: list[Operation]
    extra: dict[str, Any] = {}

    @cached_property
    def margin(self) -> Margin | None:
        """None in another consolidator's draft."""
        with suppress(ValidationError):
            return Margin.model_validate(self.extra.get("nightcap"))
        return None

    def detail(self, operation: Operation) -> Detail | None:
        details = self.margin.operations if self.margin else []
        return details[operation.index] if 0 <= operation.index < len(details) else None

    @property
    def brief_ids(self) -> list[str]:
        return self.margin.brief_ids if self.margin else [self.brief_id_used] if self.brief_id_used else []


class Tombstone(BaseModel):
    id: str
    kind: str = "core"
    reason: str = ""
    purged_at: float | None = None


class NearTidied(BaseModel):
    expired: int = 0
    completed_promoted: int = 0


class Tidied(BaseModel):
    aged_out: int = 0
    near: NearTidied = NearTidied()
    purged: list[Tombstone] = []


class Done(BaseModel):
    ok: bool
