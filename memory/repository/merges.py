"""Whether the work on a branch has reached the default one, by a merge, a squash or a rebase."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.text.phrases import encodable
from ..records.holds import Position, Waiting
from .git import GitError, Repository, Shallow

# Whatever origin names, nobody waits for these to be merged. It also spares most notes three questions to git.
_MAIN_LINES = ("main", "master", "trunk")
_MOST_COMMITS = 1000
_MOST_MOVES = 5000
_MOST_PATHS = 100
_SWITCH = re.compile(r"checkout: moving from (\S+) to (\S+)")
_RENAME = re.compile(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)")
_MOVE = re.compile(r"(?m)^(\w+) \S*@\{(\d+)\} ?(.*)$")
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")
_THROWS_WORK_AWAY = ("reset", "branch: Reset")
# With no context lines, a patch is the same whatever has changed around it.
_AS_A_PATCH = ("-p", "-U0", "--full-index", "--no-renames")


def position(root: Path) -> Position | None:
    """None if git cannot tell, as before the first commit."""
    repository = Repository(root)
    try:
        listed = os.fsdecode(repository.run("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"))
    except GitError:
        return None
    commit, name, *_ = encodable(listed).split("\n")
    branch = name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
    if branch in _MAIN_LINES:
        return Position(branch, commit)
    with suppress(GitError):
        default = repository.default_branch()
        if branch != default.name:
            ahead = not _is_ancestor(repository, commit, default.commit)
            return Position(branch, commit, unmerged=bool(branch) or ahead, ahead=ahead)
    return Position(branch, commit)


def _is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    """As far as a shallow clone shows."""
    with suppress(Shallow):
        return repository.is_ancestor(older, newer)
    return False


class _Move(NamedTuple):
    """A line of a reflog."""

    commit: str
    seconds: int
    why: str


def _until(moves: list[_Move], moment: datetime) -> list[_Move]:
    return [move for move in moves if move.seconds <= moment.timestamp()]


@dataclass
class _Trail:
    """What the reflogs say of a branch."""

    name: str
    moves: list[_Move] = field(default_factory=list)
    """Oldest first."""


class Merges:
    """One look at a repository."""

    def __init__(self, root: Path) -> None:
        self._repository = Repository(root)
        self._branches = self._repository.branches()
        self.state = hashlib.sha256(os.fsencode(f"{root} {self._branches}")).hexdigest()[:16]
        """While it stays the same, so does every answer."""

    @cached_property
    def _default(self) -> str:
        return self._repository.default_branch().commit

    def _reflog(self, ref: str) -> list[_Move]:
        options = ("-g", f"-{_MOST_MOVES}", "--date=unix", "--format=%H %gd %gs")
        listed = os.fsdecode(self._repository.run("log", *options, ref, "--", ok=(0, 128)))
        return [_Move(commit, int(seconds), why) for commit, seconds, why in reversed(_MOVE.findall(listed))]

    @cached_property
    def _head_moves(self) -> list[_Move]:
        return self._reflog("HEAD")

    def _trail(self, branch: str) -> _Trail:
        """A deleted branch takes its reflog with it, but the head's still tells what was done there."""
        trail = _Trail(branch)
        visit: list[_Move] = []
        for move in self._head_moves if f"refs/heads/{branch}" not in self._branches else ():
            switch, rename = _SWITCH.fullmatch(move.why), _RENAME.fullmatch(move.why)
            if switch:
                trail.moves += visit if switch[1] == trail.name else []
                visit = []
            elif rename and rename[1] == trail.name:
                trail.name = rename[2]
            visit.append(move)
        if f"refs/heads/{trail.name}" in self._branches:
            trail.moves = self._reflog(f"refs/heads/{trail.name}")
        return trail

    def _branch_at(self, moment: datetime) -> str | None:
        """The next change of branch says which one it left."""
        past = len(_until(self._head_moves, moment))
        switches = (_SWITCH.fullmatch(move.why) for move in self._head_moves[past:])
        left = next(filter(None, switches), None)
        return left[1] if left else self._repository.line("symbolic-ref", "--quiet", "--short", "HEAD")

    def position_at(self, moment: datetime) -> Position | None:
        """Where the head stood then. None if it was detached, or the reflog does not go back so far."""
        past = _until(self._head_moves, moment)
        branch = self._branch_at(moment) if past else None
        if branch is None or branch == past[-1].commit:
            return None
        commit = past[-1].commit
        default = self._repository.default_branch()
        if branch in (*_MAIN_LINES, default.name):
            return Position(branch, commit)
        # The default branch may have taken the commit in since.
        refs = (f"refs/heads/{default.name}", f"refs/remotes/origin/{default.name}")
        then = [move.commit for ref in refs for move in _until(self._reflog(ref), moment)[-1:]]
        ahead = not any(_is_ancestor(self._repository, commit, each) for each in then or [default.commit])
        return Position(encodable(branch), commit, unmerged=True, ahead=ahead)

    def _patch_ids(self, patches: bytes) -> set[bytes]:
        listed = self._repository.run("patch-id", "--stable", given=patches)
        return {line.split()[0] for line in listed.splitlines()}

    def _patches(self, older: str, newer: str, paths: list[str]) -> set[bytes]:
        options = (*_AS_A_PATCH, "--no-merges", f"-{_MOST_COMMITS}", "--full-history", "--format=commit %H")
        return self._patch_ids(self._repository.run("log", *options, f"{older}..{newer}", "--", *paths))

    def _changed(self, older: str, newer: str) -> set[str]:
        listed = self._repository.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", older, newer)
        return set(os.fsdecode(listed).split("\0")) - {""}

    def _is_copied(self, commit: str) -> bool:
        """The default branch has the same files, or the same changes as one commit or one by one."""
        repository = self._repository
        base = repository.line("merge-base", commit, self._default) if repository.has_commit(commit) else None
        changed = self._changed(base, commit) if base else None
        if not base or not changed:
            return False
        if changed.isdisjoint(self._changed(commit, self._default)):
            return True
        paths = [f":(literal){path}" for path in sorted(changed)] if len(changed) <= _MOST_PATHS else []
        there = self._patches(base, self._default, paths)
        whole = self._patch_ids(repository.run("diff-tree", *_AS_A_PATCH, base, commit))
        one_by_one = self._patches(base, commit, paths) if there else set()
        return any(patches and patches <= there for patches in (whole, one_by_one))

    def _has_landed(self, commit: str) -> bool:
        return _is_ancestor(self._repository, commit, self._default) or self._is_copied(commit)

    def _own_tip(self, waiting: Waiting) -> str | None:
        """The branch's last commit, if it has any of its own. A note often comes before the work is committed."""
        if waiting.branch is None:
            return None
        trail = self._trail(waiting.branch)
        last, _, why = trail.moves[-1] if trail.moves else (None, 0, "")
        tip = self._branches.get(f"refs/heads/{trail.name}") or last
        tip = tip or self._branches.get(f"refs/remotes/origin/{trail.name}")
        if tip is None or not _is_ancestor(self._repository, tip, self._default):
            return tip
        # It is part of the default branch: merged into it, or only brought up to date with it.
        if why.startswith(_THROWS_WORK_AWAY) or tip == waiting.commit_id:
            return None
        made = [move.commit for move in trail.moves if move.why.startswith(_MAKES_A_COMMIT)]
        is_own = waiting.first_commit or (made and not _is_ancestor(self._repository, made[-1], waiting.commit_id))
        return tip if is_own else None

    def look_for(self, waiting: Waiting) -> tuple[bool, str | None]:
        """Whether the branch has arrived, and its last commit."""
        tip = self._own_tip(waiting)
        commits = dict.fromkeys(filter(None, (tip, waiting.last_commit, waiting.first_commit)))
        return any(map(self._has_landed, commits)), tip
