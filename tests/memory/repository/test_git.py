import os

import pytest
from checkouts import commit, git, start

from nightcap.base.errors import InvalidInput
from nightcap.memory.repository.git import (
    Branch,
    Detached,
    GitError,
    NoCommits,
    NoGit,
    NoRepository,
    Repository,
    Shallow,
)


def test_branches_and_ancestry(tmp_path):
    root = start(tmp_path / "shop")
    first = commit(root, {"src/a.py": "a"})
    git(root, "checkout", "-q", "-b", "topic")
    second = commit(root)
    repository = Repository.at(root / "src")
    assert repository.head() == second
    assert repository.default_branch() == Branch("main", first)
    assert repository.is_ancestor(first, second)
    assert not repository.is_ancestor(second, first)
    assert not repository.is_ancestor("0123456789" * 4, second)
    with pytest.raises(InvalidInput, match="not the id"):
        repository.is_ancestor("--all", second)


def test_the_default_branch_is_origins_at_its_later_commit(tmp_path):
    origin = start(tmp_path / "origin", "develop")
    commit(origin)
    git(tmp_path, "clone", "-q", "origin", "clone")
    clone = tmp_path / "clone"
    git(clone, "branch", "main")
    fetched = commit(origin, message="Later")
    git(clone, "fetch", "-q")
    assert Repository.at(clone).default_branch() == Branch("develop", fetched)
    git(clone, "merge", "-q", "origin/develop")
    unpushed = commit(clone)
    assert Repository.at(clone).default_branch() == Branch("develop", unpushed)


def test_each_odd_checkout_has_its_error(tmp_path, monkeypatch):
    with pytest.raises(NoRepository):
        Repository.at(tmp_path)
    root = start(tmp_path / "shop")
    repository = Repository.at(root)
    for question in (repository.head, repository.default_branch):
        with pytest.raises(NoCommits, match="no commits"):
            question()
    first, second = commit(root), commit(root)
    git(tmp_path, "clone", "-q", "--depth", "1", root.as_uri(), "shallow")
    with pytest.raises(Shallow, match="unshallow"):
        Repository.at(tmp_path / "shallow").is_ancestor(first, second)
    git(root, "checkout", "-q", first)
    assert repository.default_branch() == Branch("main", second)
    git(root, "branch", "-D", "main")
    with pytest.raises(Detached):
        repository.default_branch()
    (root / "inner/.git").mkdir(parents=True)
    with pytest.raises(GitError, match="not a git repository"):
        Repository.at(root / "inner").head()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoGit):
        repository.head()


@pytest.mark.skipif(os.name != "posix", reason="the witness is a shell command")
def test_no_program_in_the_repositorys_settings_is_run(tmp_path, monkeypatch):
    root, witness = start(tmp_path / "shop"), tmp_path / "ran"
    commit(root, {".gitattributes": "* diff=x filter=x\n", "a.txt": "one\n"})
    head = commit(root, {"a.txt": "two\n"})
    for name in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git(root, "config", name, f"touch '{witness}'; cat")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    repository = Repository.at(root)
    assert b"+two" in repository.run("log", "-p", "-Stwo", head)
    assert b"+two" in repository.run("diff-tree", "-p", head)
    assert not repository.ignores(root / "a.txt")
    assert not witness.exists()
