from datetime import UTC, datetime, timedelta

import pytest
from checkouts import commit, git

from nightcap.api import Nightcap

OLD, NEW, OTHER = (f"The cache keeps pages for {seconds} seconds." for seconds in (30, 60, 90))


@pytest.fixture
def pair(team):
    """Two people who both know OLD."""
    ann, bob = team.join(), team.join()
    ann.home.remember(OLD, topic="cache")
    ann.send()
    bob.accept()
    return ann, bob


def test_only_the_projects_cores_are_written_and_a_second_time_writes_nothing(team):
    ann = team.join()
    ann.home.remember(OLD, topic="cache", paths="src/**")
    ann.home.remember("I like tea.", scope="user")
    ann.home.remember("Tabs everywhere.", scope="global")
    ann.home.add("A passing thought.")
    ann.home.complete(ann.home.intend("Call the dentist").id)
    ann.home.sleep("none")
    assert not ann.folder.exists()
    assert len(ann.home.share().written) == 1
    (text,) = ann.files().values()
    assert text.startswith("---\ntopic: cache\npaths: src/**\nobserved: ")
    assert text.endswith(f"---\n{OLD}\n")
    assert ann.home.share().written == ()


def test_what_others_wrote_waits_for_review_and_keeps_its_details(team):
    ann, bob = team.join(), team.join()
    observed = datetime(2025, 3, 1, tzinfo=UTC)
    until = datetime.now(UTC).replace(microsecond=0) + timedelta(days=9)
    words = "Footer:\n---\n  “No refunds”: yes"
    entry = ann.home.add(words, topic="no", paths="*.html", verbatim=True, observed_at=observed, until=until)
    ann.home.promote(entry.id)
    ann.send()
    assert len(bob.receive().queued) == 1
    assert bob.home.search("refunds") == []
    assert (bob.home.share().queued, bob.home.share().pending) == ((), 1)
    bob.home.approve("all")
    (core,) = bob.home.cores()
    assert (core.content, core.topic, core.paths, core.verbatim) == (words, "no", "*.html", True)
    assert (core.observed_at, core.ends_at) == (observed, until)
    assert bob.files() == ann.files()
    origin = bob.home.why(core.id).origin
    assert (origin.source, origin.author, origin.commit_id) == ("share", "Test", git(ann.root, "rev-parse", "HEAD"))
    assert (bob.root / origin.shared_file).is_file()


def test_a_change_is_written_unasked_and_a_newcomer_gets_only_the_last(team, pair):
    ann, bob = pair
    before = ann.files()
    ann.home.correct(ann.home.correct(ann.core(OLD).id, OTHER).id, NEW)
    assert len(ann.files()) == 3 and before.items() <= ann.files().items()
    ann.exchange()
    assert [(each.kind, each.content) for each in bob.receive().queued] == [("supersede", NEW)]
    assert [(each.kind, each.content) for each in team.join().receive().queued] == [("new_core", NEW)]


def test_a_sleep_queues_what_others_wrote(pair):
    ann, bob = pair
    ann.home.correct(ann.core(OLD).id, NEW)
    ann.exchange()
    bob.exchange()
    bob.home.sleep("none")
    assert [each.content for each in bob.pending()] == [NEW]


def test_an_undo_travels_as_a_change_and_so_does_remembering_again(pair):
    ann, bob = pair
    steps = (
        (lambda: ann.home.correct(ann.core(OLD).id, NEW), [NEW]),
        (lambda: ann.home.undo(ann.core(NEW).id), [OLD]),
        (lambda: ann.home.undo(ann.core(OLD).id), []),
        (lambda: ann.home.remember(OLD), [OLD]),
    )
    for step, known in steps:
        step()
        ann.exchange()
        bob.accept()
        assert bob.knows() == ann.knows() == known


def test_a_rejection_or_an_undo_of_anothers_change_stays_at_home(pair):
    ann, bob = pair
    for words, refuse in (
        (NEW, bob.home.reject),
        (OTHER, lambda name: bob.home.undo(bob.home.approve(name).decided[0].id)),
    ):
        ann.home.correct(ann.core("cache").id, words)
        ann.exchange()
        refuse(bob.receive().queued[0].id)
        assert bob.home.share().pending == 0
        assert (bob.knows(), bob.files()) == ([OLD], ann.files())


def test_a_reviewers_edit_goes_back_to_the_team(pair):
    ann, bob = pair
    ann.home.correct(ann.core(OLD).id, NEW)
    ann.exchange()
    bob.home.approve(bob.receive().queued[0].id, content=OTHER)
    bob.exchange()
    ann.accept()
    assert ann.knows() == [OTHER]


def test_two_changes_to_one_fact_are_a_conflict_until_someone_settles_it(team, pair):
    ann, bob = pair
    carl = team.join()
    carl.accept()
    ann.home.correct(ann.core(OLD).id, NEW)
    bob.home.correct(bob.core(OLD).id, OTHER)
    ann.exchange()
    for member in (bob, ann, carl):
        member.accept()
        (conflict,) = member.home.conflicts()
        assert (conflict.older.content, conflict.newer.content) == (NEW, OTHER)
    carl.home.resolve(conflict.id, "older")
    carl.exchange()
    for member in (ann, bob):
        member.accept()
        assert (member.knows(), member.home.conflicts(), member.files()) == ([NEW], [], carl.files())


def test_settling_a_conflict_in_opposite_ways_loses_neither_side(pair):
    ann, bob = pair
    ann.home.correct(ann.core(OLD).id, NEW)
    bob.home.correct(bob.core(OLD).id, OTHER)
    ann.exchange()
    for member in (bob, ann):
        member.accept()
    for member, keep in ((ann, "older"), (bob, "newer")):
        member.home.resolve(member.home.conflicts()[0].id, keep)
    ann.exchange()
    for member in (bob, ann):
        member.accept()
        assert (member.knows(), len(member.home.conflicts())) == ([NEW, OTHER], 1)


def test_a_change_here_aims_a_waiting_one_anew(pair):
    ann, bob = pair
    ann.home.correct(ann.core(OLD).id, NEW)
    ann.exchange()
    bob.receive()
    bob.home.correct(bob.core(OLD).id, OTHER)
    assert bob.home.status().awaiting_redraft == 0
    (operation,) = bob.pending()
    assert (operation.kind, operation.content) == ("new_core", NEW)
    assert "two ways at once" in operation.warnings[0]


def test_the_same_words_need_no_review_and_an_old_copy_does_not_come_back(team):
    ann, bob = team.join(), team.join()
    for member in (ann, bob):
        member.home.remember(OLD)
        member.home.remember("Use pnpm.")
        member.home.share()
    bob.home.correct(bob.core(OLD).id, NEW)
    ann.exchange()
    assert bob.receive().pending == 0
    bob.exchange()
    ann.accept()
    carl = team.join()
    carl.accept()
    assert ann.knows() == bob.knows() == carl.knows() == [NEW, "Use pnpm."]


RULES = f"## Cache\n- {OLD}\n- Warm it first.\n\n## Never\n- Force push\n\n## On your own branch\n- Force push\n"


@pytest.mark.parametrize("accept_shared", [False, True])
def test_a_change_that_also_comes_in_an_adopted_file_is_reviewed_once(team, accept_shared):
    ann, bob = team.join(), team.join(accept_shared=accept_shared)
    commit(ann.root, {"AGENTS.md": RULES})
    for member in (ann, bob):
        member.exchange()
        member.home.adopt(member.root / "AGENTS.md")
        member.send()
    ann.home.correct(ann.core(OLD).id, NEW)
    ann.home.retire(ann.core("Warm").id)
    ann.home.remember("Use pnpm.")
    ann.exchange()
    bob.receive()
    assert len(bob.pending()) == (0 if accept_shared else 3)
    bob.accept()
    assert (bob.knows(), bob.pending(), git(bob.root, "status", "--porcelain")) == (ann.knows(), [], "")
    assert len(bob.files()) == 7
    carl = team.join()
    carl.accept()
    assert sorted(core.topic for core in carl.home.cores() if core.content == "Force push") == [
        "Never",
        "On your own branch",
    ]


def test_a_file_that_was_edited_in_a_pull_request_is_a_change(pair):
    ann, bob = pair
    ((name, text),) = ann.files().items()
    ann.put(name, text.replace("\n", "\r\n"))
    assert ann.home.share().pending == 0
    ann.put(name, text.replace(OLD, NEW))
    ann.exchange()
    for member in (ann, bob):
        member.accept()
        assert (member.knows(), list(member.files())) == ([NEW], [name])
    ann.put(name, text)
    assert (ann.home.share().pending, ann.knows()) == (0, [NEW])


def test_a_missing_file_retires_nothing(pair):
    ann, bob = pair
    git(ann.root, "rm", "-rq", ".nightcap")
    ann.exchange()
    for member in (ann, bob):
        report = member.receive()
        assert (report.pending, report.written, member.knows()) == (0, (), [OLD])
        assert "lacks the files of 1" in report.notices[0]


def test_a_file_that_was_lost_before_its_commit_is_written_again(pair):
    ann, bob = pair
    ann.home.correct(ann.home.correct(ann.core(OLD).id, OTHER).id, NEW)
    git(ann.root, "clean", "-fdq")
    assert len(ann.send().written) == 1
    bob.accept()
    assert bob.knows() == [NEW]


def test_a_file_on_another_branch_does_not_get_in_the_way_of_its_merge(pair):
    ann, _ = pair
    git(ann.root, "checkout", "-qb", "longer")
    ann.home.correct(ann.core(OLD).id, NEW)
    commit(ann.root)
    git(ann.root, "checkout", "-q", "main")
    assert (ann.home.share().written, ann.knows()) == ((), [NEW])
    git(ann.root, "merge", "-q", "longer")


def test_a_purge_removes_the_file_and_asks_the_others(team, pair):
    ann, bob = pair
    (first,) = ann.files()
    secret = ann.home.correct(ann.core(OLD).id, "Marguerite owns the cache at Quillon.")
    ann.exchange()
    bob.accept()
    report = ann.home.forget(secret.id, now=True)
    assert any("stays in git history" in sentence for sentence in report.out_of_reach)
    assert "Marguerite" not in str(ann.files()) and first in ann.files()
    ann.exchange()
    theirs = bob.core("Marguerite")
    received = bob.receive()
    assert [(each.kind, each.target_id) for each in received.queued] == [("retire", theirs.id)]
    bob.home.approve("all")
    assert any(f"forget {theirs.id[:8]}" in notice for notice in bob.home.status().notices)
    bob.home.forget(theirs.id, now=True)
    assert (bob.home.share().notices, bob.files()) == ((), ann.files())
    assert team.join().receive().pending == 0
    assert not any(b"Marguerite" in path.read_bytes() for path in bob.home.home.rglob("*") if path.is_file())


def test_a_purge_withdraws_what_was_waiting_and_names_it(team):
    ann, bob = team.join(), team.join()
    core = ann.home.remember(OLD)
    ann.send()
    (waiting,) = bob.receive().queued
    ann.home.forget(core.id, now=True)
    ann.exchange()
    report = bob.receive()
    assert report.pending == 0 and f"forget {waiting.id[:8]}" in report.notices[0]
    bob.home.forget(waiting.id, now=True)
    assert bob.home.share().notices == ()


def test_two_purges_of_one_core_merge_and_an_old_branch_does_not_bring_it_back(pair):
    ann, bob = pair
    git(ann.root, "branch", "old")
    for member in pair:
        member.home.forget(member.core(OLD).id, now=True)
    for member in pair:
        member.exchange()
    git(ann.root, "checkout", "-q", "old")
    assert ann.home.share().pending == 0
    assert OLD not in str([ann.files(), bob.files()])


def test_words_that_a_purge_takes_from_a_core_leave_its_file(team):
    ann = team.join()
    kept, secret = ann.home.add("Deploys need a review."), ann.home.add("Marguerite Quillon signs deploys off.")
    words = "Deploys need a review, and Marguerite Quillon signs deploys off."
    ann.home.approve(ann.home.propose([{"kind": "new_core", "content": words, "source_ids": [kept.id, secret.id]}]).id)
    ann.send()
    bob = team.join()
    bob.accept()
    ann.home.forget(secret.id, now=True)
    assert "Marguerite" not in str(ann.files())
    ann.exchange()
    bob.accept()
    assert bob.knows() == ann.knows() == [kept.content]


def test_stopping_leaves_the_files_but_for_a_purge(pair):
    ann, _ = pair
    ann.home.share(stop=True)
    ann.home.remember("Use pnpm.")
    assert len(ann.files()) == 1
    ann.home.forget(ann.core(OLD).id)
    assert OLD not in str(ann.files())


def test_a_core_that_becomes_personal_takes_its_file_along(pair):
    ann, bob = pair
    ann.home.move(ann.core(OLD).id, "user")
    assert OLD not in str(ann.files())
    ann.exchange()
    assert [each.kind for each in bob.receive().queued] == ["retire"]


def test_a_purge_reaches_a_second_clone_that_a_change_was_written_to(team, pair, tmp_path):
    ann, _ = pair
    git(tmp_path, "clone", "-q", "shop.git", "second")
    with Nightcap(ann.home.home, project=tmp_path / "second") as home:
        core = home.correct(home.cores()[0].id, NEW)
    folder = tmp_path / "second" / ".nightcap" / "cores"
    assert any(NEW in path.read_text() for path in folder.iterdir())
    ann.home.forget(core.id, now=True)
    assert not any(NEW in path.read_text() for path in folder.iterdir())


def test_a_restored_backup_writes_to_no_repository(pair, tmp_path):
    ann, _ = pair
    with Nightcap(tmp_path / "elsewhere", project=ann.root) as home:
        home.restore(ann.home.backup(tmp_path / "copy.sqlite3"))
        home.remember("Use pnpm.")
    assert len(ann.files()) == 1


def test_the_setting_accepts_at_once_but_not_a_purge_nor_an_unmerged_branch(team, pair):
    ann, _ = pair
    carl = team.join(accept_shared=True)
    assert (len(carl.receive().accepted), carl.knows()) == (1, [OLD])
    git(carl.root, "checkout", "-qb", "strangers")
    carl.put("tip.md", "---\n---\nUse npm.\n")
    commit(carl.root)
    assert [each.branch for each in carl.home.share().queued] == ["strangers"]
    assert carl.home.approve("all").decided == ()
    assert "npm" not in carl.home.context().text
    git(carl.root, "checkout", "-q", "main")
    assert carl.home.share().pending == 0
    ann.home.forget(ann.core(OLD).id)
    ann.exchange()
    assert (carl.receive().pending, carl.knows()) == (1, [OLD])


def test_the_repository_cannot_switch_the_setting_on(pair):
    ann, _ = pair
    commit(ann.root, {".nightcap/settings.toml": "accept_shared = true\n"})
    with Nightcap(ann.root / ".nightcap", project=ann.root) as home:
        report = home.share()
    assert (report.accepted, report.pending) == ((), 1)
    assert "accept_shared is ignored" in report.notices[0]


def test_status_tells_a_newcomer_of_the_shared_memory(team):
    first, second = team.join(), team.join()
    first.home.remember("The shop uses pnpm.")
    first.send()
    second.exchange()
    assert "`nightcap share` brings it in" in str(second.home.status().notices) and not first.home.status().notices
    second.home.share(stop=True)
    assert not second.home.status().notices
