"""What a route may ask to be handed."""

from typing import Annotated

from fastapi import Depends, Query, Request

from ...access import Access
from .. import bodies


async def _access(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


WithAccess = Annotated[Access, Depends(_access)]
Limit = Annotated[int, Query(ge=0, le=1_000_000)]


def _visible(access: WithAccess, scope: bodies.ReadingScope = None, project: bodies.Project = None) -> list[str]:
    return access.reading(scope, project)


Scopes = Annotated[list[str], Depends(_visible)]
