"""Routes for verdicts. One names operations, never a draft or `all`, so that nothing is decided unseen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter

from ...api import Nightcap, NotFound, reviewing, undoing
from ...base.plain import plain
from ...memory.records import drafts
from ...memory.review import batches, undo
from . import bodies
from .paging import Json


def routes(home: Nightcap, start_redraft: Callable[[], None]) -> APIRouter:
    router, workspace = APIRouter(), home.workspace

    def operation(name: str) -> str:
        return workspace.full_id(name, "operation")

    @router.post("/approve")
    def approve(asked: bodies.Approval) -> Json:
        """Of several, those that were decided or purged elsewhere are passed over."""
        names = list(dict.fromkeys(asked.ids))
        if len(names) == 1:
            return dict(plain(home.approve(operation(names[0]), restate=asked.restate)))
        found = []
        for name in names:
            with suppress(NotFound):
                found.append(operation(name))
        verdicts = reviewing.approve_each(workspace, found, asked.restate)
        gone = ("One no longer exists.",) * (len(names) - len(found))
        return dict(plain(replace(verdicts, refused=verdicts.refused + gone)))

    @router.post("/edit")
    def edit(asked: bodies.Edit) -> Json:
        return dict(plain(home.edit(operation(asked.id), **asked.model_dump(exclude={"id"}))))

    @router.post("/deny")
    def deny(asked: bodies.Denial) -> Json:
        verdicts = home.deny(operation(asked.id), asked.critique)
        start_redraft()
        return dict(plain(verdicts))

    @router.post("/reject")
    def reject(asked: bodies.Named) -> Json:
        return dict(plain(home.reject(operation(asked.id))))

    @router.get("/undoing")
    def what_undo_does(id: str | None = None) -> Json:
        """To one operation, or by default to the last batch of approvals."""
        ledger = workspace.ledger
        with ledger.snapshot():
            named = [drafts.operation(ledger, operation(id))] if id else batches.last(ledger, drafted_only=True)
            heads = [{"id": each.id, "draft_id": each.draft_id} for each in named]
            return dict(plain(undo.consequences(ledger, named))) | {"operations": heads}

    @router.post("/undo")
    def take_back(asked: bodies.Undoing) -> Json:
        named = [operation(name) for name in asked.ids]
        return {"operations": plain(undoing.undo_exactly(workspace, named, asked.requeue))}

    @router.post("/redraft")
    def redraft() -> Json:
        start_redraft()
        return {}

    @router.post("/resolve")
    def resolve(asked: bodies.Resolution) -> Json:
        return dict(plain(home.resolve(asked.id, asked.keep)))

    return router
