"""Adopted and exported files in a real repository, as its branches and checkouts change."""

import pytest
from by_hand import change, text
from checkouts import commit, git, start
from days import queued
from home_checks import files_holding

from nightcap.api import Nightcap


@pytest.fixture
def checkout(tmp_path, monkeypatch, script):
    root = start(tmp_path / "real")
    commit(root, {"AGENTS.md": "- Use tabs.\n"})
    git(root, "branch", "old")
    monkeypatch.chdir(root)
    with Nightcap() as home:
        yield home, root


@pytest.mark.parametrize("target", ["agents", "copilot", "claude", "adopted"])
def test_a_change_of_branch_retires_nothing(checkout, target):
    home, root = checkout
    home.adopt("AGENTS.md") if target == "adopted" else home.export(target, scope="project")
    first = home.remember("The port is 80.")
    commit(root)
    git(root, "checkout", "-q", "-b", "topic")
    home.correct(first.id, "The port is 81.")
    home.remember("Use pnpm.")
    commit(root)
    for branch in ("main", "old", "topic~0", "main", "topic"):
        git(root, "checkout", "-q", branch)
        home.sleep("none")
        assert (queued(home), git(root, "status", "--porcelain")) == ([], ""), branch
    git(root, "checkout", "-q", "main")
    home.adopt("AGENTS.md", catch_up=True) if target == "adopted" else home.export(target, scope="project")
    commit(root)
    assert queued(home) == [] and git(root, "grep", "-h", "The port") == "- The port is 81."


def test_work_committed_elsewhere_or_stashed_is_not_deleted_by_hand(checkout):
    home, root = checkout
    home.adopt("AGENTS.md")
    home.remember("Use pnpm.")
    git(root, "stash", "-q")
    assert queued(home) == [] and "pnpm" in home.context().text
    git(root, "stash", "pop", "-q")
    assert queued(home) == []
    git(root, "checkout", "-q", "-b", "topic")
    commit(root)
    git(root, "checkout", "-q", "main")
    assert queued(home) == []


def test_a_real_deletion_is_seen_across_a_change_of_branch(checkout):
    home, root = checkout
    commit(root, {"AGENTS.md": "- Use tabs.\n- Use pnpm.\n- Be kind.\n"})
    home.adopt("AGENTS.md")
    git(root, "checkout", "-q", "-b", "topic")
    commit(root, {"AGENTS.md": "- Use tabs.\n- Use pnpm.\n- Squash commits.\n"})
    assert queued(home) == []
    change(root / "AGENTS.md", "- Use tabs.\n", "")
    assert queued(home) == [("retire", "Use tabs.")]
    git(root, "checkout", "-q", "-f", "main")
    git(root, "merge", "-q", "topic")
    assert queued(home) == [("new_core", "Squash commits."), ("retire", "Be kind.")]


@pytest.mark.parametrize("target", ["agents", "adopted"])
def test_a_purge_reaches_old_words_on_the_branch_that_is_checked_out(checkout, target):
    home, root = checkout
    home.adopt("AGENTS.md") if target == "adopted" else home.export(target, scope="project")
    first = home.remember("The vault is behind the Vermeer.")
    commit(root)
    git(root, "checkout", "-q", "-b", "topic")
    home.correct(first.id, "Ask Dana for the way in.")
    commit(root)
    git(root, "checkout", "-q", "main")
    assert queued(home) == []
    home.forget(first.id, now=True)
    assert queued(home) == [] and "Vermeer" not in text(root / "AGENTS.md")
    assert not files_holding(home.home, "Vermeer")


@pytest.mark.parametrize("copying", [("worktree", "add", "-q", "--detach"), ("clone", "-q", ".")], ids=lambda c: c[0])
def test_another_checkout_is_told_what_its_copy_lacks(checkout, tmp_path, copying):
    home, root = checkout
    commit(root, {"AGENTS.md": "- Use tabs.\n- The port is 80.\n"})
    port = home.adopt("AGENTS.md").cores[1]
    git(root, *copying, str(tmp_path / "other"))
    home.correct(port.id, "The port is 81.")
    with Nightcap(project=tmp_path / "other") as other:
        assert other.context().text.endswith("instruction files\n- The port is 81.\n") and not home.context().text
        (tmp_path / "other/AGENTS.md").write_text("* Use tabs.\n* The port\n  is 81.\n")
        assert not other.context().text
        (tmp_path / "other/AGENTS.md").unlink()
        assert "Use tabs." in other.context().text


def test_context_names_what_is_doubtful_in_an_adopted_file_without_its_rule(checkout):
    home, root = checkout
    commit(root, {"AGENTS.md": "- Release with `make dist`.\n- Never skip `make dist`.\n", "Makefile": "dist:\n"})
    home.adopt("AGENTS.md")
    commit(root, {"Makefile": None})
    home.verify()
    told = home.context().text
    assert told.count("`make dist` was removed") == 1 and "Release" not in told
    home.approve("all")
    assert not home.context().text
