"""The HTTP application: the routes, MCP at /mcp/ and the viewer, behind one check of who calls."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from anyio import to_thread
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.routing import Route

from ..api import InvalidInput, Nightcap, NightcapError, NotFound, Refused
from ..base.errors import Unsafe
from ..base.text.phrases import encodable
from . import viewer
from .access import Access, Withheld
from .auth import MAX_BODY_BYTES, AuthMiddleware, is_loopback
from .jobs.background import Background
from .mcp.server import McpServer
from .seren.routes import day, long, review, service
from .tokens import Lock

# The first that fits. Any other of Nightcap's errors is the server's trouble, not the request's.
_STATUS_OF = {Unsafe: 400, InvalidInput: 400, Withheld: 403, NotFound: 404, Refused: 409}
_REFUSALS = {
    400: "The request is malformed, or the scanner refused its text.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is foreign, or the setting assistants_review withholds this.",
    404: "No record has this id.",
    409: "The record's state forbids this.",
    413: f"The body is larger than {MAX_BODY_BYTES:,} bytes.",
    503: "The home is busy or cannot be used.",
}


class Refusal(BaseModel):
    detail: str


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    status = next((code for kind, code in _STATUS_OF.items() if isinstance(error, kind)), 503)
    return JSONResponse({"detail": encodable(str(error))}, status)


async def _refuse_shape(request: Request, error: Exception) -> JSONResponse:
    """FastAPI's own answer has an `input`, which may be the whole body with a secret in it."""
    assert isinstance(error, RequestValidationError)

    def place(path: Sequence[str | int]) -> Sequence[str | int]:
        return path[: path.index("extra") + 1] if "extra" in path else path

    faults = [{"type": fault["type"], "loc": place(fault["loc"]), "msg": fault["msg"]} for fault in error.errors()[:20]]
    return JSONResponse({"detail": faults}, 422)


def create_app(
    home: Nightcap,
    token: str | None = None,
    *,
    host: str = "127.0.0.1",
    allowed_hosts: Sequence[str] = (),
    background: Background | None = None,
) -> FastAPI:
    """With no token, the home's own if it has one. Give a TestClient `base_url="http://127.0.0.1"`, for its Host."""
    lock = Lock(home.home, token)
    local = is_loopback(host)
    if not lock.is_set and not local:
        raise Refused(f"Serving on {host} needs a token; run `nightcap token`, or set NIGHTCAP_TOKEN.")
    access = Access(home, background or Background(home), local=local)
    tools = McpServer(access)
    # No sessions, so that a client outlives a restart. The middleware has checked Host and Origin already.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_app = tools.streamable_http_app(json_response=True, stateless_http=True, transport_security=unchecked)
    transport = mcp_app.routes[0]
    assert isinstance(transport, Route)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        access.background.start()
        try:
            async with tools.session_manager.run():
                yield
        finally:
            await to_thread.run_sync(access.background.stop)

    # FastAPI's documentation pages load scripts from the network.
    app = FastAPI(title="Nightcap", version=service.VERSION, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.access = access
    app.add_middleware(AuthMiddleware, lock=lock, host=host, allowed_hosts=allowed_hosts)
    app.add_exception_handler(NightcapError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse_shape)
    # The middleware checks the token, before any body is read. This only tells OpenAPI.
    auth = [Depends(HTTPBearer(auto_error=False))]
    refusals: dict[int | str, Any] = {code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()}
    app.include_router(service.router)
    for part in (day, long, review):
        app.include_router(part.router, dependencies=auth, responses=refusals)
    app.router.routes += [Route(path, transport.endpoint) for path in ("/mcp/", "/mcp")]
    viewer.mount(app, home, auth=auth, after_denial=access.background.redraft)
    return app
