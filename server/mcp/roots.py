"""The project that a client has open. An editor starts a user's own server in the home folder, which names none."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult
from pydantic import ValidationError

_SECONDS = 5
# From this version of the protocol a server asks in its result, and the client calls again with the answer.
_ASKS_IN_RESULTS = "2026-07-28"


def _checkout(folder: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if folder.is_dir():
            return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)
    return None


def _chosen(listed: ListRootsResult) -> str | None:
    """Of several checkouts, the one that the server was started in, else the first."""
    addresses = [urlsplit(str(root.uri)) for root in listed.roots]
    folders = [Path(url2pathname(address.path)) for address in addresses if address.netloc in ("", "localhost")]
    checkouts = list(filter(None, map(_checkout, folders)))
    here = _checkout(Path.cwd())
    return str(here if here in checkouts else checkouts[0]) if checkouts else None


async def open_project(context: Context[None, Any]) -> str | InputRequiredResult | None:
    """Asked at each call, since a window can change its folder. A client that does not answer has none open."""
    capabilities = context.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return None
    if (context.protocol_version or "") >= _ASKS_IN_RESULTS:
        if context.input_responses is None:
            return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
        answer = context.input_responses.get("roots")
        return _chosen(answer) if isinstance(answer, ListRootsResult) else None
    if context.session.can_send_request:
        related = ServerMessageMetadata(related_request_id=context.request_id)
        with anyio.move_on_after(_SECONDS), suppress(MCPError, ValidationError):
            return _chosen(await context.session.send_request(ListRootsRequest(), ListRootsResult, metadata=related))
    return None
