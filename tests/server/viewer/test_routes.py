import json
import re
from datetime import timedelta
from importlib.resources import files

import pytest
from fastapi import Depends, FastAPI, HTTPException
from fastapi.testclient import TestClient
from viewer_memories import contents, in_conflict, proposed

from nightcap.api import Nightcap
from nightcap.base.times import now
from nightcap.memory.records import sleeps
from nightcap.server import viewer
from nightcap.server.app import create_app

READS = ("overview", "night", "topics", "queue", "drafts", "conflicts", "short", "near", "long", "briefs")
WRITES = ("search", "approve", "deny", "reject", "undo", "redraft", "resolve")


def listed(client, path, **values):
    return [item["content"] for item in client.get(path, params=values).json()["items"]]


def mounted(home, auth=(), after_denial=lambda: None):
    app = FastAPI()
    viewer.mount(app, home, auth=list(auth), after_denial=after_denial)
    return TestClient(app)


def test_the_guard_stands_before_all_data_but_not_the_page(home):
    def refuse():
        raise HTTPException(401)

    client = mounted(home, [Depends(refuse)])
    assert {client.get(f"/viewer/api/{path}").status_code for path in (*READS, "record", "draft")} == {401}
    assert {client.post(f"/viewer/api/{path}", json={}).status_code for path in WRITES} == {401}
    assert {client.get(path).status_code for path in ("/viewer", "/viewer/", "/viewer/static/app.js")} == {200}
    assert client.get("/openapi.json").json()["paths"] == {}


def test_the_page_carries_a_strict_policy_and_serves_only_its_own_files(home):
    client = mounted(home)
    policy = client.get("/viewer").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert client.get("/viewer/static/app.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/viewer/api/long").headers["cache-control"] == "no-store"
    for name in ("missing.js", "..%2Fpage.py", "..%5Cpage.py"):
        assert client.get(f"/viewer/static/{name}").status_code == 404


def test_no_file_names_another_host():
    text = "".join(file.read_text("utf-8") for file in (files(viewer) / "static").iterdir())
    assert set(re.findall(r"\w+://[\w./]+", text)) == {"http://www.w3.org/2000/svg"}


def test_a_long_list_comes_a_page_at_a_time_newest_first(home, client):
    with home.workspace.ledger.transaction():
        written = [home.add(f"Shard {n} is warm.").content for n in range(120)]
    pages = [listed(client, "short", page=page) for page in (1, 2, 3)]
    assert [len(page) for page in pages] == [50, 50, 20]
    assert [content for page in pages for content in page] == written[::-1]
    assert listed(client, "short", page=10**30) == pages[2]
    assert listed(client, "short", page=-1) == pages[0]


def test_the_queue_opens_at_the_page_that_holds_an_operation(home, client):
    draft = home.propose([{"kind": "new_core", "content": f"Shard {n} is warm."} for n in range(51)])
    assert [client.get("queue", params={"id": draft.operations[n].id}).json()["page"] for n in (49, 50)] == [1, 2]


def test_every_scope_is_shown_until_one_is_chosen(home, client, tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    with Nightcap(project=tmp_path / "shop") as elsewhere:
        scope = elsewhere.remember("The shop uses pnpm.").scope
    home.remember("I prefer tabs.", scope="user")
    assert listed(client, "long") == ["I prefer tabs.", "The shop uses pnpm."]
    assert listed(client, "long", scope=scope) == ["The shop uses pnpm."]
    assert [scope, "shop"] in client.get("overview").json()["scopes"]
    assert client.post("search", json={"query": "pnpm"}).json()["items"][0]["record"]["scope"] == scope


def test_history_adds_what_is_no_longer_current(home, client):
    home.correct(home.remember("Cache TTL is 60 s.").id, "Cache TTL is 300 s.")
    home.complete(home.intend("Renew the domain.").id)
    lapsed = home.intend("Book the room.")
    home.workspace.ledger.update("intents", lapsed.id, expires_at=now() - timedelta(days=1))
    assert [len(listed(client, tier)) for tier in ("long", "near", "short")] == [1, 0, 0]
    assert [len(listed(client, tier, history=True)) for tier in ("long", "near", "short")] == [2, 2, 2]


def test_a_draft_has_the_status_that_the_ledger_gives_it(home):
    client = mounted(home)
    _, denied, approved = (proposed(home, f"Shard {n} is warm.") for n in range(3))
    home.deny(denied.id, "Shorter.")
    home.approve(approved.id)
    heads = client.get("/viewer/api/drafts").json()["items"][::-1]
    statuses = [head["status"] for head in heads]
    assert statuses == [draft.status for draft in home.drafts("all")] == ["pending", "reviewed", "closed"]


@pytest.mark.parametrize("forgotten", ["core", "entry"])
def test_what_is_forgotten_is_on_no_page(home, client, forgotten):
    entry = home.add("The vault phrase is zebrafish.")
    home.add("The vault phrase is zebrafish!")
    home.sleep("none")
    (operation,) = home.approve("all").decided if forgotten == "core" else home.drafts()[0].operations
    record_ids = [operation.core_id] if forgotten == "core" else operation.source_ids

    def everything():
        asked = [(path, {"history": True}) for path in READS] + [("draft", {"id": operation.draft_id})]
        asked += [("record", {"id": record_id}) for record_id in (entry.id, *record_ids)]
        return json.dumps([client.get(path, params=values).json() for path, values in asked])

    assert "zebrafish" in everything()
    for record_id in record_ids:
        home.forget(record_id, "private")
    assert "zebrafish" not in everything()


def test_the_graph_skips_what_is_gone_and_caps_a_large_topic(home, client):
    with home.workspace.ledger.transaction():
        many = [home.add(f"Shard {n} is warm.", topic="shards").id for n in range(45)]
        lone, hidden = (home.add(text).id for text in ("The printer jams.", "A private note."))
        home.forget(hidden, "private")
        edges = [(many[0], lone, 0.5), (lone, hidden, 0.9), (lone, "gone", 0.9), (many[44], lone, 0.3)]
        sleeps.save_graph(home.workspace.ledger, dict.fromkeys(many, 1) | {lone: 0, hidden: 0, "gone": 2}, edges)
    graph = client.get("topics").json()
    drawn = [(topic["name"], topic["size"], len(topic["nodes"])) for topic in graph["items"]]
    assert drawn == [("shards", 45, 40), ("printer, jams", 1, 1)]
    assert graph["edges"] == [[many[0], lone, 0.5]]


def test_only_a_denial_that_took_starts_the_redraft(home):
    started, operation = [], proposed(home, "Lint runs first.")
    client = mounted(home, after_denial=lambda: started.append(home.status().awaiting_redraft))
    assert client.post("/viewer/api/deny", json={"id": operation.id}).status_code == 422
    client.post("/viewer/api/deny", json={"id": operation.id, "critique": "Shorter."})
    assert started == [1]


def test_a_verdict_names_operations_so_nothing_is_decided_unseen(home, client):
    operation = proposed(home, "Lint runs first.")
    for names in (["all"], [operation.draft_id], [operation.id, "missing"]):
        assert client.post("approve", json={"ids": names}).status_code == 404
    assert client.post("approve", json={"ids": []}).is_client_error
    assert home.cores() == []


def test_review_works_here_when_it_is_withheld_from_assistants(script):
    with Nightcap(assistants_review=False) as home, TestClient(create_app(home), base_url="http://127.0.0.1") as client:
        client.post("/viewer/api/approve", json={"ids": [proposed(home, "Lint runs first.").id]})
        assert contents(home.cores()) == ["Lint runs first."]


def test_bad_input_is_refused_and_changes_nothing(home, client):
    operation = proposed(home, "Lint runs first.")
    in_conflict(home, "The limit is 100.", "The limit is 250.")
    answers = [
        client.get("record", params={"id": "\0"}),
        client.get("draft", params={"id": "nothing"}),
        client.get("long", params={"page": "two"}),
        client.post("search", json={"query": " "}),
        client.post("search", json={"query": "lint", "scope": "nowhere"}),
        client.post("deny", json={"id": operation.id, "critique": " "}),
        client.post("approve", json={"ids": [operation.id], "content": "Only a terminal attempt may be edited."}),
        client.post("undo", json={"id": operation.id}),
        client.post("resolve", json={"id": home.conflicts()[0].id, "keep": "neither"}),
    ]
    assert [answer.request.url for answer in answers if not answer.is_client_error] == []
    assert (home.status().pending, home.status().conflicts) == (1, 1)
