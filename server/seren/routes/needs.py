"""What a route may ask to be handed."""

from typing import Annotated

from fastapi import Depends, Query, Request

from ...access import Desk
from .. import bodies


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
Limit = Annotated[int, Query(ge=0, le=1_000_000)]


def _visible(desk: AtDesk, scope: bodies.ReadingScope = None, project: bodies.Project = None) -> list[str]:
    return desk.reading(scope, project)


Scopes = Annotated[list[str], Depends(_visible)]
