"""What every request passes before a route sees it: its Host, its Origin, its token and its size."""

import ipaddress
import logging
import re
import socket
import traceback
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .tokens import Lock

MAX_BODY_BYTES = 1 << 20
_AUTHORITY = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")
# Everything else needs the token, so a route that is added later is closed unless it is named here.
_OPEN = re.compile(r"/|/health|/openapi\.json|/favicon\.ico|/viewer(/(?!api(/|$)).*)?")
_log = logging.getLogger("nightcap")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def report_fault(doing: str, error: BaseException) -> None:
    """Where it happened, but not its message, which may quote a note."""
    frames = "".join(traceback.format_tb(error.__traceback__)[-4:])
    _log.error("%s failed with %s, which is a bug in Nightcap:\n%s", doing, type(error).__name__, frames.rstrip())


def _refusal(status: int, sentence: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": sentence}, status, headers)


class AuthMiddleware:
    def __init__(self, app: ASGIApp, *, lock: Lock, host: str, allowed_hosts: Sequence[str]) -> None:
        self._app = app
        self._lock = lock
        self._public = not is_loopback(host)
        own = [host, socket.gethostname()] if self._public else []
        self._names = {name.lower() for name in (*allowed_hosts, *own)}

    def _is_ours(self, authority: str) -> bool:
        """A page that points its own name at this address still sends that name. An address cannot be rebound."""
        parts = _AUTHORITY.fullmatch(authority)
        name = (parts["v6"] or parts["name"]) if parts else ""
        return is_loopback(name) or name in self._names or (self._public and _address(name) is not None)

    def _objection(self, path: str, headers: Headers) -> Response | None:
        authority = headers.get("host", "").lower()
        is_open = bool(_OPEN.fullmatch(path))
        if not self._is_ours(authority):
            return _refusal(403, "This server does not answer to that Host; name it with `serve --allow-host`.")
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower() not in (f"http://{authority}", f"https://{authority}")
        # An image or a script tag sends no Origin. A link from elsewhere may open the viewer, which holds no data.
        linked = is_open and headers.get("sec-fetch-mode") == "navigate"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not linked):
            return _refusal(403, "Requests from other web pages are refused.")
        if not is_open and not self._lock.admits(headers.get("authorization")):
            return _refusal(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        return None

    async def _body(self, request: Request) -> bytes | None:
        """None if it is too large. It is counted as it arrives, since a chunked body states no length."""
        stated = request.headers.get("content-length", "")
        if stated.isdecimal() and int(stated) > MAX_BODY_BYTES:
            return None
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                return None
        return bytes(body)

    async def _pass_on(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        started = False

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def marked(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                given = list(message.get("headers", ()))
                ours = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}
                message["headers"] = given + [pair for pair in ours.items() if pair[0] not in dict(given)]
            await send(message)

        try:
            await self._app(scope, replay, marked)
        except Exception as error:  # noqa: BLE001  (the web server would log its message)
            report_fault("A request", error)
            if not started:
                await _refusal(500, "The server failed; its log says where.")(scope, receive, send)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request = Request(scope, receive)
        refusal = self._objection(scope["path"], request.headers)
        if not refusal:
            try:
                body = await self._body(request)
            except ClientDisconnect:
                return None
            if body is not None:
                return await self._pass_on(scope, body, receive, send)
            refusal = _refusal(413, f"The body is larger than {MAX_BODY_BYTES:,} bytes.")
        return await refusal(scope, receive, send)
