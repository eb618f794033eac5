"""What a route may ask to be handed."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.concurrency import run_in_threadpool

from ...access import Access
from .. import bodies


def in_one_hop(route: Callable[..., object]) -> Callable[..., Awaitable[object]]:
    """For a route that must be quick. FastAPI would go to a thread a second time, only to check the answer's shape."""

    @wraps(route)
    async def run(**arguments: object) -> object:
        return await run_in_threadpool(route, **arguments)

    return run


async def _access(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


WithAccess = Annotated[Access, Depends(_access)]
Limit = Annotated[int, Query(ge=0, le=1_000_000)]


def _visible(access: WithAccess, scope: bodies.ReadingScope = None, project: bodies.Project = None) -> list[str]:
    return access.reading(scope, project)


Scopes = Annotated[list[str], Depends(_visible)]
