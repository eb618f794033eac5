"""Routes for review: the queue, drafts, conflicts, and verdicts on them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from ...api import Nightcap
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...memory.records import Draft, Kind, chains, drafts, listings
from ...memory.records.forgotten import shown
from ...memory.store.ledger import Ledger
from .paging import PAGE_SIZE, Json, paged, place


class Named(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str


class Denial(Named):
    critique: str


class Resolution(Named):
    keep: Literal["newer", "older", "both"]


class Approval(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[str] = Field(min_length=1, max_length=PAGE_SIZE)
    restate: bool | None = None
    content: str | None = None
    kind: Kind | None = None
    target_id: str | None = None


def _cases(home: Nightcap, operation_ids: list[str]) -> list[Json]:
    return [
        plain(replace(case, earlier=shown(home.workspace.ledger, case.earlier))) | {"id": operation_id}
        for operation_id in operation_ids
        for case in home.show(operation_id)
    ]


def _head(ledger: Ledger, draft: Draft) -> Json:
    first = [drafts.operation(ledger, each).content for each in listings.operations(draft.id).ids(ledger, 1)]
    named = ("id", "attempt", "source", "summary", "terminal", "created_at", "status")
    return {name: getattr(draft, name) for name in named} | {
        "tally": chains.tally(ledger, draft.id),
        "first": first[0] if first else None,
        "chain": [{"id": each.id, "attempt": each.attempt} for each in chains.attempts(ledger, draft.chain_id)],
    }


def draft_heads(ledger: Ledger, draft_ids: list[str]) -> list[Json]:
    """Drafts with a tally in place of their operations."""
    return [_head(ledger, draft) for draft in drafts.heads(ledger, draft_ids)]


def reading_routes(home: Nightcap) -> APIRouter:
    router, ledger, cases = APIRouter(), home.workspace.ledger, partial(_cases, home)

    @router.get("/queue")
    def queue(page: int = 1, id: str | None = None) -> Json:
        """With an id, the page that holds that operation."""
        waiting = listings.pending().ids(ledger) if id else []
        if id in waiting:
            page = waiting.index(id) // PAGE_SIZE + 1
        return paged(ledger, page, listings.pending(), cases)

    @router.get("/drafts")
    def all_drafts(page: int = 1) -> Json:
        return paged(ledger, page, listings.drafts(), partial(draft_heads, ledger))

    @router.get("/draft")
    def draft(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            found = home.workspace.full_id(id, "draft")
            operations = paged(ledger, page, listings.operations(found), cases)
            return operations | {"draft": draft_heads(ledger, [found])[0]}

    @router.get("/conflicts")
    def conflicts(page: int = 1) -> Json:
        found = home.conflicts()
        where = place(page, len(found))
        return where | {
            "items": [
                plain(conflict) | {"diff": word_diff(conflict.older.content, conflict.newer.content)}
                for conflict in found[where["offset"] :][:PAGE_SIZE]
            ]
        }

    return router


def verdict_routes(home: Nightcap, start_redraft: Callable[[], None]) -> APIRouter:
    """A verdict names operations, never a draft or `all`, so that nothing is decided unseen."""
    router = APIRouter()

    def operation(name: str) -> str:
        return home.workspace.full_id(name, "operation")

    @router.post("/approve")
    def approve(asked: Approval) -> Json:
        return dict(plain(home.approve(*map(operation, asked.ids), **asked.model_dump(exclude={"ids"}))))

    @router.post("/deny")
    def deny(asked: Denial) -> Json:
        verdicts = home.deny(operation(asked.id), asked.critique)
        start_redraft()
        return dict(plain(verdicts))

    @router.post("/reject")
    def reject(asked: Named) -> Json:
        return dict(plain(home.reject(operation(asked.id))))

    @router.post("/undo")
    def undo(asked: Named) -> Json:
        return dict(plain(home.undo(operation(asked.id))))

    @router.post("/redraft")
    def redraft() -> Json:
        start_redraft()
        return {}

    @router.post("/resolve")
    def resolve(asked: Resolution) -> Json:
        return dict(plain(home.resolve(asked.id, asked.keep)))

    return router
