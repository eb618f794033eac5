"""The real server on a loopback port of its own, and the machine's Chromium."""

import shutil
import socket
import threading
from contextlib import closing, contextmanager

import uvicorn
from playwright.sync_api import sync_playwright

from nightcap.server.app import create_app

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def chromium():
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=CHROMIUM, args=_QUIET)) as browser:
        yield browser


@contextmanager
def serving(home, token=None):
    """Gives the viewer's address. The socket already listens, so an early request only waits."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(home, token), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/viewer"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
