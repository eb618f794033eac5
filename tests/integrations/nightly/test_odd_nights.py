"""No one intent or redraft, and no jump of the clock, stops a later sleep."""

from dataclasses import replace
from datetime import datetime, time, timedelta

import pytest
from days import contents, slept

from nightcap.api import Refused
from nightcap.base.times import now
from nightcap.memory.backup import backups
from nightcap.memory.records import intents, sleeps
from nightcap.memory.review import acts
from nightcap.memory.store.admission import MAX_CHARACTERS
from nightcap.pipeline.redraft import run as redrafting
from nightcap.server.jobs.background import Background

YEAR = timedelta(days=365)


def a_year_ahead():
    return now() + YEAR


def test_a_sleep_under_a_clock_that_ran_ahead_puts_off_no_other(home, cli, monkeypatch):
    intent = home.intend("Renew the certificate.")
    home.workspace.ledger.update("intents", intent.id, expires_at=now() + timedelta(days=30))
    with monkeypatch.context() as patch:
        for module in (sleeps, intents):
            patch.setattr(module, "now", a_year_ahead)
        assert home.sleep().sleep.counts["intents_expired"] == 1
    assert "No sleep is due" not in cli("schedule", "sleep").out
    assert "No sleep is due" in cli("schedule", "sleep").out
    assert [each.id for each in home.intents()] == [intent.id]


def test_a_server_whose_clock_was_set_back_sleeps_within_a_day(home, monkeypatch):
    background = Background(home, sleep_at=time(3))
    background.next_sleep += YEAR
    monkeypatch.setattr(background._wanted, "wait", lambda seconds: background._stopped.set())
    background._work()
    assert background.next_sleep <= datetime.now() + timedelta(days=1)


def test_backups_dated_in_the_future_do_not_push_out_a_new_one(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(backups, "now", a_year_ahead)
        for _ in range(3):
            backups.automatic(home.workspace.ledger.path, "before-restore")
    assert backups.automatic(home.workspace.ledger.path, "before-restore").exists()
    assert len(backups.listed(home.home)) == 3


@pytest.mark.parametrize(("length", "completed_at"), [(MAX_CHARACTERS - 7, None), (20, 0), (20, 4e10)])
def test_a_long_intent_or_one_done_at_an_odd_time_is_recorded(home, length, completed_at):
    intent = home.complete(home.intend(("Tag the release. " * 6000)[:length]).id)
    if completed_at is not None:
        home.workspace.ledger.update("intents", intent.id, completed_at=completed_at)
    assert home.sleep().sleep.counts["intents_recorded"] == 1
    assert home.cores()[0].content.startswith(f"Done on {now().astimezone().date()}: Tag the")


def test_an_intent_that_cannot_be_recorded_fails_alone_and_status_names_it(home, monkeypatch):
    odd, _ = (home.complete(home.intend(text).id) for text in ("An odd one.", "Tag the release."))
    enact = acts.enact

    def refusing(ledger, proposal, act):
        if "odd" in proposal.content:
            raise Refused("It is odd.")
        return enact(ledger, proposal, act)

    with monkeypatch.context() as patch:
        patch.setattr(acts, "enact", refusing)
        done = home.sleep().sleep
    assert (done.status, done.counts["intents_recorded"], home.entries()) == ("done", 1, [])
    [notice] = home.status().notices
    assert "It is odd." in notice and f"`nightcap forget {odd.id[:8]}`" in notice
    assert home.sleep().sleep.counts["intents_recorded"] == 1
    assert home.status().notices == ()


def test_status_gives_the_mend_for_an_entry_that_failed(home, cli):
    entry = home.add("Lint runs first.")
    home.workspace.ledger.update("entries", entry.id, outcome="failed", reason="It is too long.")
    assert f"`nightcap promote {entry.id[:8]}`" in cli("status").out
    home.promote(entry.id)
    assert home.status().notices == ()


def test_status_names_a_redraft_that_came_back_unchanged_and_its_mend_works(home, script, cli):
    home.deny(slept(home, "The cache lives 60 s.")[0].id, "Name the cache.")
    script.chat.replies = [IndexError()]
    name = slept(home)[0].id[:8]
    [notice] = home.status().notices
    assert "IndexError" in notice and f"`nightcap approve {name} --content TEXT`" in notice
    assert cli("approve", name, "--content", "The page cache lives 60 s.").code == 0
    assert home.status().notices == ()


@pytest.mark.parametrize("words", [None, "", "The cache password is hunter22"])
def test_a_redraft_that_cannot_be_made_or_stored_waits_alone_and_is_named(home, monkeypatch, words):
    denied = home.propose([{"kind": "new_core", "content": "The cache lives 60 s."}]).operations[0]
    home.deny(denied.id, "Name the cache.")

    def placed(night, operation, proposals):
        if words is None:
            raise IndexError
        return [replace(proposal, content=words) for proposal in proposals]

    with monkeypatch.context() as patch:
        patch.setattr(redrafting, "_placed", placed)
        assert contents(slept(home, "Logs go to Loki.")) == ["Logs go to Loki."]
    [notice] = home.status().notices
    assert f"`nightcap reject {denied.id[:8]}`" in notice and "hunter22" not in notice
    assert len(slept(home)) == 2 and home.status().notices == ()
