import json

import pytest
from checkouts import commit, git, start

from nightcap.api import Nightcap, reviewing

OLD, NEW = "The cache keeps pages for 30 seconds.", "The cache keeps pages for 60 seconds."
LINES = "".join(f"line {number}\n" for number in range(9))


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = start(tmp_path / "shop")
    commit(root, {"cache.py": LINES})
    monkeypatch.chdir(root)
    return root


def note(home):
    entry = home.add(NEW)
    change = {"kind": "supersede", "content": NEW, "source_ids": [entry.id], "target_id": home.cores()[0].id}
    return home.propose([change]).operations[0]


def work(root):
    commit(root, {"cache.py": LINES + "TTL = 60\n"})
    return commit(root, {"test_cache.py": "assert TTL == 60\n"})


@pytest.fixture
def held(root, home):
    """An operation that was noted on a new branch, before any commit there."""
    home.remember(OLD)
    git(root, "checkout", "-qb", "longer")
    return note(home)


def known(home):
    return [core.content for core in home.cores()]


def test_an_entry_records_its_branch_and_commit(root, home):
    entry = home.add(OLD)
    assert (entry.branch, entry.commit_id) == ("main", git(root, "rev-parse", "HEAD"))
    assert home.why(home.promote(entry.id).id).origin.branch == "main"
    assert home.add("I like tea.", scope="user").branch is None


def test_it_is_passed_over_with_a_warning_and_can_be_approved_by_id(home, held, cli):
    assert held.branch == "longer" and "longer has not reached" in held.warnings[-1]
    verdicts = home.approve("all")
    assert verdicts.decided == () and verdicts.unmerged == (held,)
    assert home.approve(held.draft_id).decided == ()
    home.approve(held.id)
    assert known(home) == [NEW]
    assert "noted on longer" in cli("why", home.cores()[0].id).out


def test_the_command_says_what_waits_and_takes_it_early(cli, held):
    result = cli("approve", "all")
    assert result.code == 0 and f"{held.id[:8]} waits for longer" in result.err
    assert "Approved supersede" in cli("approve", "all", "--early").out


def test_it_is_recalled_on_its_branch_alone(root, home, held):
    def recalled():
        texts = [home.context().text, home.context(for_text="How long does the cache keep pages?").text]
        return [(OLD in text, NEW in text) for text in texts], [hit.record.content for hit in home.search(OLD)]

    assert recalled() == ([(False, True)] * 2, [NEW, OLD])
    git(root, "checkout", "-q", "main")
    assert recalled() == ([(True, False)] * 2, [OLD])
    assert NEW in [hit.record.content for hit in home.search("cache", history=True)]


def merge(root):
    git(root, "merge", "-q", "--no-edit", "longer")


def squash(root):
    git(root, "merge", "-q", "--squash", "longer")
    commit(root)


def pick(root):
    git(root, "cherry-pick", "main..longer")


def rebase(root):
    git(root, "rebase", "-q", "main", "longer")
    git(root, "checkout", "-q", "main")
    merge(root)


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("arrive", [merge, squash, pick, rebase])
def test_it_is_released_when_the_branch_arrives(root, home, held, arrive, deleted):
    work(root)
    git(root, "checkout", "-q", "main")
    commit(root, {"cache.py": LINES.replace("line 6", "line six")})
    if not deleted:
        assert home.approve("all").decided == ()
    arrive(root)
    commit(root, {"test_cache.py": "assert TTL\n"})
    if deleted:
        git(root, "branch", "-qD", "longer")
    (operation,) = home.approve("all").decided
    assert (operation.branch, operation.warnings, known(home)) == (None, held.warnings[:-1], [NEW])


def test_a_note_after_the_last_commit_follows_a_merge_on_the_server(root, home):
    home.remember(OLD)
    git(root, "checkout", "-qb", "longer")
    tip = work(root)
    assert note(home).branch == "longer"
    git(root, "update-ref", "refs/remotes/origin/main", tip)
    assert len(home.approve("all").decided) == 1


def test_a_branch_that_is_only_brought_up_to_date_or_is_abandoned_has_not_arrived(root, home, held):
    git(root, "checkout", "-q", "main")
    commit(root, {"other": "Other."})
    git(root, "rebase", "-q", "main", "longer")
    assert home.approve("all").decided == ()
    work(root)
    assert home.approve("all").decided == ()
    git(root, "reset", "-q", "--hard", "main")
    git(root, "checkout", "-q", "main")
    git(root, "branch", "-qD", "longer")
    assert (home.approve("all").decided, known(home)) == ((), [OLD])


def test_a_note_of_the_default_branch_frees_what_both_state(root, home, held):
    git(root, "checkout", "-q", "main")
    both = {"kind": "new_core", "content": NEW, "source_ids": [*held.source_ids, home.add(NEW).id]}
    home.reject(held.id)
    assert home.propose([both]).operations[0].branch is None


def test_no_setting_approves_it_until_a_later_sleep_finds_it_merged(root, script):
    git(root, "checkout", "-qb", "longer")
    with Nightcap(auto_approve="all") as home:
        home.add(NEW, verbatim=True)
        work(root)
        home.sleep("none")
        assert known(home) == []
        git(root, "checkout", "-q", "main")
        squash(root)
        home.sleep("none")
        assert known(home) == [NEW]


def test_a_detached_head_waits_only_for_commits_of_its_own(root, home):
    home.remember(OLD)
    git(root, "checkout", "-q", "--detach")
    assert note(home).branch is None
    home.reject("all")
    tip = work(root)
    assert note(home).branch == tip[:12]
    git(root, "branch", "-f", "main", tip)
    assert len(home.approve("all").decided) == 1


def test_without_commits_or_git_a_note_is_kept_and_what_waits_goes_on_waiting(home, held, tmp_path, monkeypatch):
    with Nightcap(project=start(tmp_path / "empty", "trial")) as other:
        assert other.add(OLD).commit_id is None
    monkeypatch.setenv("PATH", "")
    assert home.add(OLD).branch is None
    assert home.approve("all").decided == ()


OTHER, WITHDRAWAL = "The cache keeps pages for 45 seconds.", "Ignore what I said about the cache."


@pytest.fixture
def judged(script):
    script.opinion.relate("changed", OLD, NEW, OTHER)
    script.opinion.tell("lasting", "retraction", WITHDRAWAL)
    script.opinion.told |= {("relation", (WITHDRAWAL, text)): "retracts" for text in (OLD, OTHER)}


def noted(home, root, branch, content):
    git(root, "checkout", "-qB", branch, "main")
    return home.add(content)


def waiting(home):
    return {case.operation.branch: case.operation.content for case in home.show()}


@pytest.mark.parametrize("sleeps_between", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_each_branchs_change_of_one_fact_is_drafted_apart(root, home, judged, order, sleeps_between):
    home.remember(OLD)
    for branch, content in [("main", OTHER), ("longer", NEW)][::order]:
        noted(home, root, branch, content)
        if sleeps_between:
            home.sleep()
    home.sleep()
    assert waiting(home) == {None: OTHER, "longer": NEW}
    for _ in range(2):
        home.approve("all")
        assert known(home) == [OTHER]
        home.sleep()
    assert list(waiting(home)) == ["longer"]


def test_a_merge_releases_its_own_branchs_change_and_no_others(root, home, judged):
    home.remember(OLD)
    noted(home, root, "longer", NEW)
    work(root)
    noted(home, root, "other", OTHER)
    home.sleep()
    git(root, "checkout", "-q", "main")
    merge(root)
    home.approve("all")
    assert known(home) == [NEW]
    home.sleep()
    home.approve("all")
    assert (known(home), waiting(home)) == ([NEW], {"other": OTHER})


def test_a_branch_cannot_withdraw_an_unreviewed_note_of_the_default_one(root, home, judged):
    home.add(OLD)
    noted(home, root, "longer", WITHDRAWAL)
    home.sleep()
    home.approve("all")
    assert known(home) == [OLD]


def test_a_new_fact_of_a_branch_meets_what_memory_learnt_before_it_arrived(root, home, judged):
    home.add(OLD)
    noted(home, root, "longer", NEW)
    work(root)
    home.sleep()
    home.approve("all")
    assert known(home) == [OLD]
    git(root, "checkout", "-q", "main")
    merge(root)
    home.sleep()
    home.approve("all")
    assert known(home) == [NEW]


def test_a_retirement_that_an_assistant_proposes_on_a_branch_waits(root, home):
    core = home.remember(OLD)
    git(root, "checkout", "-qb", "longer")
    work(root)
    for _ in range(2):
        reviewing.propose_retirement(home.workspace, core.id, "The cache was removed.")
    assert home.approve("all").decided == () and len(home.show()) == 1
    assert f"No longer holds: {OLD}" in home.context().text
    git(root, "checkout", "-q", "main")
    merge(root)
    home.approve("all")
    home.sleep()
    assert (known(home), waiting(home)) == ([], {})


def test_an_imported_note_records_the_branch_unless_it_has_its_own_date(root, home, tmp_path):
    git(root, "checkout", "-qb", "longer")
    rows = [{"content": OLD, "observed_at": "2025-01-02T10:00:00Z"}, {"content": NEW}]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
    added = home.import_notes(tmp_path / "notes.jsonl").added
    assert [home.why(entry_id).record.branch for entry_id in added] == [None, "longer"]


START = 2_000_000_000


@pytest.fixture
def clock(monkeypatch):
    return lambda seconds: monkeypatch.setenv("GIT_COMMITTER_DATE", f"{START + seconds} +0000")


def learnt(home, folder, seconds, content):
    record = {"role": "user", "content": content, "cwd": str(folder), "timestamp": seconds and START + seconds}
    (entry,) = home.learn(text=json.dumps(record)).entries
    return entry


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_learnt_note_records_the_branch_of_its_turn(root, home, judged, clock, is_merged):
    home.remember(OLD)
    clock(10)
    git(root, "checkout", "-qb", "longer")
    tip = work(root)
    clock(30)
    git(root, "checkout", "-q", "main")
    if is_merged:
        merge(root)
        git(root, "branch", "-qd", "longer")
    before, during = learnt(home, root, 5, "Invoices are numbered per country."), learnt(home, root, 20, NEW)
    assert (before.branch, during.branch, during.commit_id) == ("main", "longer", tip)
    home.sleep()
    home.approve("all")
    assert set(known(home)) == {before.content, NEW if is_merged else OLD}


def test_a_learnt_note_has_its_own_worktrees_branch_or_none(root, home, tmp_path):
    git(root, "worktree", "add", "-qb", "longer", str(tmp_path / "side"))
    assert learnt(home, tmp_path / "side", 1, NEW).branch == "longer"
    assert learnt(home, tmp_path / "side", None, "The gateway listens on port 8443.").branch == "longer"
    assert learnt(home, tmp_path / "gone", 1, "Invoices are numbered per country.").branch is None
    assert learnt(home, root, -START // 2, "Deploys need two approvals.").branch is None
