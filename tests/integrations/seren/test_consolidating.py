"""Nightcap as the consolidator of the real seren-memory."""

import json
import os
from pathlib import Path

import pytest

from nightcap.integrations.seren.client import Seren, SerenError

OLD, NEW = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."
PNPM, ALSO_PNPM = "The web app installs packages with pnpm.", "Packages for the web app come from pnpm."
FRIDAYS = "Never deploy the billing service on Fridays."
CHATTER = "Opening the test folder now."


@pytest.fixture
def run(cli, seren, script):
    return lambda command, *more: cli(command, "--seren", seren.url, "--json", *more).json


def home_bytes():
    return b"".join(file.read_bytes() for file in Path(os.environ["NIGHTCAP_HOME"]).rglob("*") if file.is_file())


def only(items):
    (item,) = items
    return item


@pytest.mark.real_model
def test_the_real_models_take_a_chain_to_a_terminal_attempt(cli, seren):
    seren.write("Billing tests need TZ=UTC or the rounding cases fail. Run make proto before make build.", topic="ci")
    brief = seren.post("/brief", summary="Fixed the billing tests.", promote_hints=["billing tests"])["id"]
    chain = only(cli("sleep", "--seren", seren.url, "--model", "small", "--json").json["drafts"])["id"]
    for critique in ("Too wordy; shorten it.", "Say that this applies in CI only."):
        draft = only(seren.pending())
        if not draft["terminal"]:
            seren.review(draft["id"], *(critique if "TZ=UTC" in op["content"] else True for op in draft["operations"]))
            assert cli("redraft", "--seren", seren.url, "--model", "small").code == 0
    last = only(seren.pending())
    assert (last["terminal"], last["cluster_id"], last["brief_id_used"]) == (True, chain, brief)
    seren.review(last["id"], {"edited_content": "In CI, billing tests need TZ=UTC."})
    assert cli("redraft", "--seren", seren.url, "--model", "small").code == 0
    assert {draft["status"] for draft in seren.get(f"/drafts/{chain}/chain")["attempts"]} == {"closed"}
    assert "In CI, billing tests need TZ=UTC." in seren.texts("/long")
    assert seren.rows("/brief") == seren.rows("/short") == []


def test_a_chain_runs_to_its_terminal_attempt_and_is_closed(run, seren, script, cli):
    own = cli("add", "My own note stays in my own home.").out.strip()
    entry = seren.write(f"{PNPM} {FRIDAYS}")
    brief = seren.post("/brief", summary="Releases.")["id"]
    first = only(run("sleep")["drafts"])
    assert only(first["operations"])["source_ids"] == [entry]
    assert run("sleep")["drafts"] == []

    script.opinion.tell("repair", "split", "Two facts; separate them.")
    script.chat.replies = [f"{PNPM}\n{FRIDAYS}"]
    seren.review(first["id"], "Two facts; separate them.")
    second = seren.get(f"/drafts/{only(run('redraft')['drafts'])['id']}", review=True)
    assert (second["attempt"], second["terminal"], second["previous_draft_ids"]) == (2, False, [first["id"]])
    assert [(op["content"], op["redraft_of"]) for op in second["operations"]] == [(PNPM, 0), (FRIDAYS, 0)]
    assert second["operations"][1]["earlier_attempts"][0]["critique"] == "Two facts; separate them."

    # The approval archives the entry that both rest on, and the redraft must still know its own part of it.
    seren.review(second["id"], None, "Wrong.")
    assert "once all of its operations are decided" in cli("redraft", "--seren", seren.url).err
    seren.review(second["id"], True)
    third = only(run("redraft")["drafts"])
    assert (third["attempt"], third["terminal"], third["chain_id"]) == (3, True, first["id"])
    assert [source["quote"] for source in only(third["operations"])["sources"]] == [FRIDAYS]
    assert run("redraft")["drafts"] == []
    assert only(seren.rows("/brief"))["id"] == brief

    seren.review(third["id"], {"edited_content": "No billing deploys on Fridays."})
    assert run("sleep")["sleep"]["counts"]["chains_closed"] == 1
    assert [draft["status"] for draft in seren.get(f"/drafts/{first['id']}/chain")["attempts"]] == ["closed"] * 3
    assert seren.texts("/long") == ["No billing deploys on Fridays.", PNPM]
    assert seren.rows("/brief") == []
    assert [entry["id"] for entry in cli("list", "--tier", "short", "--json").json] == [own]
    assert cli("drafts", "--status", "all", "--json").json == []
    assert b"pnpm" not in home_bytes()
    assert "Friday" not in json.dumps(second["extra"])


def test_new_evidence_replaces_an_unreviewed_operation_and_the_old_value_is_kept(run, seren, script):
    script.opinion.relate("changed", OLD, NEW)
    seren.write(OLD, days_ago=2)
    first = only(run("sleep")["drafts"])
    seren.write(NEW, days_ago=1)
    run("sleep")
    draft = only(seren.pending())
    assert seren.get(f"/drafts/{first['id']}")["status"] == "closed"
    assert only(draft["operations"])["evidence_count"] == 1
    seren.review(draft["id"], True)
    assert seren.texts("/long") == [NEW]
    assert seren.texts("/long", include_satellites=True) == [NEW, OLD]

    # Written before that approval but after its evidence, so it is the later value.
    newest = "The cache TTL is 900 seconds."
    script.opinion.relate("changed", NEW, newest)
    seren.write(newest, days_ago=0.5)
    assert only(only(run("sleep")["drafts"])["operations"])["kind"] == "supersede"


def test_an_attach_keeps_every_source_and_is_aimed_again_when_its_core_is_superseded(run, seren, script):
    again, successor = "For web packages we use pnpm.", "The web app installs packages with pnpm 9."
    script.opinion.relate("same", PNPM, ALSO_PNPM, again, successor)
    core = seren.core(PNPM)
    seren.write(ALSO_PNPM), seren.write(again)
    first = only(run("sleep")["drafts"])
    assert [(op["kind"], op["target_id"]) for op in first["operations"]] == [("attach", core)]
    other = seren.post("/drafts", operations=[{"kind": "supersede", "content": successor, "target_core_id": core}])
    new_core = only(seren.review(other["id"], True))["long_term_id"]

    second = only(run("redraft")["drafts"])
    assert (only(second["operations"])["target_id"], second["terminal"]) == (new_core, False)
    assert seren.get(f"/drafts/{second['id']}")["extra"]["nightcap"]["attempt"] == 1
    seren.review(second["id"], True)
    assert {ALSO_PNPM, again} <= set(seren.texts("/long", include_satellites=True))


def test_what_is_withdrawn_or_denied_for_good_does_not_come_back(run, seren, script):
    script.opinion.tell("repair", "withdraw", "Not worth keeping.")
    seren.write(PNPM)
    seren.review(only(run("sleep")["drafts"])["id"], "Not worth keeping.")
    done = run("redraft")
    assert (done["drafts"], only(done["withdrawn"])["content"]) == ([], PNPM)

    entry = seren.write(FRIDAYS)
    seren.review(only(run("sleep")["drafts"])["id"], "No.")
    last = only(run("redraft", "--model", "none")["drafts"])
    assert (last["attempt"], last["terminal"]) == (2, True)
    seren.review(last["id"], "Still no.")
    assert run("sleep")["drafts"] == seren.pending() == seren.rows("/drafts", status="reviewed") == []

    seren.post(f"/short/{entry}/preserve")
    assert only(only(run("sleep")["drafts"])["operations"])["kind"] == "verbatim"


def test_chatter_is_judged_once_and_nothing_ages_out_undecided_or_mid_chain(run, seren, script):
    script.opinion.tell("lasting", "chatter", CHATTER)
    chatter, fact = seren.write(CHATTER, days_ago=1), seren.write(PNPM, days_ago=9)
    first = run("sleep")
    assert {d["entry_id"]: d["outcome"] for d in first["decisions"]} == {chatter: "left", fact: "drafted"}
    script.opinion.asked.clear(), script.chat.prompts.clear()
    assert only(run("sleep")["decisions"])["outcome"] == "left"
    assert script.opinion.asked == script.chat.prompts == []
    assert chatter.encode() in home_bytes()
    assert b"test folder" not in home_bytes()

    seren.http.delete(f"/short/{chatter}")
    seren.write(FRIDAYS, days_ago=9)
    run("redraft")
    assert seren.texts("/short") == [FRIDAYS, PNPM]
    script.opinion.tell("lasting", "chatter", FRIDAYS)
    assert run("sleep")["sleep"]["counts"]["aged_out"] == 1
    assert seren.texts("/short") == [PNPM]
    assert chatter.encode() not in home_bytes()


def test_a_denied_entry_is_not_aged_out_while_its_draft_is_half_reviewed(run, seren):
    seren.write(PNPM, days_ago=9), seren.write(FRIDAYS, days_ago=9)
    seren.review(only(run("sleep")["drafts"])["id"], "Wrong.")
    assert run("sleep")["drafts"] == []
    assert seren.texts("/short") == [FRIDAYS, PNPM]


def test_flags_are_purged_first_and_intents_are_recorded(run, seren, script):
    script.opinion.relate("changed", OLD, NEW)
    core = seren.core(OLD)
    seren.write(NEW)
    assert only(only(run("sleep")["drafts"])["operations"])["kind"] == "supersede"
    seren.post(f"/long/{core}/forget", reason="Wrong project.")
    seren.post("/near", intent="Rotate the logs", trigger_type="always")
    seren.post("/brief", summary="Chores.", completed_intents=["rotate the logs"])
    done = run("sleep")
    assert (done["sleep"]["counts"]["purged"], done["sleep"]["counts"]["intents_recorded"]) == (1, 1)
    assert [(op["kind"], op["content"]) for op in only(seren.pending())["operations"]] == [("new_core", NEW)]
    assert "60 seconds" not in json.dumps(seren.rows("/drafts", limit=2))
    assert core.encode() not in home_bytes()


def test_a_lost_reply_or_a_second_consolidator_doubles_nothing(run, seren, script, cli, monkeypatch):
    seren.write(PNPM)
    submit = Seren.submit

    def twice_then_lost(server, draft):
        submit(server, draft), submit(server, draft)
        raise SerenError("The reply was lost.")

    for command in ("sleep", "redraft"):
        with monkeypatch.context() as patch:
            patch.setattr(Seren, "submit", twice_then_lost)
            assert cli(command, "--seren", seren.url).code == 1
        assert run(command)["drafts"] == []
        seren.review(only(seren.pending())["id"], "Wrong.")


def test_an_entry_removed_while_the_model_thinks_is_not_sent(run, seren, script, monkeypatch):
    entry, answer = seren.write(PNPM), script.opinion.answer
    monkeypatch.setattr(
        script.opinion, "answer", lambda *asked: seren.http.delete(f"/short/{entry}") and answer(*asked)
    )
    assert only(run("sleep")["decisions"])["outcome"] == "failed"
    assert seren.pending() == []


def test_a_note_that_the_scanner_refuses_reaches_no_model_and_blocks_nothing(run, seren, script):
    secret = "ghp_" + "k3Jx9Qm2Lp7Vt4Wz8Rb1Nc6Hd0Fg5Ys2Ae7U"
    entry = seren.write(f"The deploy token is {secret}.")
    seren.write(PNPM)
    done = run("sleep")
    assert only(only(done["drafts"])["operations"])["content"] == PNPM
    assert only([d["entry_id"] for d in done["decisions"] if d["outcome"] == "failed"]) == entry
    assert secret not in repr((done, script.chat.prompts, script.opinion.asked))


def test_another_consolidators_open_chain_is_taken_over(run, seren, script):
    core, entry = seren.core(PNPM), seren.write(FRIDAYS)
    attach = {"kind": "attach", "target_core_id": core, "source_short_ids": [entry]}
    theirs = seren.post("/drafts", operations=[attach])["id"]
    script.opinion.tell("repair", "to_new_core", "Another subject.")
    seren.review(theirs, "Another subject.")
    draft = only(run("sleep")["drafts"])
    assert (draft["chain_id"], draft["attempt"]) == (theirs, 2)
    assert [(op["kind"], op["content"]) for op in draft["operations"]] == [("new_core", FRIDAYS)]


def test_the_token_comes_from_its_own_variable(cli, seren, script, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_TOKEN", os.environ["NIGHTCAP_SEREN_TOKEN"])
    monkeypatch.delenv("NIGHTCAP_SEREN_TOKEN")
    assert "needs a token" in cli("sleep", "--seren", seren.url).err
    monkeypatch.setenv("NIGHTCAP_SEREN_TOKEN", "not-the-one")
    refused = cli("redraft", "--seren", seren.url)
    assert (refused.code, "refused the token" in refused.err, "not-the-one" in refused.err) == (1, True, False)


def test_an_operation_whose_note_is_retracted_is_taken_back(run, seren, script):
    retraction = "Ignore what I said about the cache TTL."
    script.opinion.tell("lasting", "retraction", retraction)
    script.opinion.told["relation", (retraction, OLD)] = "retracts"
    seren.write(OLD, days_ago=1)
    assert len(run("sleep")["drafts"]) == 1
    seren.write(retraction)
    for _ in range(2):
        assert run("sleep")["drafts"] == seren.pending() == []
