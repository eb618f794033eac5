"""Routes for review: the queue, drafts, conflicts, and verdicts on them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from ...api import Nightcap
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...memory.records import Kind
from ...memory.records.entries import OPEN
from ...memory.store import ids
from ...memory.store.ledger import AMONG, Ledger
from .forgotten import SHOWN, shown
from .paging import PAGE_SIZE, Json, paged, place

PENDING = f"operations WHERE {OPEN} AND status = 'pending' AND {SHOWN}"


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


def draft_heads(ledger: Ledger, draft_ids: list[str]) -> list[Json]:
    """Drafts with a tally in place of their operations, of which each may have thousands."""
    heads = []
    for row in ledger.all(f"SELECT * FROM drafts WHERE id {AMONG} ORDER BY rowid", draft_ids):
        mine, in_chain = f"FROM operations WHERE draft_id = ? AND {SHOWN}", "FROM drafts WHERE chain_id = ?"
        counted = ledger.all(f"SELECT status, count(*) AS many {mine} GROUP BY 1", row["id"])
        tally = {each["status"]: each["many"] for each in counted}
        chain_is_open = ledger.value(
            f"SELECT 1 FROM operations WHERE {OPEN} AND draft_id IN (SELECT id {in_chain})", row["chain_id"]
        )
        heads.append(
            {name: row[name] for name in ("id", "attempt", "source", "summary")}
            | {
                "terminal": bool(row["terminal"]),
                "created_at": datetime.fromtimestamp(row["created_at"], UTC),
                "status": "pending" if "pending" in tally else "reviewed" if chain_is_open else "closed",
                "tally": tally,
                "first": ledger.value(f"SELECT content {mine} ORDER BY position LIMIT 1", row["id"]),
                "chain": [
                    dict(attempt)
                    for attempt in ledger.all(f"SELECT id, attempt {in_chain} ORDER BY rowid", row["chain_id"])
                ],
            }
        )
    return heads


def reading_routes(home: Nightcap) -> APIRouter:
    router, ledger, cases = APIRouter(), home.workspace.ledger, partial(_cases, home)

    @router.get("/queue")
    def queue(page: int = 1, id: str | None = None) -> Json:
        """With an id, the page that holds that operation."""
        ahead = f"SELECT count(*) FROM {PENDING} AND rowid < ?"
        for position in ledger.column(f"SELECT rowid FROM {PENDING} AND id = ?", id):
            page = ledger.value(ahead, position) // PAGE_SIZE + 1
        return paged(ledger, page, PENDING, order="rowid", load=cases)

    @router.get("/drafts")
    def all_drafts(page: int = 1) -> Json:
        return paged(ledger, page, "drafts", order="rowid DESC", load=partial(draft_heads, ledger))

    @router.get("/draft")
    def draft(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            found, rows = ids.resolve(ledger, id, "draft")[1], f"operations WHERE draft_id = ? AND {SHOWN}"
            operations = paged(ledger, page, rows, found, order="position", load=cases)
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
        return ids.resolve(home.workspace.ledger, name, "operation")[1]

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
