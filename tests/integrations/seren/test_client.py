"""Wrong addresses and wrong answers, from servers that the tests make."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nightcap.integrations.seren.citations import cite, source_of
from nightcap.integrations.seren.wire import Row
from nightcap.memory.records import Source


@contextmanager
def answering(status, body=b"", **headers):
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *said):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", heard
        finally:
            server.shutdown()
            thread.join()


def refusal(cli, url):
    result = cli("sleep", "--model", "none", "--seren", url)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    return result.err


def test_neither_a_redirect_nor_a_proxy_is_followed(cli, monkeypatch):
    with answering(200) as (elsewhere, overheard), answering(307, Location=elsewhere) as (url, heard):
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert "redirects" in refusal(cli, url)
    assert (len(heard), overheard) == (1, [])


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (200, b"<html>", "as SerenMemory 5 does"),
        (200, b'{"entries": [{"id": 1}]}', "as SerenMemory 5 does"),
        (404, b"[]", "HTTP 404"),
        (500, b'{"detail": "disk \\u001b[2Jfull"}', "disk \\x1b[2Jfull"),
    ],
)
def test_a_wrong_answer_is_one_sentence(cli, status, body, said):
    with answering(status, body) as (url, _):
        assert said in refusal(cli, url)


def test_a_server_that_is_not_running_is_one_sentence(cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert "did not answer" in refusal(cli, f"127.0.0.1:{reserved.getsockname()[1]}")


def test_an_address_may_be_the_mcp_endpoints_but_holds_no_token(cli):
    with answering(404) as (url, heard):
        refusal(cli, f"{url}/mcp/")
        for wrong in (url.replace("//", "//me:hunter2@"), f"{url}?token=hunter2", url.replace("http", "ftp"), ""):
            said = refusal(cli, wrong)
            assert said.startswith("Give the Seren server's address") and "hunter2" not in said
    assert [path.partition("?")[0] for path in heard] == ["/drafts"]


def test_a_writers_own_metadata_cannot_make_a_row_unreadable():
    row = Row.model_validate({"id": "a", "content": "b", "metadata": {"topic": "c", "kind": 7, "created_at": "noon"}})
    assert (row.metadata.topic, row.metadata.created_at) == ("c", None)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Use pnpm here", "Use pnpm here"),
        ("Use pnpm here, and never deploy on Fridays", "Never deploy on Fridays."),
        ("Lint runs first. Thanks, bye! It takes 3 minutes.", "Lint runs first. It takes 3 minutes."),
        ("缓存时间是六十秒。周五不要部署。", "周五不要部署。"),
    ],
)
def test_a_quote_is_recovered_from_positions(text, quote):
    assert source_of(cite(Source("e", quote, 2), text), text) == Source("e", quote, 2)
