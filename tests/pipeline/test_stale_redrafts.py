"""Redrafts against a memory that has changed, and what they must list and link."""

from datetime import timedelta

import pytest
from days import on, pending, slept

from nightcap.base.times import now

CORE = "Snapshots run at 03:00 and are kept for 14 days."
NOTE = "Snapshots now run at 05:00."
WHOLE = "Snapshots run at 05:00 and are kept for 14 days."


@pytest.fixture
def revised(home, script):
    """A core, and the pending supersede that changes one part of it."""
    core = home.remember(CORE)
    script.opinion.told["relation", (NOTE, CORE)] = "amends"
    script.chat.replies = [WHOLE]
    (operation,) = slept(home, NOTE)
    return core, operation


def redrafted(home):
    home.redraft()
    return pending(home)


def confirm(home, core):
    entry = home.add("Snapshots still start at 03:00.")
    home.approve(home.propose([{"kind": "attach", "source_ids": [entry.id], "target_id": core.id}]).id)


@pytest.mark.parametrize(("repair", "kinds"), [("to_new_core", ["new_core"]), ("withdraw", []), ("reword", ["attach"])])
def test_a_denied_operation_that_goes_stale_is_still_redrafted_from_its_critique(home, script, revised, repair, kinds):
    core, operation = revised
    dictated = "Snapshots begin at 05:00 and stay for 14 days."
    script.opinion.tell("repair", repair, f"Say: {dictated}")
    script.opinion.relate("changed", CORE, dictated)
    home.deny(operation.id, f"Say: {dictated}")
    confirm(home, core)
    assert [(op.kind, op.attempt) for op in redrafted(home)] == [(kind, 2) for kind in kinds]


def test_dictated_words_outlive_the_retirement_of_the_target(home, revised):
    core, operation = revised
    home.deny(operation.id, "Say: Snapshots begin at 05:00 sharp.")
    home.retire(core.id)
    assert [(op.kind, op.content) for op in redrafted(home)] == [("new_core", "Snapshots begin at 05:00 sharp.")]


def test_a_core_that_was_to_be_retired_and_is_gone_does_not_come_back(home, script, revised):
    core, operation = revised
    script.opinion.tell("repair", "retire", "We need neither.")
    home.deny(operation.id, "We need neither.")
    home.retire(core.id)
    assert redrafted(home) == []


@pytest.mark.parametrize("model", [None, "none"])
def test_a_retired_cores_words_are_not_carried_into_a_new_core(home, revised, model):
    home.retire(revised[0].id)
    home.redraft(model)
    assert [(op.kind, op.content) for op in pending(home)] == [("new_core", NOTE)]


def test_without_a_model_a_supersede_that_is_aimed_anew_lists_what_it_drops(home):
    core = home.remember(CORE)
    home.add("Snapshots go to vault7.", replaces=core.id)
    home.add(NOTE, replaces=core.id)
    home.approve(min(slept(home, model="none"), key=lambda op: op.content).id)
    assert [(op.kind, op.dropped) for op in slept(home, model="none")] == [("supersede", ("go to vault7",))]


@pytest.mark.parametrize("is_joined", [True, False])
def test_a_stale_detail_does_not_become_mere_evidence(home, script, is_joined):
    detail, fuller = "Snapshots are kept in vault7.", f"{WHOLE[:-1]} in vault7."
    core = home.remember(CORE)
    home.propose([{"kind": "attach", "source_ids": [home.add(detail).id], "target_id": core.id}])
    home.correct(core.id, WHOLE)
    script.opinion.told |= {("relation", (detail, WHOLE)): "adds", ("relation", (WHOLE, fuller)): "same"}
    script.chat.replies = [fuller] * is_joined
    (operation,) = redrafted(home)
    assert (operation.kind, operation.restated) == ("attach", fuller if is_joined else f"{WHOLE} {detail}")


def test_a_stale_passing_rule_does_not_supersede_the_standing_one(home, script):
    end = now() + timedelta(days=3)
    home.remember(CORE)
    home.promote(home.add("Snapshots run at 09:00.", until=end).id)
    passing = home.cores()[-1]
    home.add(WHOLE, until=end)
    script.opinion.relate("changed", passing.content, WHOLE, CORE)
    script.chat.replies = ["Snapshots run at 05:00."]
    assert [op.target_id for op in slept(home)] == [passing.id]
    home.retire(passing.id)
    assert [op.kind for op in redrafted(home)] == ["new_core"]


def test_a_note_that_was_to_go_into_history_can_stand_alone(home, script):
    home.remember(CORE)
    entry = home.add(NOTE, observed_at=on(1))
    script.opinion.relate("changed", CORE, NOTE)
    script.opinion.tell("repair", "to_new_core", "Now it is 05:00 too.")
    home.deny(slept(home)[0].id, "Now it is 05:00 too.")
    assert [op.kind for op in redrafted(home)] == ["new_core"]
    home.approve("all")
    assert [core.source_ids for core in home.cores(history=True) if core.content == NOTE] == [(entry.id,)]


def test_new_words_and_a_new_aim_together_list_what_they_drop(home, script):
    home.remember(CORE)
    asks = ("It replaces the old one.", "Leave out the 14 days.")
    script.opinion.tell("repair", "to_supersede", " ".join(asks), asks[0])
    script.opinion.tell("repair", "remove", asks[1])
    home.deny(slept(home, WHOLE)[0].id, " ".join(asks))
    script.chat.replies = [WHOLE, "Snapshots run at 05:00."]
    (operation,) = redrafted(home)
    assert operation.kind == "supersede" and "14 days" in " ".join(operation.dropped)


def test_every_call_that_shows_a_critiques_words_is_linked_to_its_operation(home, script):
    home.remember(CORE)
    (first,) = slept(home, NOTE)
    home.deny(first.id, "Say: Snapshots on zanzibar run at 05:00.")
    home.redraft()
    (second,) = slept(home, "Snapshots are encrypted.")[:1]
    script.opinion.tell("repair", "to_supersede", "It replaces the old one.")
    home.deny(second.id, "It replaces the old one.")
    home.redraft()
    linked = "SELECT owner_id FROM quotes WHERE record_id IN (?, ?)"
    query = f"SELECT id IN ({linked}) FROM calls WHERE prompt LIKE '%zanzibar%'"
    assert set(home.workspace.ledger.column(query, first.id, second.id)) == {1}
