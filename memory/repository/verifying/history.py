"""What happened on the default branch between an earlier commit and its head."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from ....base.errors import InvalidInput
from ..git import GitError, Repository
from .tree import Tree

# A merge counts as one step, so that every commit named is one that the branch itself has been at.
_MAIN_LINE = ("--first-parent", "-m")
_MOSTLY = 0.6


@dataclass(frozen=True)
class Move:
    commit: str
    path: str | None
    """Where it is now, or None if it was deleted."""
    is_scattered: bool = False
    """Some files of a folder went on elsewhere."""


@dataclass(frozen=True)
class _Step:
    commit: str
    moves: dict[str, str | None]
    added: list[str]


def _steps(printed: bytes, now: Tree) -> list[_Step]:
    """From `--name-status -z`. A file that was too much rewritten for git to follow is known by a name of its own."""
    fields = iter(printed.decode(errors="surrogateescape").split("\0"))
    steps: list[_Step] = []
    added: dict[tuple[int, str], list[str]] = defaultdict(list)
    for field in filter(None, map(str.strip, fields)):
        if field.startswith("@"):
            steps.append(_Step(field[1:], {}, []))
        elif field == "A":
            path = next(fields)
            steps[-1].added.append(path)
            added[len(steps), path.rpartition("/")[2]].append(path)
        else:
            path = next(fields)
            steps[-1].moves[path] = next(fields) if field.startswith("R") else None
    for number, step in enumerate(steps, start=1):
        deleted = [path for path, target in step.moves.items() if target is None]
        names = Counter(path.rpartition("/")[2] for path in deleted)
        for path in deleted:
            name = path.rpartition("/")[2]
            if names[name] == 1 and len(added[number, name]) == 1 and len(now.ending_in(name)) <= 1:
                step.moves[path] = added[number, name][0]
    return steps


class History:
    def __init__(self, repository: Repository, tree: Tree) -> None:
        self._repository = repository
        self._tree = tree
        self._since: dict[str, list[_Step]] = {}
        self._added_tasks: dict[str, bool] = {}

    @cached_property
    def _timeline(self) -> tuple[list[int], list[str]]:
        """Oldest first, with no time before the one above it."""
        times, commits = [0], [""]
        listed = self._repository.run("rev-list", "--first-parent", "--timestamp", "--reverse", self._tree.commit)
        for row in listed.decode().splitlines():
            seconds, commit = row.split()
            times.append(max(times[-1], int(seconds)))
            commits.append(commit)
        return times, commits

    def commits_at(self, moment: datetime) -> list[str]:
        """Where the branch may have stood, latest first. Git's times are whole seconds."""
        times, commits = self._timeline
        seconds = moment.timestamp()
        last = bisect_right(times, seconds)
        first = last if seconds == int(seconds) else bisect_left(times, int(seconds))
        return [commit for commit in reversed(commits[max(first - 1, 0) : last]) if commit]

    def shared_with(self, commit: str) -> str | None:
        """The last commit of the default branch that this one holds."""
        with suppress(InvalidInput):
            if self._repository.has_commit(commit):
                return self._repository.line("merge-base", commit, self._tree.commit)
        return None

    def _log(self, since: str, *options: str, paths: Sequence[str] = ()) -> bytes:
        """Empty if a shallow or partial clone lacks what it takes."""
        literal = [f":(literal){path}" for path in paths]
        with suppress(GitError):
            if self._repository.has_commit(since):
                return self._repository.run(
                    "log", *_MAIN_LINE, *options, f"{since}..{self._tree.commit}", "--", *literal
                )
        return b""

    def _steps_since(self, commit: str) -> list[_Step]:
        if commit not in self._since:
            options = ("--reverse", "-l5000", "--name-status", "-z", "--diff-filter=ADR", "--format=@%H")
            # An exact rename can be seen without the files' contents.
            printed = self._log(commit, "-M", *options) or self._log(commit, "-M100%", *options)
            self._since[commit] = _steps(printed, self._tree)
        return self._since[commit]

    def _file(self, path: str, steps: list[_Step]) -> Move | None:
        move = None
        for step in steps:
            if path in step.moves:
                move = Move(step.commit, step.moves[path])
                path = move.path or path
        return Move(move.commit, None) if move and move.path not in self._tree.blobs else move

    def _folder(self, folder: str, steps: list[_Step]) -> Move | None:
        """It moved if most of the files that it last had are now in one other folder, under the same names."""
        move = None
        for step in steps:
            left = {path: target for path, target in step.moves.items() if path.startswith(folder + "/")}
            if not left:
                continue
            staying = self._repository.run("ls-tree", "-rz", step.commit, "--", f":(literal){folder}").count(b"\0")
            leaving = [target for target in left.values() if target and not target.startswith(folder + "/")]
            if move and 0 < staying < len(leaving):
                return Move(step.commit, None, is_scattered=True)
            if staying:
                continue
            homes: Counter[str] = Counter()
            for path, target in left.items():
                within = path.removeprefix(folder)
                if target and target.endswith(within):
                    homes[target.removesuffix(within)] += 1
            home, files = next(iter(homes.most_common(1)), ("", 0))
            move = Move(step.commit, home if files >= _MOSTLY * len(left) else None, any(left.values()))
            folder = move.path or folder
        return replace(move, path=None) if move and move.path not in self._tree.folders else move

    def move_of(self, path: str, since: str) -> Move | None:
        """None if the history at hand does not show it leave."""
        steps = self._steps_since(since)
        return self._file(path, steps) or self._folder(path, steps)

    def added_beside(self, path: str, commit: str, since: str) -> bool:
        """Whether this commit put a file anywhere under the nearest of the path's folders that is left."""
        left = (f"{parent}/" for parent in PurePosixPath(path).parents if str(parent) in self._tree.folders)
        folder = next(left, "")
        step = next(step for step in self._steps_since(since) if step.commit == commit)
        return any(new and new.startswith(folder) for new in (*step.added, *step.moves.values()))

    def added_a_task(self, commit: str) -> bool:
        """Or may have, as far as a shallow clone shows."""
        if commit not in self._added_tasks:
            self._added_tasks[commit] = True
            with suppress(GitError):
                before, after = (Tree(self._repository, each).tasks for each in (f"{commit}^", commit))
                self._added_tasks[commit] = bool(after.keys() - before.keys())
        return self._added_tasks[commit]

    def last_change(self, pattern: str, path: str, since: str) -> str | None:
        """The latest commit to add or remove a line of this file that matches."""
        paths = [path]
        for step in self._steps_since(since):
            paths += filter(None, [step.moves.get(paths[-1])])
        options = ("-1", "-M", "--no-patch", "--format=%H", f"-G{pattern}")
        return self._log(since, *options, paths=paths).decode().strip() or None
