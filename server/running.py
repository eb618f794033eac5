"""Running the server on a port, or the MCP server on stdio, until it is stopped."""

import errno
import gc
import os
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import time

from ..api import InvalidInput, Nightcap, NightcapError, loading
from ..memory import scanner
from .jobs.background import Background


def _listener(host: str, port: int) -> socket.socket:
    try:
        # IPv4 first: `localhost` names both, and clients are told 127.0.0.1.
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        bound = socket.create_server(address, family=family, backlog=1024)
        # asyncio turns off Nagle's delay, which adds 40 ms to a reply, only on a socket that names its protocol.
        return socket.socket(family, kind, protocol, bound.detach())
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InvalidInput(f"Port {port} is in use on {host}; stop what has it, or give another --port.") from error
        code = getattr(error, "errno", None) or 0
        raise InvalidInput(f"Cannot listen on {host}: {os.strerror(code) if code > 0 else 'no such host'}.") from error


def _settle_in(home: Nightcap) -> None:
    """A process that stays is better off with what is slow to start and quick to use."""
    home.workspace.index.keep_open = True
    loading.expect_many_texts(home.workspace.index.embedder)


def _warm(home: Nightcap) -> None:
    """Load the scanner, the embedder and the index now, so that no request waits for them."""
    scanner.prepare()
    with suppress(NightcapError):
        home.search("ready", scope="all")
    # What is loaded by now stays, and looking through it for garbage would hold up a request.
    gc.freeze()


def serve(
    home: Nightcap,
    token: str | None,
    *,
    host: str,
    port: int,
    allowed_hosts: Sequence[str],
    sleep_at: time | None,
    ready: Callable[[str], None],
) -> None:
    """`ready` is given the base URL once the port is held."""
    import uvicorn

    from .app import create_app

    background = Background(home, sleep_at=sleep_at, apart=True)
    app = create_app(home, token, host=host, allowed_hosts=allowed_hosts, background=background)
    _settle_in(home)
    with _listener(host, port) as listener:
        # An access log would hold ids, and whatever a client puts in a URL.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=10,
        )
        # Not a daemon: a process that exits while a thread is inside the embedder aborts.
        warming = threading.Thread(target=_warm, args=(home,))
        warming.start()
        server = uvicorn.Server(config)
        # Until uvicorn listens for Ctrl-C itself, a KeyboardInterrupt could be swallowed wherever it fell.
        earlier_handler = signal.signal(signal.SIGINT, server.handle_exit)
        try:
            ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
            server.run([listener])
        finally:
            signal.signal(signal.SIGINT, earlier_handler)
            warming.join()


def serve_stdio(home: Nightcap) -> None:
    from .access import Access
    from .mcp.server import McpServer

    background = Background(home, apart=True)
    server = McpServer(Access(home, background))
    _settle_in(home)
    background.start()
    try:
        with suppress(KeyboardInterrupt):
            server.run("stdio")
    finally:
        background.stop()
