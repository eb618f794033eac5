"""The page at /viewer, and the routes that feed it."""

from collections.abc import Callable

from fastapi import FastAPI
from fastapi.params import Depends

from ...api import Nightcap
from . import acts, morning, page, review, search, shelves, verdicts


def mount(app: FastAPI, home: Nightcap, *, auth: list[Depends], after_denial: Callable[[], None]) -> None:
    """The page and its files are open. Everything under /viewer/api passes `auth` first.

    None of it is in the OpenAPI schema: these routes change with the page, and are no promise.
    """
    app.include_router(page.routes(), include_in_schema=False)
    for router in (
        morning.routes(home),
        shelves.routes(home),
        search.routes(home),
        review.routes(home),
        verdicts.routes(home, after_denial),
        acts.routes(home, after_denial),
    ):
        dependencies = [*auth, Depends(page.protect)]
        app.include_router(router, prefix="/viewer/api", dependencies=dependencies, include_in_schema=False)
