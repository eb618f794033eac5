import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

TOUR = [sys.executable, Path(__file__).with_name("tour.py"), "tour"]


@pytest.fixture
def traced(program, tmp_path):
    """strace also sees what native libraries and child processes do, which Python's audit hook does not."""

    def run(*lines, **variables):
        tracer = ["-f", "--seccomp-bpf", "-o", "trace", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
        command = [program("strace"), *tracer, *TOUR, *lines] if sys.platform == "linux" else [*TOUR, *lines]
        (tmp_path / "trace").touch()
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=900)
        return done, (tmp_path / "trace").read_text()

    return run


@pytest.mark.parametrize("cache", ["empty", pytest.param("with models", marks=pytest.mark.real_model)])
def test_no_command_but_the_downloading_ones_tries_to_connect(traced, cache):
    done, trace = traced()
    assert done.returncode == 0, done.stderr
    assert "none reached for the network" in done.stderr
    assert "AF_INET" not in trace


def test_the_tour_would_notice_a_download(traced):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        done, _ = traced("!models pull", HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}", no_proxy="*")
    assert "`!models pull` reached for the network" in done.stderr


def test_without_llama_cpp_only_the_sleep_fails_and_it_says_what_to_do(tmp_path):
    (tmp_path / "llama_cpp.py").write_text("raise ImportError")
    (tmp_path / "own.gguf").write_bytes(b"GGUF")

    def nightcap(*arguments):
        # With -m, the working folder comes first on the import path.
        return subprocess.run([sys.executable, "-m", "nightcap.cli", *arguments], capture_output=True, text=True)

    assert "sleep" in nightcap("--help").stdout
    assert nightcap("add", "Use tabs in Makefiles.").returncode == 0
    assert "Use tabs" in nightcap("search", "Makefiles").stdout
    slept = nightcap("sleep", "--model", "own.gguf")
    assert (slept.returncode, "Traceback" in slept.stderr) == (1, False)
    assert all(words in slept.stderr for words in ("pip install", "llama-cpp-python", "--model none"))
    assert nightcap("sleep", "--model", "none").returncode == 0
