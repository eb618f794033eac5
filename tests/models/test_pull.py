import hashlib

import pytest

from nightcap.api import ModelError
from nightcap.base.progress import silent
from nightcap.models.hub.catalogue import Listed, RemoteFile
from nightcap.models.hub.pull import is_intact, pull

DATA = bytes(range(256)) * 400
MODEL = Listed(
    "tiny", "", "maker/tiny", "main", "MIT", (RemoteFile("w.bin", len(DATA), hashlib.sha256(DATA).hexdigest()),)
)


@pytest.fixture
def hub(serve, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return lambda answer: monkeypatch.setenv("HF_ENDPOINT", serve(answer))


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cut_download_resumes(hub, honours_range):
    ranges = []

    def answer(request, _):
        ranges.append(request.headers["Range"])
        if len(ranges) == 1:
            return 200, {"Content-Length": len(DATA)}, DATA[:1000]
        return (206, {}, DATA[1000:]) if honours_range else (200, {}, DATA)

    hub(answer)
    pull(MODEL, silent)
    assert ranges == [None, "bytes=1000-"] and MODEL.path.read_bytes() == DATA


def test_a_wrong_checksum_installs_nothing(hub):
    hub(lambda *_: (200, {}, DATA[::-1]))
    with pytest.raises(ModelError, match="checksum"):
        pull(MODEL, silent)
    assert not list(MODEL.folder.iterdir())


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
