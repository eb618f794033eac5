"""What a person can do that an assistant cannot: edit at any attempt, retire, and take a batch back."""

import pytest
from home_checks import assert_sound

from nightcap.api import InvalidInput, NotFound, Refused
from nightcap.memory.records import Proposal, Source, conflicts, drafts

OLD, NEW = "Cache TTL is 60 s.", "Cache TTL is 300 s."


def current(home):
    assert_sound(home)
    return sorted(core.content for core in home.cores())


def submitted(home, content, kind="new_core", history=(), **more):
    entry = home.add(content)
    sources = (Source(entry.id, content), *(Source(home.add(text).id, text, 1) for text in history))
    proposal = Proposal(kind=kind, content=content, scope="global", sources=sources, **{"confidence": 0.95} | more)
    return drafts.submit(home.workspace.ledger, [proposal], source="sleep").operations[0]


def test_a_person_edits_the_first_attempt(home, propose, reread):
    old, operation = home.remember(OLD), propose("made it 300")
    home.edit(operation.id[:8], NEW, kind="supersede", target_id=old.id[:8])
    assert current(home) == [NEW]
    assert reread(operation).before_edit == {"kind": "new_core", "content": "made it 300", "target_ids": []}


@pytest.mark.parametrize("kind", ["verbatim", "retire"])
def test_new_words_bring_the_kind_that_they_need(home, propose, kind):
    operation = propose(OLD, kind, target=home.remember(OLD), sources=[]) if kind == "retire" else propose(OLD, kind)
    home.edit(operation.id, NEW)
    assert current(home) == [NEW] and not home.cores()[0].verbatim


def test_an_edited_attach_cannot_wipe_its_core_unless_forced(home, propose):
    operation = propose("Pushed to main again.", "attach", target=home.remember(OLD))
    with pytest.raises(Refused, match="--kind new_core"):
        home.edit(operation.id, "Never push to main.")
    home.edit(operation.id, "Never push to main.", kind="new_core")
    assert current(home) == [OLD, "Never push to main."]


def test_a_dropped_source_goes_back_to_the_next_sleep(home, propose):
    kept, stray, other = home.add(OLD), home.add("Logs go to Loki."), home.add("Lint runs first.")
    operation = propose(OLD, sources=[kept, stray])
    with pytest.raises(InvalidInput, match="does not rest on"):
        home.edit(operation.id, without=[other.id])
    with pytest.raises(Refused, match="no entry"):
        home.edit(operation.id, without=[kept.id, stray.id])
    home.edit(operation.id, without=[stray.id[:8]])
    assert (current(home), home.cores()[0].source_ids) == ([OLD], (kept.id,))
    assert "Logs go to Loki." in [each.content for each in home.sleep().drafts[0].operations]


def test_dropping_the_newest_value_makes_the_one_before_it_current(home):
    operation = submitted(home, NEW, history=[OLD])
    home.edit(operation.id, OLD, without=operation.source_ids)
    assert [(core.content, len(core.source_ids)) for core in home.cores(history=True)] == [(OLD, 1)]


def test_what_an_edit_puts_back_is_no_longer_listed_as_dropped(home, reread):
    core = home.remember("Backups run at 02:00 and are kept for 35 days.")
    operation = submitted(
        home, "Backups run at 04:00.", "supersede", target_ids=(core.id,), dropped=("02:00", "35 days")
    )
    home.edit(operation.id, "Backups run at 04:00 and are kept for 35 days.")
    assert reread(operation).dropped == ("02:00",)


def test_editing_a_core_points_to_correct(home):
    with pytest.raises(NotFound, match="correct"):
        home.edit(home.remember(OLD).id, NEW)


def test_a_stale_wrong_target_does_not_stop_aiming_at_the_right_one(home, propose, to_terminal, reread):
    wrong, right = home.remember("Queue TTL is 10 s."), home.remember(OLD)
    last = to_terminal(propose(NEW, "supersede", target=wrong))
    home.correct(wrong.id, "Queue TTL is 20 s.")
    with pytest.raises(Refused, match="stale"):
        home.approve(last.id, content=NEW)
    home.approve(last.id, content=NEW, target_id=right.id)
    assert current(home) == [NEW, "Queue TTL is 20 s."]
    assert (reread(last).note, home.status().awaiting_redraft) == (None, 0)


def test_an_operation_that_was_drafted_again_takes_no_edit(home, propose):
    core = home.remember(OLD)
    operation = propose(NEW, "supersede", target=core)
    home.correct(core.id, "Cache TTL is 90 s.")
    home.redraft("none")
    with pytest.raises(Refused, match="stale"):
        home.edit(operation.id, kind="new_core")


def test_a_denied_supersede_goes_stale_on_newer_evidence(home, propose, reread):
    core = home.remember(OLD)
    change, confirmation = propose(NEW, "supersede", target=core), propose(OLD, "attach", target=core)
    home.deny(change.id, "Say which cache.")
    home.approve(confirmation.id)
    assert (reread(change).status, reread(change).critique) == ("stale", "Say which cache.")
    home.redraft("none")
    home.approve("all")
    assert current(home) == [OLD]


def test_a_retired_core_leaves_recall_and_stays_as_history(home):
    core = home.remember(OLD)
    home.retire(core.id[:8], "The cache is gone.")
    assert (current(home), home.search("cache TTL", tier="long"), OLD in home.context().text) == ([], [], False)
    assert [hit.record.id for hit in home.search("cache TTL", tier="long", history=True)] == [core.id]
    assert "retired" in home.why(core.id).summary and "The cache is gone." in home.why(core.id).summary
    with pytest.raises(Refused):
        home.retire(core.id)
    home.undo(core.id)
    assert current(home) == [OLD]


def test_several_entries_are_promoted_together_or_not_at_all(home, propose):
    first, second, held = home.add(OLD), home.add("Lint runs first."), propose("Logs go to Loki.")
    with pytest.raises(Refused, match="still open"):
        home.promote_all(first.id, held.source_ids[0])
    assert current(home) == []
    assert [core.content for core in home.promote_all(first.id, second.id, first.id[:8])] == [OLD, second.content]
    home.undo_batch()
    assert current(home) == []


def test_an_undone_approval_is_reviewed_again_with_its_doubts(home, propose):
    rival, operation = home.remember(OLD), propose(NEW)
    conflicts.flag(home.workspace.ledger, operation.id, rival.id, 0.5)
    home.approve(operation.id)
    assert home.undo(operation.id, requeue=True).status == "pending"
    assert (current(home), home.show()[0].rivals, home.sleep().drafts) == ([OLD], (rival,), ())
    home.approve(operation.id)
    assert (current(home), len(home.conflicts())) == ([NEW, OLD], 1)


@pytest.mark.parametrize("ending", ["undone", "rejected"])
def test_what_ended_earlier_goes_back_to_the_queue(home, propose, ending):
    operation = propose(OLD)
    home.undo(home.approve(operation.id).decided[0].id) if ending == "undone" else home.reject(operation.id)
    home.undo(operation.id, requeue=True)
    home.approve("all")
    assert current(home) == [OLD]


def test_it_cannot_go_back_if_its_target_has_gone_and_warns_if_that_changed(home, propose):
    core = home.remember(OLD)
    first, second = (propose(words, "supersede", target=core) for words in (NEW, "Cache TTL is 5 s."))
    home.reject("all")
    home.approve(propose(OLD, "attach", target=core).id)
    assert "has changed since" in home.undo(first.id, requeue=True).warnings[-1]
    home.retire(core.id)
    with pytest.raises(Refused, match="cannot go back"):
        home.undo(second.id, requeue=True)


def test_an_explicit_act_is_not_undone_if_it_cannot_be_queued(home):
    with pytest.raises(Refused, match="never in the queue"):
        home.undo(home.remember(OLD).id, requeue=True)
    assert current(home) == [OLD]


def test_a_batch_is_undone_as_one(home, propose):
    core = home.remember(OLD)
    home.approve(propose("Lint runs first.").id)
    batch = [propose(OLD, "attach", target=core), propose(NEW, "supersede", target=core), propose("Logs go to Loki.")]
    home.approve("all")
    assert [each.id for each in home.undo_batch(requeue=True)] == [each.id for each in batch]
    assert (current(home), home.status().pending) == ([OLD, "Lint runs first."], 3)
    home.approve("all")
    home.correct(home.memories("Loki")[0].id, "Logs go to Tempo.")
    with pytest.raises(Refused, match="depend"):
        home.undo_batch(batch[0].id)
    assert current(home) == [NEW, "Lint runs first.", "Logs go to Tempo."]


def test_the_safe_ones_are_sure_unwarned_and_take_nothing_out(home):
    core, other = home.remember(OLD), home.remember("Logs go to Loki.")
    safe = [
        submitted(home, "Lint runs first."),
        submitted(home, "Loki has the logs.", "attach", target_ids=(other.id,)),
    ]
    submitted(home, "Lunch is at noon.", confidence=0.5)
    submitted(home, "Tea is at four.", confidence=None)
    submitted(home, "Tags are signed.", warnings=("Check it.",))
    submitted(home, "Retries are capped.", dropped=("at 4",))
    submitted(home, "The port is 81.", history=["The port is 80."])
    submitted(home, NEW, "supersede", target_ids=(core.id,))
    submitted(home, "Also on staging.", "attach", target_ids=(other.id,), restated="Logs go to Loki, also on staging.")
    conflicts.flag(home.workspace.ledger, submitted(home, "Logs go to Tempo.").id, other.id, 0.5)
    assert [case.operation.id for case in home.show() if case.safe] == [each.id for each in safe]
    assert [each.id for each in home.approve("all", safe_only=True).decided] == [each.id for each in safe]


def test_what_a_proposal_from_elsewhere_drops_is_worked_out(home, propose):
    core = home.remember("Backups run at night and are kept for 35 days.")
    propose("Backups run at night.", "supersede", target=core)
    assert home.show()[0].losses == ("and are kept for 35 days",)
