"""Refused text is never repeated, and whatever a client stores can be purged."""

import json

import pytest

from nightcap.server.seren import writing


def call(web, tool, arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return web.post("/mcp/", json=message, headers={"Accept": "application/json, text/event-stream"})


def everything(home):
    return "\n".join(home.workspace.ledger.connection.iterdump())


def test_a_secret_in_any_field_is_neither_stored_nor_repeated(web, home, secret, caplog):
    caplog.set_level("INFO", "nightcap")
    caplog.set_level("INFO", "mcp")
    operation = {"kind": "new_core", "content": "Lint runs first."}
    web.post("/drafts", json={"id": "d", "terminal": True, "operations": [operation]})
    creation = ["id", "scope", "project"]
    texts = {
        ("/short", "remember"): ({"content": "x"}, ["content", "topic", "source", "ts", *creation]),
        ("/near", "remember_for_later"): ({"intent": "x"}, ["intent", "topic", "trigger_value", *creation]),
        ("/brief", "submit_brief"): ({"summary": "x"}, ["summary", "promote_hints", *creation]),
        ("/drafts", None): ({"operations": [operation]}, ["summary", "cluster_id", "brief_id_used", *creation]),
    }
    tries = [(*where, base | {name: secret}) for where, (base, names) in texts.items() for name in names]
    tries += [("/brief", "submit_brief", {"summary": "x", n: [secret]}) for n in ("noise_hints", "completed_intents")]
    tries += [("/short", "remember", {"topic": secret}), ("/short", "remember", {"content": [secret]})]
    tries += [("/short", None, {"content": "x", "extra": extra}) for extra in ({secret: 1}, {"a": [{"b": secret}]})]
    for name in ("kind", "content", "topic", "rationale", "contradicts", "source_short_ids"):
        tries.append(("/drafts", None, {"operations": [operation | {name: [secret] if "ids" in name else secret}]}))
    for fields in (
        {"verdict": "deny", "critique": secret},
        {"verdict": secret},
        *(
            {"verdict": "approve", n: secret}
            for n in ("note", "edited_content", "edited_kind", "edited_target_core_id")
        ),
    ):
        tries.append(("/drafts/d/review", "review_draft", {"draft_id": "d", "decisions": [{"op": 0, **fields}]}))
    for path, tool, body in tries:
        reply = web.post(path, json=body | {"allow": True, "force": True})
        assert reply.status_code in (400, 422) and secret not in reply.text, body
        if tool and not {"id", "source", "ts"} & set(body):
            reply = call(web, tool, body)
            assert reply.json()["result"]["isError"] and secret not in reply.text, body
    assert secret not in web.post("/short", content=f'{{"content": "{secret}').text
    assert secret not in everything(home) + caplog.text
    assert [operation.status for operation in home.drafts()[0].operations] == ["pending"]


def test_a_crash_tells_where_but_not_what(web, monkeypatch, caplog):
    def crash(access, body, **more):
        raise ValueError(body.content)

    monkeypatch.setattr(writing, "add_entry", crash)
    note = {"content": "The merger closes on Friday."}
    route, tool = web.post("/short", json=note), call(web, "remember", note)
    assert route.status_code == 500 and tool.json()["result"]["isError"]
    assert "merger" not in route.text + tool.text + caplog.text
    assert caplog.text.count("failed with ValueError") == 2


def test_a_purge_reaches_what_clients_attached(web, home):
    fact = "The Zanzibar vault opens with the phrase marmalade kestrel."
    web.post("/short", json={"id": "a", "content": fact, "extra": {"copy": fact}})
    web.post("/brief", json={"summary": fact, "completed_intents": [fact]})
    operations = [
        {"kind": "new_core", "content": "Lint runs first.", "contradicts": fact},
        {"kind": "new_core", "content": fact, "source_short_ids": ["a"]},
    ]
    web.post("/drafts", json={"id": "d", "operations": operations, "summary": fact, "extra": {"why": fact}})
    decisions = [{"op": index, "verdict": "approve"} for index in (0, 1)]
    core_id = web.post("/drafts/d/review", json={"decisions": decisions, "note": fact}).json()["results"][1][
        "long_term_id"
    ]
    assert web.post(f"/long/{core_id}/purge", json={"reason": "Private."}).json()["tombstone"]["id"] == core_id
    assert "marmalade" not in everything(home)
    assert web.get("/drafts/d?review=true").json()["operations"][0]["content"] == "Lint runs first."
    assert web.post("/short", json={"id": "a", "content": fact}).status_code == 409


@pytest.mark.parametrize(
    "extra",
    ['{"a": NaN}', '{"a": 1e999}', '{"a": "\\ud800"}', '{"\\ud800": 1}', '{"a": ' + "[" * 300 + "]" * 300 + "}"],
)
def test_an_extra_that_could_not_be_listed_is_refused(web, extra):
    reply = web.post(
        "/short", content=f'{{"content": "x", "extra": {extra}}}', headers={"Content-Type": "application/json"}
    )
    assert reply.status_code in (400, 422)
    assert web.get("/short").json()["count"] == 0


def test_odd_text_comes_back_as_it_went_in_or_is_refused(web):
    odd = "<script>alert(1)</script> '; DROP TABLE entries; -- {{7*7}} 日本語 🙂"
    written = web.post("/short", json={"content": odd, "extra": {"pinned": "forged", "intent_id": "x"}}).json()
    row = web.get(f"/memory/{written['id']}").json()
    assert (row["content"], row["metadata"]["pinned"]) == (odd, False)
    for path, body in (
        ("/short", {"content": "\ud800"}),
        ("/short", {"content": "a\0b"}),
        ("/search", {"query": "\ud800"}),
    ):
        reply = web.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
        assert reply.status_code in (400, 422)
