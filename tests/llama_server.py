"""A real llama-server on loopback, serving the small preset."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
from seren_server import free_port

from nightcap.models.hub.catalogue import SMALL
from nightcap.models.hub.machine import default_threads

PROGRAM = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")


@contextmanager
def running_llama_server(*options):
    """Yields the process and its URL."""
    port = free_port()
    threads = os.environ.get("NIGHTCAP_THREADS") or str(default_threads())
    command = [
        PROGRAM,
        "--model",
        SMALL.path,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--threads",
        threads,
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            assert process.poll() is None, "llama-server did not start"
            yield process, f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
