import http.client
import json
import signal
import stat
import sys

import httpx
import pytest

from nightcap.api import Refused
from nightcap.server import tokens
from nightcap.server.app import create_app
from nightcap.server.auth import MAX_BODY_BYTES

NOTE = {"content": "Use tabs in Makefiles."}
OPEN = ("/", "/health", "/viewer", "/openapi.json")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_route_but_the_open_ones_needs_the_token(start):
    web = start("right")
    described = web.get("/openapi.json").json()["paths"]
    closed = [
        (m, path.replace("{id}", "x")) for path, methods in described.items() if path not in OPEN for m in methods
    ]
    assert len(closed) > 25
    for method, path in [
        *closed,
        ("POST", "/mcp/"),
        ("POST", "/mcp"),
        ("GET", "/viewer/api/overview"),
        ("GET", "/new"),
    ]:
        reply = web.request(method, path, content="{broken")
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), path
    assert [web.get(path, follow_redirects=True).status_code for path in OPEN] == [200] * 4


def test_only_the_whole_token_in_the_header_is_taken(start):
    web = start("right")
    for wrong in ("Bearer ", "Bearer righ", "Bearer rightx", "Bearer RIGHT", "Basic right", "right", "Bearer rïght"):
        assert web.get("/short", headers={"Authorization": wrong.strip().encode()}).status_code == 401, wrong
    assert web.get("/short?token=right&access_token=right").status_code == 401
    assert web.get("/short", headers={"Authorization": "bearer right"}).status_code == 200


def test_the_token_command_keeps_only_a_digest_and_rotates_at_once(cli, home, start):
    first = cli("token").out.strip()
    web = start()
    assert [web.get("/short", headers=h).status_code for h in ({}, bearer(first))] == [401, 200]
    second = cli("token", "--json").json["token"]
    assert [web.get("/short", headers=bearer(t)).status_code for t in (first, second)] == [401, 200]
    # Not the ledger's files: closing a handle on one would drop this process's locks.
    others = [file for file in home.home.rglob("*") if file.is_file() and "sqlite3" not in file.name]
    assert others and not any(second.encode() in file.read_bytes() for file in others)
    assert web.get("/short", headers=bearer((home.home / tokens.FILE_NAME).read_text())).status_code == 401
    if sys.platform != "win32":
        assert stat.S_IMODE((home.home / tokens.FILE_NAME).stat().st_mode) == 0o600
    assert cli("token", "--remove", "--json").json == {"removed": True}
    assert web.get("/short").status_code == 401
    assert start().get("/short").status_code == 200


def test_a_given_token_beats_the_homes(home, start):
    stored, web = tokens.generate(home.home), start("given")
    assert [web.get("/short", headers=bearer(t)).status_code for t in (stored, "given")] == [401, 200]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "memory.example"])
@pytest.mark.parametrize("token", [None, " "])
def test_off_loopback_needs_a_token_before_anything_listens(home, host, token):
    with pytest.raises(Refused, match="needs a token"):
        create_app(home, token, host=host)


def test_only_its_own_names_are_answered(start):
    def answered(web, *names):
        return [name for name in names if web.get("/health", headers={"Host": name}).status_code == 200]

    own = ["localhost", "LOCALHOST:7420", "127.0.0.1:1", "[::1]:7420"]
    others = ["page.example", "localhost.page.example", "127.0.0.1.page.example", "page.example@localhost", "192.0.2.1"]
    assert answered(start(), *own, *others) == own
    # Only the checks are those of a public server; it listens on loopback as the others do.
    public = start("t", host="0.0.0.0", allowed_hosts=["Memory.example"])
    assert answered(public, "memory.example:443", *others) == ["memory.example:443", "192.0.2.1"]


def test_no_other_page_reaches_it(web, home):
    for origin in ("https://page.example", "null", "http://127.0.0.1:1", f"{web.base_url}.page.example"):
        for method, path in (("POST", "/short"), ("OPTIONS", "/short"), ("POST", "/mcp/"), ("GET", "/")):
            reply = web.request(method, path, json=NOTE, headers={"Origin": origin})
            assert reply.status_code == 403 and "access-control-allow-origin" not in reply.headers
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert web.get("/long", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert [web.get(p, headers=link, follow_redirects=True).status_code for p in ("/long", "/viewer")] == [403, 200]
    assert home.entries() == []
    reply = web.post("/short", json=NOTE, headers={"Origin": str(web.base_url).rstrip("/")})
    assert (reply.status_code, reply.headers["cache-control"]) == (200, "no-store")


def test_a_large_body_gets_413_whether_or_not_it_says_so(web, home):
    fits, kind = json.dumps(NOTE).encode().ljust(MAX_BODY_BYTES), {"Content-Type": "application/json"}
    for path in ("/short", "/mcp/"):
        assert web.post(path, content=fits + b" ", headers=kind).status_code == 413
        assert web.post(path, content=iter([fits, b" "]), headers=kind).status_code == 413
    unsent = http.client.HTTPConnection("127.0.0.1", web.base_url.port)
    unsent.request("POST", "/short", headers={"Content-Length": str(10**12)})
    assert unsent.getresponse().status == 413
    unsent.close()
    assert home.entries() == []
    assert web.post("/short", content=fits, headers=kind).status_code == 200


def test_serve_takes_its_token_from_the_environment_and_logs_nothing_private(program, monkeypatch, secret, cli):
    monkeypatch.setenv("NIGHTCAP_TOKEN", "from-the-environment")
    with program() as server, httpx.Client(base_url=server.url, trust_env=False, timeout=120) as web:
        assert web.post("/short", json=NOTE).status_code == 401
        web.headers.update(bearer("from-the-environment"))
        assert web.post("/short?t=from-the-environment", json=NOTE).status_code == 200
        assert web.post("/short", json={"content": f"The key is {secret}"}).status_code == 400
        taken = cli("serve", "--port", web.base_url.port)
        assert taken.code == 1 and "in use" in taken.err
    log = server.log.read_text()
    assert not [text for text in ("from-the-environment", "Makefiles", secret, "Traceback") if text in log]


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C there")
def test_ctrl_c_at_the_first_line_stops_it_cleanly(program):
    # A test run in the background would otherwise hand down an ignored SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with program() as server:
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(timeout=120) == 0, server.log.read_text()
    finally:
        signal.signal(signal.SIGINT, inherited)


def test_serve_refuses_bad_options(cli):
    assert [cli("serve", "--sleep-at", at).code for at in ("25:00", "3", "03:60")] == [2, 2, 2]
    assert cli("serve", "--port", "70000").code == 2
    for command in ("serve", "mcp"):
        assert "no model missing.gguf" in cli(command, "--model", "missing.gguf").err
        assert "No project" in cli(command, "--project", "missing").err
