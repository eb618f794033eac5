"""What a sleep makes of operations that still wait for review, and of the notes that an earlier one left."""

from datetime import timedelta

import pytest
from days import contents, on, pending, slept

from nightcap.api import Nightcap
from nightcap.base.times import now

CORE = "Snapshots run at 03:00 and are kept for 14 days."
AGAIN = "Snapshots are kept for 14 days, and run at 03:00."
NOTE = "Snapshots now run at 05:00."
WHOLE = "Snapshots run at 05:00 and are kept for 14 days."
RETRACTION, ANOTHER = "Ignore what I said about snapshots.", "Forget that rule on snapshots."


@pytest.fixture(autouse=True)
def told(script):
    script.opinion.relate("same", CORE, AGAIN)
    script.opinion.tell("lasting", "retraction", RETRACTION, ANOTHER)
    for retraction in (RETRACTION, ANOTHER):
        script.opinion.told |= {("relation", (retraction, text)): "retracts" for text in (CORE, WHOLE)}
    script.opinion.told |= {("relation", (NOTE, CORE)): "amends", ("relation", (NOTE, WHOLE)): "same"}
    script.chat.replies = [WHOLE]


def in_days(days):
    return (now() + timedelta(days=days)).replace(microsecond=0)


@pytest.mark.parametrize("is_confirmed_first", [False, True])
def test_a_retraction_that_withdrew_a_change_does_not_go_on_to_the_core(home, is_confirmed_first):
    home.remember(CORE)
    slept(home, *[AGAIN] * is_confirmed_first, NOTE)
    for notes in ([RETRACTION], [], []):
        assert [op.kind for op in slept(home, *notes)] == ["attach"] * is_confirmed_first


def test_a_note_that_is_left_does_not_renew_an_operation_every_night(home):
    home.add(RETRACTION, observed_at=on(1))
    (first,) = slept(home, CORE)
    assert [op.id for op in slept(home)] == [first.id]


def test_a_second_retraction_joins_the_waiting_retirement(home):
    home.remember(CORE)
    slept(home, RETRACTION)
    assert [(op.kind, len(op.sources)) for op in slept(home, ANOTHER)] == [("retire", 2)]


def test_a_later_confirmation_takes_the_waiting_retirements_place(home):
    home.remember(CORE)
    slept(home, RETRACTION)
    assert [op.kind for op in slept(home, AGAIN)] == ["attach"] == [op.kind for op in slept(home)]


def test_an_earlier_confirmation_is_no_part_of_a_retraction(home):
    home.remember(CORE)
    confirmation, retraction = home.add(AGAIN), home.add(RETRACTION)
    (operation,) = slept(home)
    assert (operation.kind, operation.source_ids) == ("retire", (retraction.id,))
    home.approve("all")
    assert confirmation.id in home.cores(history=True)[0].source_ids


def test_a_retraction_that_a_change_follows_gets_its_outcome(home):
    home.remember(CORE)
    home.add(RETRACTION)
    home.add(NOTE)
    report = home.sleep()
    assert (report.sleep.status, [each.outcome for each in report.decisions]) == ("done", ["left", "drafted"])


def test_a_purge_reaches_carried_words_after_two_changes_and_a_repeat(home, script):
    later, whole, repeat = "Snapshots now run at 07:00.", WHOLE.replace("05", "07"), "Snapshots start at 07:00."
    core = home.remember(CORE)
    script.opinion.told |= {("relation", (later, WHOLE)): "amends", ("relation", (repeat, whole)): "same"}
    script.chat.replies.append(whole)
    slept(home, NOTE, later)
    assert contents(slept(home, repeat)) == [whole]
    home.forget(core.id, "Private.")
    assert not any("14 days" in op.content for op in slept(home))


def test_a_wording_that_a_reviewer_asked_for_outlives_a_repeat(home, script):
    home.add("snapshots: 03:00, keep 14 days", verbatim=True)
    home.deny(slept(home)[0].id, f"It should say: {CORE}")
    assert contents(slept(home)) == [CORE]
    assert [(op.kind, op.content) for op in slept(home, AGAIN)] == [("new_core", CORE)]


def test_exact_words_that_a_reviewer_asked_for_outlive_a_repeat(home, script):
    script.opinion.tell("repair", "to_verbatim", "Exact words.")
    home.deny(slept(home, CORE)[0].id, "Exact words.")
    home.redraft()
    assert [(op.kind, op.content) for op in slept(home, AGAIN)] == [("verbatim", CORE)]


def test_a_repeat_gives_no_confidence_to_words_that_had_none(home):
    home.propose([{"kind": "new_core", "content": CORE, "source_ids": [home.add("Snapshots exist.").id]}])
    assert [(len(op.sources), op.confidence) for op in slept(home, AGAIN)] == [(2, None)]


def test_a_restatement_lists_the_words_that_it_drops(home, script):
    core, detail = "Snapshots run at 03:00 and are kept offsite for 14 days.", "Snapshots are kept in vault7."
    fuller = "Snapshots run at 03:00 and are kept for 14 days in vault7."
    home.remember(core)
    script.opinion.told |= {("relation", (detail, core)): "adds", ("relation", (core, fuller)): "same"}
    script.chat.replies = [fuller]
    assert [(op.restated, op.dropped) for op in slept(home, detail)] == [(fuller, ("offsite",))]


@pytest.mark.parametrize("note", [NOTE, RETRACTION])
def test_a_vague_note_with_an_end_leaves_the_standing_rule(home, script, note):
    home.remember(CORE)
    script.opinion.tell("lasting", "fragment", NOTE)
    home.add(note, until=in_days(3))
    assert [(op.kind, op.content) for op in slept(home)] == [("new_core", note)]


def test_a_terse_change_to_a_passing_rule_keeps_its_end(home, script):
    home.promote(home.add(CORE, until=in_days(3)).id)
    script.opinion.tell("lasting", "fragment", NOTE)
    assert [(op.kind, op.ends_at) for op in slept(home, NOTE)] == [("supersede", home.cores()[0].ends_at)]


@pytest.mark.parametrize("note", [CORE, AGAIN])
def test_a_repeat_with_a_later_end_puts_the_end_off(home, note):
    end = in_days(30)
    home.promote(home.add(CORE, until=in_days(3)).id)
    home.add(note, until=end)
    slept(home)
    home.approve("all")
    assert [core.ends_at for core in home.cores()] == [end]


@pytest.mark.parametrize("model", [None, "none"])
def test_one_passing_rule_can_replace_another(home, script, model):
    home.promote(home.add("Builds run on Jenkins.", until=in_days(3)).id)
    end, note = in_days(9), "Builds run on Buildkite."
    script.chat.replies = [note]
    home.add(note, replaces=home.cores()[0].id, until=end)
    assert [(op.kind, op.ends_at) for op in slept(home, model=model)] == [("supersede", end)]


def test_without_a_model_a_standing_note_is_no_evidence_for_a_passing_one(home):
    home.add("Use pnpm in the web app.", until=in_days(3))
    drafted = slept(home, "Always use pnpm in the web app.", "Always use pnpm in the web app.", model="none")
    assert sorted((len(op.sources), op.ends_at is None) for op in drafted) == [(1, False), (2, True)]


def test_a_note_whose_named_core_has_moved_is_still_drafted(home):
    core = home.remember(CORE, scope="global")
    home.add(NOTE, replaces=core.id)
    home.move(core.id, scope="user")
    assert [op.kind for op in slept(home, model="none")] == ["new_core"]


def test_of_a_notes_statements_the_likest_replaces_the_named_core(home, script):
    core, aside = home.remember(CORE), "Logs go to Loki."
    script.chat.replies = []
    script.writes(f"{aside} {WHOLE}", aside, WHOLE)
    script.opinion.relate("replaces", CORE, WHOLE)
    home.add(f"{aside} {WHOLE}", replaces=core.id)
    home.sleep()
    assert sorted((op.kind, op.content) for op in pending(home)) == [("new_core", aside), ("supersede", WHOLE)]
    assert not any(op.warnings for op in pending(home))


@pytest.mark.parametrize(("until", "merges"), [(None, 1), (in_days(3), 0)])
def test_upkeep_never_merges_a_passing_rule_into_a_standing_one(script, until, merges):
    with Nightcap(global_budget=100) as home:
        home.promote(home.add("The mail worker uses 6 threads.", until=until).id)
        home.remember("The mail worker logs to Loki.")
        home.remember("Billing tests need the zone set to UTC.")
        home.export("memory", scope="global")
        script.chat.replies = ["The mail worker uses 6 threads and logs to Loki."]
        assert [op.kind for op in slept(home)] == ["merge"] * merges
