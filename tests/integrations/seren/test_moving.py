"""`import --seren` against the real seren-memory."""

import time

OLD, RESTATED, NEW = "The cache TTL is 60 seconds.", "The API cache TTL is 60 seconds.", "The cache TTL is 300 seconds."
SECRET = "ghp_" + "k3Jx9Qm2Lp7Vt4Wz8Rb1Nc6Hd0Fg5Ys2Ae7U"


def approved(seren, **operation):
    draft_id = seren.post("/drafts", operations=[operation])["id"]
    return seren.review(draft_id, {"restate": True} if "restated_content" in operation else True)[0]["long_term_id"]


def test_a_store_moves_with_its_history_and_repeating_adds_only_what_is_new(cli, home, seren):
    def move(*more):
        return cli("import", "--seren", seren.url, "--scope", "user", "--json", *more).json

    sources = [seren.write(OLD, days_ago=5), seren.write("Cached answers live a minute.", days_ago=4)]
    old = approved(seren, kind="new_core", content=OLD, source_short_ids=sources)
    later = seren.write("Raised the cache TTL to 300 seconds.", days_ago=1)
    kept = seren.write("Say it exactly so.", topic="style")
    seren.post(f"/short/{kept}/preserve")
    leak = seren.write(f"The deploy token is {SECRET}.")
    purged, flagged = seren.core("A mistake."), seren.core("Another mistake.")
    seren.post(f"/long/{purged}/purge", reason="It was wrong.", purge_backups=False)
    seren.post(f"/long/{flagged}/forget", reason="So is this.")
    seren.post("/near", intent="Renew the certificate", trigger_value=str(int(time.time()) + 86_400))
    seren.post("/near", intent="Tidy the wiki")
    seren.post("/brief", summary="Caching.", promote_hints=["cache"])
    before = seren.get("/")["tiers"]

    rehearsed = move("--dry-run")
    assert home.entries(history=True) == home.cores() == []
    first = move()
    assert first == rehearsed | {"dry_run": False}
    assert {skipped["id"] for skipped in first["skipped"]} == {leak, flagged}
    assert SECRET not in str(first)
    assert [(core.id, core.scope, set(core.source_ids)) for core in home.cores()] == [(old, "user", set(sources))]
    assert time.time() - home.cores()[0].observed_at.timestamp() > 3.9 * 86_400
    assert [(e.id, e.verbatim, e.topic) for e in home.entries()] == [(later, False, None), (kept, True, "style")]
    assert {(i.content, i.due) for i in home.intents()} == {("Renew the certificate", False), ("Tidy the wiki", True)}
    assert [brief.promote_hints for brief in home.briefs()] == [("cache",)]
    assert "purged" in cli("why", purged).err
    assert seren.get("/")["tiers"] == before
    kinds = ("entries", "intents", "cores", "history", "evidence", "briefs", "tombstones")
    assert {kind: count for kind, count in move().items() if kind in kinds} == dict.fromkeys(kinds, 0)

    approved(seren, kind="attach", content="It is the API's cache.", target_core_id=old, restated_content=RESTATED)
    new = approved(seren, kind="supersede", content=NEW, target_core_id=old, source_short_ids=[later])
    move()
    assert {kind: count for kind, count in move().items() if kind in kinds} == dict.fromkeys(kinds, 0)
    assert [(core.id, core.source_ids) for core in home.cores()] == [(new, (later,))]
    assert [entry.id for entry in home.entries()] == [kept]
    story = home.why(old)
    assert (story.record.content, story.record.superseded_by) == (RESTATED, new)
    assert [wording.content for wording in story.wordings] == [OLD]
    assert {e.content for e in story.evidence} == {OLD, "Cached answers live a minute.", "It is the API's cache."}
    assert [hit.record.id for hit in home.search("cache TTL", tier="long")] == [new]

    assert cli("forget", new, "--reason", "Not here.", "--now").code == 0
    move()
    assert not [
        record for record in (*home.cores(history=True), *home.entries(history=True)) if "300" in record.content
    ]


def test_a_value_that_a_night_outdated_arrives_as_history_not_as_evidence(cli, home, seren, script):
    script.opinion.relate("changed", OLD, NEW)
    outdated, latest = seren.write(OLD, days_ago=2), seren.write(NEW, days_ago=1)
    seren.review(cli("sleep", "--seren", seren.url, "--json").json["drafts"][0]["id"], True)
    assert cli("import", "--seren", seren.url).out.startswith("Imported 1 core, 1 earlier value or wording, 2 pieces")
    assert [(core.content, core.status, core.source_ids) for core in home.cores(history=True)] == [
        (OLD, "superseded", (outdated,)),
        (NEW, "current", (latest,)),
    ]
