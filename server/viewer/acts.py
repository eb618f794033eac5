"""Routes for a person's explicit acts on a record."""

from collections.abc import Callable

from fastapi import APIRouter

from ...api import Nightcap
from ...base.plain import plain
from . import bodies
from .paging import Json


def routes(home: Nightcap, start_redraft: Callable[[], None]) -> APIRouter:
    router = APIRouter()

    def changed(result: object) -> Json:
        """What was drafted against the record has gone stale."""
        start_redraft()
        return dict(plain(result))

    @router.post("/add")
    def add(asked: bodies.Note) -> Json:
        return dict(plain(home.add(asked.content, topic=asked.topic, scope=asked.scope)))

    @router.post("/promote")
    def promote(asked: bodies.Named) -> Json:
        return dict(plain(home.promote(asked.id)))

    @router.post("/complete")
    def complete(asked: bodies.Named) -> Json:
        return dict(plain(home.complete(asked.id)))

    @router.post("/correct")
    def correct(asked: bodies.Correction) -> Json:
        return changed(home.correct(asked.id, asked.content))

    @router.post("/retire")
    def retire(asked: bodies.Retirement) -> Json:
        return changed(home.retire(asked.id, asked.reason))

    @router.post("/move")
    def move(asked: bodies.Move) -> Json:
        return changed(home.move(asked.id, asked.scope, paths=asked.paths))

    @router.post("/pin")
    def pin(asked: bodies.Named) -> Json:
        return dict(plain(home.pin(asked.id)))

    @router.post("/unpin")
    def unpin(asked: bodies.Named) -> Json:
        return dict(plain(home.unpin(asked.id)))

    @router.post("/forget")
    def forget(asked: bodies.Forgetting) -> Json:
        return changed(home.forget(asked.id, now=asked.now))

    return router
