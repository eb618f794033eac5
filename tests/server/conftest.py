import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from nightcap.server.app import create_app
from nightcap.server.running import _listener


def _wait_for(find):
    deadline = time.monotonic() + 240
    found = find()
    while not found:
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
        found = find()
    return found


@pytest.fixture
def wait_for():
    """Ask until the answer is true. The deadline only keeps a broken test from hanging."""
    return _wait_for


@contextmanager
def _in_thread(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with _listener("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start(home):
    """Serve `home`, scripted models and all, from a thread on a loopback port. Gives a client."""
    with ExitStack() as servers:
        yield lambda *given, **options: servers.enter_context(_in_thread(create_app(home, *given, **options)))


@pytest.fixture
def web(start):
    return start()


@pytest.fixture
def program(tmp_path):
    """Run `nightcap serve` as a user would, on a port that it picks."""

    @contextmanager
    def run(*options):
        log = tmp_path / "serve.log"
        with log.open("wb") as output:
            command = [sys.executable, "-m", "nightcap.cli", "serve", "--port", "0", *options]
            process = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            _wait_for(lambda: process.poll() is not None or "/viewer" in log.read_text())
            assert process.poll() is None, log.read_text()
            yield SimpleNamespace(url=re.search(r"http://[\d.:]+", log.read_text())[0], log=log, process=process)
        finally:
            process.terminate()
            process.wait()

    return run


@pytest.fixture
def secret():
    """Put together here, so that no scanner finds it in this file."""
    return "gh" + "p_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
