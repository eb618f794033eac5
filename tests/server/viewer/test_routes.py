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

READS = ("overview", "night", "topics", "queue", "safe", "drafts", "conflicts", "short", "near", "long", "briefs")
VERDICTS = ("approve", "edit", "deny", "reject", "undo", "redraft", "resolve")
WRITES = (*VERDICTS, "search", "add", "promote", "complete", "correct", "retire", "move", "pin", "unpin", "forget")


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
    assert {client.get(f"/viewer/api/{path}").status_code for path in (*READS, "record", "draft", "undoing")} == {401}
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
    assert listed(client, "long", scope="user") == ["I prefer tabs."]
    assert [scope, "shop"] in client.get("overview").json()["scopes"]
    assert client.post("search", json={"query": "pnpm"}).json()["items"][0]["record"]["scope"] == scope


def test_namesakes_are_told_apart_and_a_project_shows_what_applies_to_it(home, client, tmp_path):
    for owner in ("work", "play"):
        (tmp_path / owner / "api" / ".git").mkdir(parents=True)
        with Nightcap(project=tmp_path / owner / "api") as elsewhere:
            scope = elsewhere.remember(f"Lint is for {owner}.").scope
            proposed(elsewhere, f"Tests are for {owner}.")
    home.remember("Lint runs first.", scope="global")
    assert dict(client.get("overview").json()["scopes"])[scope] == "play/api"
    assert listed(client, "long", scope=scope) == ["Lint runs first.", "Lint is for play."]
    hits = client.post("search", json={"query": "lint", "scope": scope, "tier": "long"}).json()["items"]
    assert sorted(hit["record"]["content"] for hit in hits) == ["Lint is for play.", "Lint runs first."]
    assert queued(client, scope=scope) == ["Tests are for play."]


def queued(client, **values):
    return [item["operation"]["content"] for item in client.get("queue", params=values).json()["items"]]


def test_the_queue_is_narrowed_and_ordered(home, client):
    middling = proposed(home, "Lint runs first.", "verbatim", confidence=0.8).content
    warned = proposed(home, "The port is 99.", note="The port is open.", confidence=0.9).content
    unsure = proposed(home, "Lunch is at noon.", confidence=0.3).content
    assert queued(client, kind="verbatim") == queued(client, warnings="safe") == [middling]
    assert (queued(client, confidence="unsure"), queued(client, warnings="warned")) == ([unsure], [warned])
    assert queued(client, order="least_sure") == [unsure, middling, warned]
    assert queued(client, order="most_sure") == queued(client, order="warnings") == [warned, middling, unsure]
    assert queued(client, order="kind") == [warned, unsure, middling]
    assert queued(client, order="scope") == [middling, warned, unsure]
    assert client.get("queue", params={"order": "rowid"}).status_code == 422


def test_the_most_overdue_intent_comes_first(home, client):
    for days in (-1, -5, 9, 2):
        home.intend(f"In {days} days.", at=now() + timedelta(days=days))
    home.intend("Always.")
    home.intend("On release.", when="a release")
    assert listed(client, "near") == [
        "In -5 days.",
        "In -1 days.",
        "Always.",
        "In 2 days.",
        "In 9 days.",
        "On release.",
    ]


def test_an_id_finds_its_record_unless_that_is_forgotten(home, client):
    core, operation = home.remember("Lint runs first."), proposed(home, "Logs go to Loki.")

    def named(record_id):
        return client.post("search", json={"query": record_id[:8]}).json()["named"]

    assert named(core.id)[0]["record"]["content"] == core.content
    assert named(operation.id) == [{"kind": "operation", "id": operation.id}]
    assert client.get("record", params={"id": operation.id[:8]}).json()["operation"]["content"] == operation.content
    home.forget(core.id)
    assert named(core.id) == []


def test_the_topics_are_those_of_the_notes_and_name_their_night(home, client):
    core = home.remember("The printer jams.")
    entry = home.add("Lint runs first.", verbatim=True)
    drew = home.sleep("none").sleep
    sleeps.save_graph(home.workspace.ledger, {core.id: 0, entry.id: 1}, [])
    home.sleep("none")
    graph = client.get("topics").json()
    assert ([topic["size"] for topic in graph["items"]], graph["drawn_at"]) == ([1], drew.started_at.isoformat())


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
    for name in ("all", operation.draft_id):
        assert client.post("approve", json={"ids": [name]}).status_code == 404
    assert client.post("approve", json={"ids": ["all", operation.draft_id]}).json()["decided"] == []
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
        client.post("edit", json={"id": operation.id, "content": " "}),
        client.post("add", json={"content": "Lint.", "scope": "nowhere"}),
        client.post("retire", json={"id": operation.id}),
        client.post("undo", json={"ids": [operation.id]}),
        client.post("resolve", json={"id": home.conflicts()[0].id, "keep": "neither"}),
    ]
    assert [answer.request.url for answer in answers if not answer.is_client_error] == []
    assert (home.status().pending, home.status().conflicts) == (1, 1)
