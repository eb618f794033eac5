"""A client's first messages on stdio.

A client probes for the newer protocol, and if Nightcap is slow to start, gives up and sends the older handshake. The
SDK would take the abandoned probe for its choice, refuse the handshake, and leave the session with no tools.
"""

from collections.abc import AsyncIterator

import anyio
from anyio.streams.memory import MemoryObjectSendStream
from mcp.shared.message import SessionMessage

Message = SessionMessage | Exception

_SECONDS = 0.1


def _method(message: Message) -> str | None:
    return getattr(message.message, "method", None) if isinstance(message, SessionMessage) else None


async def relay(messages: AsyncIterator[Message], onward: MemoryObjectSendStream[Message]) -> None:
    """Pass on every message but a probe that has a handshake waiting behind it."""
    async with onward:
        first = await anext(messages, None)
        waiting = [] if first is None else [first]
        if first is not None and _method(first) == "server/discover":
            with anyio.move_on_after(_SECONDS):
                async for message in messages:
                    waiting.append(message)
                    if _method(message) == "initialize":
                        waiting = [message]
                        break
        for message in waiting:
            await onward.send(message)
        async for message in messages:
            await onward.send(message)
