from datetime import UTC, datetime, timedelta

import pytest
from home_checks import assert_sound

from nightcap.api import Refused
from nightcap.memory.records import Proposal, Source, drafts

OLD, NEW = "Cache TTL is 60 s.", "Cache TTL is 300 s."


def after_redraft(home, model="none"):
    home.redraft(model)
    home.approve("all")
    assert_sound(home)
    return [core.content for core in home.cores()]


@pytest.mark.parametrize(("kind", "words"), [("attach", OLD), ("supersede", "Cache TTL is 5 s.")])
def test_a_redraft_does_not_bring_back_what_was_corrected(home, propose, kind, words):
    core = home.remember(OLD)
    operation = propose(words, kind, target=core)
    home.correct(home.correct(core.id, "Cache TTL is 90 s.").id, NEW)
    assert after_redraft(home) == [NEW]
    (holder,) = [each for each in home.cores(history=True) if operation.source_ids[0] in each.source_ids]
    assert holder.status == "superseded"


def test_an_attach_to_a_retired_core_is_withdrawn(home, propose, reread):
    core = home.remember(OLD)
    operation = propose(OLD, "attach", target=core)
    home.approve(propose(OLD, "retire", target=core, sources=[]).id)
    assert (after_redraft(home), reread(operation).status) == ([], "withdrawn")


@pytest.mark.parametrize(("undoing", "left"), [(False, OLD), (True, NEW)])
def test_a_supersede_goes_stale_when_its_target_is_confirmed_later(home, propose, undoing, left):
    core = home.remember(OLD)
    change, confirmation = propose(NEW, "supersede", target=core), propose(OLD, "attach", target=core)
    home.approve(confirmation.id)
    with pytest.raises(Refused, match=r"stale.*later evidence"):
        home.approve(change.id)
    if undoing:
        home.undo(confirmation.id)
    assert after_redraft(home) == [left]


def test_earlier_evidence_leaves_a_supersede_pending(home, propose, reread):
    core = home.remember(OLD)
    change, earlier = (
        propose(NEW, "supersede", target=core),
        home.add(OLD, observed_at=datetime.now(UTC) - timedelta(1)),
    )
    home.approve(propose(OLD, "attach", target=core, sources=[earlier]).id)
    assert reread(change).status == "pending"


def test_evidence_from_the_same_sleep_leaves_a_supersede_pending(home):
    core, new, old = home.remember(OLD), home.add(NEW), home.add(OLD)
    proposals = [
        Proposal(kind=kind, content=e.content, scope=e.scope, sources=(Source(e.id, e.content),), target_ids=(core.id,))
        for kind, e in (("attach", old), ("supersede", new))
    ]
    assert len(home.approve(drafts.submit(home.workspace.ledger, proposals, source="sleep").id).decided) == 2


@pytest.mark.parametrize(("kind", "paths"), [("supersede", "*.py"), ("supersede", None), ("attach", "*.py")])
def test_nothing_is_proposed_across_globs(home, propose, kind, paths):
    core = home.remember(OLD, paths="*.js")
    with pytest.raises(Refused, match="glob"):
        propose(NEW, kind, target=core, sources=[home.add(NEW, paths=paths)])


def test_an_operation_whose_target_moved_to_another_glob_stands_alone(home, propose):
    core = home.remember(OLD)
    propose(NEW, "supersede", target=core)
    home.move(core.id, "global", paths="*.js")
    assert after_redraft(home) == [OLD, NEW]
