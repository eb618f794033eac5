import hashlib
import socket
import time

import pytest

from nightcap.api import ModelError
from nightcap.base.progress import silent
from nightcap.models.hub.catalogue import Listed, RemoteFile
from nightcap.models.hub.download import DownloadRefused
from nightcap.models.hub.pull import is_intact, pull

DATA = bytes(range(256)) * 400
MODEL = Listed(
    "tiny", "", "maker/tiny", "main", "MIT", (RemoteFile("w.bin", len(DATA), hashlib.sha256(DATA).hexdigest()),)
)


@pytest.fixture
def hub(serve, monkeypatch):
    """A plain mirror: it sends none of the hub's own headers."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 1000)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    yield lambda answer: monkeypatch.setenv("HF_ENDPOINT", serve(answer))
    from huggingface_hub import close_session

    close_session()


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cut_download_resumes(hub, honours_range):
    ranges, steps = [], []

    def answer(request, _):
        ranges.append(request.headers["Range"])
        if len(ranges) == 1:
            return 200, {"Content-Length": len(DATA)}, DATA[:1000]
        return (206, {}, DATA[1000:]) if honours_range else (200, {}, DATA)

    hub(answer)
    pull(MODEL, lambda *step: steps.append(step))
    assert ranges == [None, "bytes=1000-"] and MODEL.path.read_bytes() == DATA
    assert steps[-1] == ("fetching tiny/w.bin", len(DATA), len(DATA))


def test_a_later_run_resumes_where_a_failed_one_stopped(hub):
    answers = [(200, {"Content-Length": len(DATA)}, DATA[:3000]), (503, {}, b""), (206, {}, DATA[3000:])]
    hub(lambda *_: answers.pop(0))
    with pytest.raises(ModelError, match=r"HTTP 503.*resume"):
        pull(MODEL, silent)
    pull(MODEL, silent)
    assert MODEL.path.read_bytes() == DATA


def test_redirects_and_a_busy_moment_are_passed_and_nothing_of_the_user_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    answers = [(429, {}, b""), (307, {"Location": "/a"}, b""), (302, {"Location": "/b"}, b""), (200, {}, DATA)]
    heard = []

    def answer(request, _):
        heard.append(str(request.headers))
        return answers.pop(0)

    hub(answer)
    pull(MODEL, silent)
    assert is_intact(MODEL) and len(heard) == 4
    assert not [headers for headers in heard if "made-up" in headers or "hf_hub" in headers]


@pytest.mark.parametrize("served", [DATA[::-1], DATA + b"more"], ids=["other bytes", "too long"])
def test_a_wrong_file_installs_nothing_and_does_not_spoil_the_next_try(hub, served):
    answers = [served, DATA]
    hub(lambda *_: (200, {}, answers.pop(0)))
    with pytest.raises(ModelError):
        pull(MODEL, silent)
    assert not MODEL.is_installed
    pull(MODEL, silent)
    assert is_intact(MODEL)


def test_a_damaged_file_is_fetched_again(hub):
    hub(lambda *_: (200, {}, DATA))
    pull(MODEL, silent)
    MODEL.path.write_bytes(b"damaged")
    assert not is_intact(MODEL)
    pull(MODEL, silent)
    assert is_intact(MODEL)


def test_a_refused_download_says_what_else_to_choose(hub, cli):
    hub(lambda *_: (403, {}, b""))
    result = cli("models", "pull", "standard")
    assert result.code == 1 and "--model small" in result.err and "--model none" in result.err


@pytest.mark.parametrize("status", [408, 429, 500])
def test_a_busy_hub_has_not_refused(hub, status):
    hub(lambda *_: (status, {}, b""))
    with pytest.raises(ModelError, match="again") as raised:
        pull(MODEL, silent)
    assert not isinstance(raised.value, DownloadRefused)


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_socks_proxy_that_is_down_is_one_sentence(hub, monkeypatch, scheme):
    hub(lambda *_: (200, {}, DATA))
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(ModelError, match="Could not fetch"):
            pull(MODEL, silent)
