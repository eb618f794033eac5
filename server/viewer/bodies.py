"""What the page posts."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ...memory.records import Kind
from .paging import MOST_AT_ONCE


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Named(Body):
    id: str


class Approval(Body):
    ids: list[str] = Field(min_length=1, max_length=MOST_AT_ONCE)
    restate: bool | None = None


class Edit(Named):
    content: str | None = None
    kind: Kind | None = None
    target_id: str | None = None
    without: list[str] = []
    restate: bool | None = None


class Denial(Named):
    critique: str


class Undoing(Body):
    ids: list[str] = Field(min_length=1)
    requeue: bool = False


class Resolution(Named):
    keep: Literal["newer", "older", "both"]


class Note(Body):
    content: str
    scope: str
    topic: str | None = None


class Correction(Named):
    content: str


class Retirement(Named):
    reason: str | None = None


class Move(Named):
    scope: str
    paths: str | None = None


class Forgetting(Named):
    now: bool = False
