import pytest

from nightcap.server.jobs.background import Background

CORE = "Always run migrations before deploying the billing service."


def propose(web, name, *operations, **fields):
    reply = web.post("/drafts", json={"id": name, "operations": operations, **fields})
    assert reply.status_code == 200, reply.text


def review(web, name, *decisions):
    return web.post(f"/drafts/{name}/review", json={"decisions": decisions})


def approve(index, **fields):
    return {"op": index, "verdict": "approve", **fields}


def deny(index):
    return {"op": index, "verdict": "deny", "critique": "Too vague."}


def new_core(content, *sources, **fields):
    return {"kind": "new_core", "content": content, "source_short_ids": sources, **fields}


def said(home):
    return sorted(core.content for core in home.cores())


def test_one_bad_decision_stops_them_all(web, home):
    propose(web, "d", new_core("One."), new_core("Two."), new_core("Three."))
    reply = review(web, "d", deny(2), approve(0), approve(1, edited_source_short_ids=["none"]))
    assert reply.status_code == 400 and reply.json()["detail"].startswith("Operation 1:")
    assert said(home) == [] and len(home.show()) == 3


def test_a_draft_with_one_bad_operation_leaves_nothing(web, home):
    evidence = {"kind": "attach", "content": "Seen again.", "target_core_id": home.remember(CORE).id}
    assert web.post("/drafts", json={"operations": [evidence, new_core("")]}).status_code == 400
    assert (home.drafts(), home.entries()) == ([], [])


def test_two_supersedes_leave_one_current_core(web, home):
    target = home.remember("The port is 1.").id
    propose(
        web, "d", *({"kind": "supersede", "content": f"The port is {n}.", "target_core_id": target} for n in (2, 3))
    )
    assert review(web, "d", approve(0), approve(1)).json()["results"][1]["stale"]
    assert said(home) == ["The port is 2."]
    late = web.get("/drafts/d").json()["operations"][1]
    assert (late["status"], late["state"]) == ("denied", "stale") and "superseded" in late["critique"]


@pytest.mark.parametrize(
    "rewording",
    [CORE.replace("Always", "Never"), "Migrations.", f"{CORE} (2 episode(s) already attached)", CORE[:45] + "..."],
)
def test_a_harmful_rewording_needs_a_choice(web, home, rewording):
    attach = {
        "kind": "attach",
        "content": "Seen.",
        "target_core_id": home.remember(CORE).id,
        "restated_content": rewording,
    }
    propose(web, "d", attach, attach)
    assert "restate: false" in review(web, "d", approve(0)).json()["detail"]
    assert not review(web, "d", approve(0, restate=False)).json()["results"][0]["restated"] and said(home) == [CORE]
    assert review(web, "d", approve(1, restate=True)).json()["results"][0]["restated"] and said(home) == [rewording]


def test_edits_on_the_terminal_attempt(web, home):
    core, first, second = home.remember(CORE), home.add("Migrations came first again."), home.add("Lint runs first.")
    propose(web, "d", new_core("Migrate first.", first.id), new_core("Lint.", first.id), terminal=True)
    as_evidence = approve(0, edited_kind="attach", edited_target_core_id=core.id, edited_content="It held again.")
    reworded = approve(1, edited_content="Lint runs first.", edited_source_short_ids=[second.id])
    assert review(web, "d", as_evidence, reworded).status_code == 200
    assert {c.content: set(c.source_ids) for c in home.cores()} == {
        CORE: {*core.source_ids, first.id},
        "Lint runs first.": {second.id},
    }
    shown = web.get("/drafts/d").json()["operations"]
    assert shown[0]["review_edits"]["kind"] == "new_core"
    assert (shown[1]["content"], shown[1]["edited_content"]) == ("Lint.", "Lint runs first.")


@pytest.mark.parametrize("through", ["the route", "the command line"])
def test_an_attach_joins_a_core_of_its_own_draft(web, home, through):
    first, second = home.add("Deploys are on Mondays."), home.add("We deployed on Monday again.")
    child = {"kind": "attach", "content": second.content, "source_short_ids": [second.id], "target_op": 1}
    propose(web, "d", child, new_core("Deploy weekly.", first.id), terminal=True)
    if through == "the route":
        review(web, "d", approve(0), approve(1, edited_content="Deploy on Mondays."))
    else:
        home.approve("all")
    (core,) = home.cores()
    assert set(core.source_ids) == {first.id, second.id}


def test_a_posted_chain_is_its_posters_to_redraft_and_close(web, home):
    def named(status):
        return [draft["id"] for draft in web.get(f"/drafts?status={status}").json()["entries"]]

    entry, dropped = home.add("Lint runs first."), home.add("Lunch was good.")
    propose(web, "d1", new_core("Lint.", entry.id), new_core("Lunch.", dropped.id))
    review(web, "d1", deny(0), deny(1))
    assert Background(home).waiting() == 0 and web.get("/").json()["running"] is None
    propose(web, "d2", new_core("Lint runs first.", entry.id, redraft_of=0), cluster_id="d1", attempt=2)
    assert web.get("/drafts/d2?review=true").json()["operations"][0]["earlier_attempts"][0]["critique"] == "Too vague."
    assert (named("pending"), named("reviewed"), named("all")) == (["d2"], ["d1"], ["d2", "d1"])
    review(web, "d2", approve(0))
    assert named("reviewed") == ["d2", "d1"]
    for name in ("d1", "d2"):
        web.post(f"/drafts/{name}/close")
    assert named("closed") == ["d2", "d1"] and home.status().awaiting_redraft == 0
    assert [(found.id, found.outcome) for found in home.entries()] == [(dropped.id, "declined")]
