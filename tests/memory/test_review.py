import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from home_checks import assert_sound

from nightcap.api import InvalidInput, Nightcap, Refused, StorageError
from nightcap.memory.records import TARGET_STATED, Proposal, Source, conflicts, drafts
from nightcap.memory.review import effects, rewording

OLD, NEW = "Cache TTL is 60 s.", "Cache TTL is 300 s."


def current(home):
    return sorted(core.content for core in home.cores())


def test_approving_applies_at_once_and_files_the_entry(home, propose, approved):
    operation = propose(OLD)
    assert (home.cores(), home.drafts()[0].status) == ([], "pending")
    assert approved(operation).source_ids == operation.source_ids
    assert (current(home), home.entries(), home.drafts("all")[0].status) == ([OLD], [], "closed")
    with pytest.raises(Refused, match="already approved"):
        home.approve(operation.id)


def test_a_supersede_keeps_history_and_inherits_no_evidence(home, propose, approved):
    old = home.remember(OLD)
    new = approved(propose(NEW, "supersede", target=old))
    assert (current(home), home.why(old.id).record.superseded_by) == ([NEW], new.id)
    assert not set(new.source_ids) & set(old.source_ids)
    assert [hit.record.id for hit in home.search("Cache TTL", tier="long")] == [new.id]


def test_a_denial_needs_a_critique_and_holds_the_entry(home, propose):
    operation = propose(OLD)
    with pytest.raises(InvalidInput):
        home.deny(operation.id, " ")
    home.deny(operation.id, "Name the service.")
    assert home.drafts("all")[0].status == "reviewed"
    with pytest.raises(Refused, match="still open"):
        home.promote(operation.source_ids[0])


def test_only_the_terminal_attempt_is_edited(home, propose, approved, to_terminal, reread):
    old, operation = home.remember(OLD), propose(NEW)
    with pytest.raises(Refused, match="terminal"):
        home.approve(operation.id, content="Anything.")
    last = to_terminal(operation)
    approved(last, content="The cache TTL is 300 s.", kind="supersede", target_id=old.id[:6])
    assert current(home) == ["The cache TTL is 300 s."]
    assert reread(last).before_edit == {"kind": "new_core", "content": NEW, "target_ids": []}


def test_a_refused_edit_changes_nothing(home, propose, to_terminal, reread):
    last = to_terminal(propose(OLD, "verbatim"))
    for edit in ({"content": "Other words."}, {"kind": "attach"}, {"content": " "}):
        with pytest.raises((Refused, InvalidInput)):
            home.approve(last.id, **edit)
    assert reread(last) == last


def test_a_supersede_edited_into_an_attach_makes_no_history(home):
    core, same, other = home.remember(OLD), home.add("The TTL is still 60 s."), home.add("TTL: one minute.")
    sources = (Source(same.id, same.content, TARGET_STATED), Source(other.id, other.content))
    proposal = Proposal(kind="supersede", content=other.content, scope="global", sources=sources, target_ids=(core.id,))
    home.approve(drafts.submit(home.workspace.ledger, [proposal], source="sleep", terminal=True).id, kind="attach")
    assert [len(each.source_ids) for each in home.cores(history=True)] == [3]


@pytest.mark.parametrize("verdict", ["terminal denial", "rejection"])
def test_what_is_dropped_stays_dropped(home, propose, to_terminal, verdict):
    operation = propose(OLD)
    home.reject(operation.id) if verdict == "rejection" else home.deny(to_terminal(operation).id, "No.")
    assert home.sleep().drafts == ()
    assert {draft.status for draft in home.drafts("all")} == {"closed"}


def test_of_two_supersedes_of_one_core_the_second_goes_stale(home, propose):
    old = home.remember(OLD)
    first, second = (propose(words, "supersede", target=old) for words in (NEW, "Cache TTL is 5 s."))
    verdicts = home.approve("all")
    assert ([op.id for op in verdicts.decided], [op.id for op in verdicts.stale]) == ([first.id], [second.id])
    assert current(home) == [NEW]
    assert home.redraft("none").drafts[0].attempt == 1


@pytest.mark.parametrize("change", ["reworded", "superseded", "moved", "forgotten", "undone"])
def test_an_operation_whose_target_changed_is_never_applied(home, propose, change):
    core = home.remember(OLD)
    operation = propose(NEW, "supersede", target=core)
    {
        "reworded": lambda: home.approve(propose("The cache TTL is 60 s.", "reword", target=core, sources=[]).id),
        "superseded": lambda: home.correct(core.id, "Cache TTL is 5 s."),
        "moved": lambda: home.move(core.id, "user"),
        "forgotten": lambda: home.forget(core.id),
        "undone": lambda: home.undo(core.id),
    }[change]()
    with pytest.raises(Refused, match=f"stale.*{change}"):
        home.approve(operation.id)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Always squash commits on merge.", "Never squash commits on merge."),
        ("Run lint before tests.", "Run tests before lint."),
        ("Enable caching in the build.", "Disable caching in the build."),
        ("Deploys need approval.", "Deploys don't need approval."),
        ("Retries are capped at 4.", "Retries are capped."),
        ("Use pnpm in the web app, and commit its lock file.", "Installed things today."),
    ],
)
def test_the_guard_objects_to_a_wipe_or_an_inversion(before, after):
    assert rewording.objection(before, after)


def test_the_guard_lets_a_fuller_wording_pass():
    assert rewording.objection("Use pnpm in the web app.", "Use pnpm 9 in the web app and in docs.") is None


@pytest.mark.parametrize(("restate", "words"), [(False, "Always squash commits."), (True, "Never squash commits.")])
def test_an_inverting_attach_is_refused_unless_forced_or_taken_without_its_rewording(home, propose, restate, words):
    core = home.remember("Always squash commits.")
    operation = propose("Squashed again.", "attach", target=core, restated="Never squash commits.")
    with pytest.raises(Refused, match="meaning"):
        home.approve(operation.id)
    home.approve(operation.id, restate=restate)
    assert [(each.content, len(each.source_ids)) for each in home.cores()] == [(words, 2)]


def test_undo_waits_for_what_was_built_on_it(home, propose, approved):
    first = propose(NEW, "supersede", target=home.remember(OLD))
    second = propose("TTL 300 again.", "attach", target=approved(first))
    approved(second)
    with pytest.raises(Refused, match=second.id[:8]):
        home.undo(first.id)
    home.undo(second.id)
    home.undo(first.id)
    assert ([core.content for core in home.cores(history=True)], len(home.entries())) == ([OLD], 2)
    with pytest.raises(Refused, match="undone"):
        home.undo(first.id)


def test_undoing_a_rewording_alone_keeps_the_evidence(home, propose, approved):
    core = home.remember(OLD)
    approved(propose("Also at the edge.", "attach", target=core, restated="Cache TTL is 60 s, at the edge too."))
    home.undo(core.id, rewording_only=True)
    assert [(each.content, len(each.source_ids)) for each in home.cores()] == [(OLD, 2)]


def test_undo_leaves_evidence_that_another_approval_also_gave(home, propose):
    core, entry = home.remember(OLD), home.add("TTL 60 again.")
    first, _ = (propose(entry.content, "attach", target=core, sources=[entry]) for _ in range(2))
    home.approve("all")
    home.undo(first.id)
    assert entry.id in home.cores()[0].source_ids


@pytest.mark.parametrize(("keep", "left"), [("newer", [NEW]), ("older", [OLD]), ("both", [NEW, OLD])])
def test_a_conflict_opens_once_both_sides_are_cores(home, propose, keep, left):
    old, operation = home.remember(OLD), propose(NEW)
    conflicts.flag(home.workspace.ledger, operation.id, old.id, 0.4)
    assert home.conflicts() == []
    home.approve(operation.id)
    [conflict] = home.conflicts()
    home.resolve(conflict.id, keep)
    assert (current(home), home.conflicts()) == (left, [])
    with pytest.raises(Refused):
        home.resolve(conflict.id, keep)


def test_the_core_that_won_a_conflict_cannot_be_undone_before_the_resolution(home):
    old, new = home.remember(OLD), home.remember(NEW)
    conflicts.flag(home.workspace.ledger, new.id, old.id, 0.4)
    home.resolve(home.conflicts()[0].id, "newer")
    with pytest.raises(Refused, match="depend"):
        home.undo(new.id)
    home.undo(old.id)
    assert len(home.conflicts()) == 1


def test_a_night_with_no_reviewer_changes_no_core(home, script):
    rule, news = "Never force-push to release branches.", "Force-push to release branches is fine now."
    long_ago = datetime.now(UTC) - timedelta(days=200)
    home.promote(home.add(rule, observed_at=long_ago).id)
    for table in ("cores", "entries"):
        home.workspace.ledger.run(f"UPDATE {table} SET created_at = ?", long_ago)
    before = home.cores(history=True)
    home.add(news)
    script.opinion.relate("changed", rule, news)
    home.sleep()
    assert home.cores(history=True) == before
    assert [case.operation.kind for case in home.show()] == ["supersede"]


def test_a_supersede_whose_second_write_fails_is_not_half_applied(home, propose, monkeypatch):
    operation = propose(NEW, "supersede", target=home.remember(OLD))

    def failing(*arguments):
        raise sqlite3.OperationalError("disk I/O error")

    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(effects, "_retire", failing)
        home.approve(operation.id)
    with Nightcap() as reopened:
        assert current(reopened) == [OLD]
        reopened.approve(operation.id)
        assert (current(reopened), len(reopened.cores(history=True))) == ([NEW], 2)
        assert_sound(reopened)
