"""What an author knows, what a revised core keeps, and cores that end."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from nightcap.api import NotFound, Refused, Unsafe
from nightcap.base.times import end_in_words, now, parse_end
from nightcap.memory.records import CARRIED, Proposal, Source, drafts
from nightcap.memory.review import endings

FREEZE, RULE = "Deploys are frozen.", "Deploys go out on Tuesdays."
WEEK = timedelta(weeks=1)


@pytest.fixture
def queue(home):
    def submit(kind, content, target=None, **more):
        entry = home.add(content)
        proposal = Proposal(
            kind=kind,
            content=content,
            scope=entry.scope,
            sources=(Source(entry.id, content),),
            target_ids=(target.id,) if target else (),
            **more,
        )
        return drafts.submit(home.workspace.ledger, [proposal], source="sleep").operations[0]

    return submit


@pytest.fixture
def later(monkeypatch):
    return lambda span: monkeypatch.setattr(endings, "now", lambda: now() + span)


def contents(records):
    return [record.content for record in records]


def test_a_note_takes_the_place_of_the_core_that_it_replaces(home, cli):
    core = home.remember(RULE, scope="user", paths="ops/**")
    entry = cli("add", "Thursdays now.", "--replaces", core.id[:8], "--json").json
    assert (entry["replaces_id"], entry["scope"], entry["paths"]) == (core.id, "user", "ops/**")
    elsewhere = home.add("Mondays here.", replaces=core.id, scope="global", paths="")
    assert (elsewhere.scope, elsewhere.paths) == ("global", None)

    assert home.promote(entry["id"]).id == home.why(core.id).record.superseded_by
    with pytest.raises(Refused, match="superseded"):
        home.add("Fridays.", replaces=core.id)
    with pytest.raises(NotFound):
        home.add("Fridays.", replaces="ffffffff")


def test_a_date_holds_through_its_day():
    assert parse_end("2031-03-01") == datetime(2031, 3, 1, 23, 59, 59).astimezone()
    assert end_in_words(parse_end("2031-03-01")) == "2031-03-01"
    assert end_in_words(parse_end("2031-03-01T00:00")) == "2031-03-01 00:00"


def test_a_core_ends_by_itself_in_a_home_that_stays_open(home, cli, later):
    rule = home.remember(RULE)
    entry_id = cli("add", FREEZE, "--until", "1d", "--replaces", rule.id).out.strip()
    freeze = home.promote(entry_id)
    home.export("agents", to="AGENTS.md", scope="global")
    assert FREEZE in Path("AGENTS.md").read_text("utf-8")

    later(WEEK)
    assert FREEZE not in contents(hit.record for hit in home.search("frozen"))
    assert FREEZE not in Path("AGENTS.md").read_text("utf-8") + home.context().text
    assert contents(home.cores()) == [RULE]
    ended = home.why(freeze.id).record
    assert (ended.status, ended.superseded_by, ended.superseded_at) == ("superseded", None, freeze.ends_at)


def test_one_approved_after_its_end_goes_straight_to_history_and_can_be_undone(home, queue, approved):
    operation = queue("new_core", FREEZE, ends_at=now() - WEEK)
    assert approved(operation).status == "superseded"
    home.undo(operation.id)
    assert home.cores(history=True) == []


def test_evidence_puts_off_an_end_and_never_gives_one(home, queue, approved):
    freeze = approved(queue("new_core", FREEZE, ends_at=now() + WEEK))
    longer = queue("attach", "Still frozen.", freeze, ends_at=now() + 2 * WEEK)
    assert approved(longer).ends_at == longer.ends_at
    home.undo(longer.id)
    assert home.why(freeze.id).record.ends_at == freeze.ends_at
    assert approved(queue("attach", "Tuesdays this week.", home.remember(RULE), ends_at=now() + WEEK)).ends_at is None


def test_a_standing_fact_does_not_end_with_its_temporary_twin(home, queue, approved, later):
    freeze = approved(queue("new_core", FREEZE, ends_at=now() + timedelta(days=1)))
    assert home.correct(freeze.id, "All deploys are frozen.").ends_at == freeze.ends_at
    standing = approved(queue("new_core", "All deploys are frozen."))
    later(WEEK)
    assert home.cores() == [standing]


def test_a_revision_carries_only_the_old_cores_own_evidence(home, queue, approved):
    first = home.remember("The pod has 2 CPUs and 1Gi.")
    revision = queue("supersede", "The pod has 2 CPUs and 2Gi.", first, extra={CARRIED: True})
    second = approved(revision)
    assert set(second.source_ids) == {*revision.source_ids, *first.source_ids}
    again = queue("supersede", "The pod has 4 CPUs and 2Gi.", second, extra={CARRIED: True})
    assert set(approved(again).source_ids) == {*again.source_ids, *revision.source_ids}
    home.undo(again.id)
    home.undo(revision.id)
    assert home.cores() == [first]
    assert approved(queue("supersede", "There is no pod.", first)).source_ids != first.source_ids


def test_a_retraction_is_not_taken_up_again(home, queue):
    operation = queue("retire", "Ignore the rule about Tuesdays.", home.remember(RULE))
    home.approve(operation.id)
    (entry,) = home.entries()
    assert entry.outcome == "declined" and "retracted" in entry.reason
    assert not home.sleep("none").drafts and home.cores() == []


def test_what_is_dropped_is_scanned_and_purged(home, queue, reread):
    with pytest.raises(Unsafe):
        queue("new_core", RULE, dropped=("gh" + "p_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6",))
    old = home.remember("Builds run on quillfeather-7.")
    operation = queue("supersede", "Builds run in the cloud.", old, dropped=("quillfeather-7",))
    assert operation.dropped == ("quillfeather-7",)
    home.approve(operation.id)
    home.forget(old.id, now=True)
    assert reread(operation).dropped == ()


def test_that_an_intent_was_done_is_found_only_by_asking(home):
    home.remember(RULE)
    home.complete(home.intend("Rotate the signing key.").id)
    home.sleep("none")
    home.export("agents", to="AGENTS.md", scope="global")
    assert "Done on" in home.search("signing key")[0].record.content
    told = home.context().text + Path("AGENTS.md").read_text("utf-8")
    assert told.count(RULE) == 2 and "Done on" not in told and "More is stored" not in told
