"""Asking git about a checkout that is not trusted. Nothing is written or fetched, and nothing in it is run."""

import os
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput, Refused

_SECONDS = 120
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_COMMANDS = {
    "cat-file": (),
    "check-ignore": (),
    "diff-tree": _NO_DRIVERS,
    "for-each-ref": (),
    "log": (*_NO_DRIVERS, "--no-show-signature", "--no-color"),
    "ls-tree": (),
    "merge-base": (),
    "patch-id": (),
    "rev-list": (),
    "rev-parse": (),
    "symbolic-ref": (),
}
"""Each with the options that keep it from starting a program that the repository's settings name.

None reads the working tree's files, which would start its filters.
"""
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.mailmap=false",
)
_ENVIRONMENT = {
    # A partial clone fetches what it lacks, through a program of its choice.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_USUAL_DEFAULTS = ("main", "master", "trunk")
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


class GitError(Refused):
    """Git cannot answer for this checkout."""


class NoGit(GitError):
    """Git is not installed."""


class NoRepository(GitError):
    """The folder is in no checkout."""


class NoCommits(GitError):
    """Nothing has been committed yet."""


class Detached(GitError):
    """No branch is checked out."""


class Shallow(GitError):
    """The answer lies in history that was not cloned."""


@dataclass(frozen=True)
class Branch:
    name: str
    commit: str


def _environment() -> dict[str, str]:
    """Inside a git hook, GIT_DIR and its like would point every question at another repository."""
    kept = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
    inherited = {name: value for name, value in os.environ.items() if name in kept or not name.startswith("GIT_")}
    return inherited | _ENVIRONMENT


def _checked(commit: str) -> str:
    """An id may come from a shared file, and must not be read as an option."""
    if not _COMMIT_ID.fullmatch(commit):
        raise InvalidInput(f"{commit[:80]!r} is not the id of a commit.")
    return commit


@dataclass(frozen=True)
class Repository:
    root: Path
    """The top of the working tree."""

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """The checkout that holds this folder."""
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            if os.path.lexists(root / ".git"):
                return cls(root)
        raise NoRepository(f"{folder} is not inside a git checkout.")

    def run(self, command: str, *arguments: str, given: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        """What git prints. `given` is its input, and an exit status that is not `ok` is an error."""
        return self._ask(command, *arguments, given=given, ok=ok)[1]

    def line(self, command: str, *arguments: str) -> str | None:
        """For a question that git answers in one line, or with status 1."""
        return os.fsdecode(self.run(command, *arguments, ok=(0, 1))).strip() or None

    def _ask(self, command: str, *arguments: str, given: bytes = b"", ok: Collection[int]) -> tuple[int, bytes]:
        import subprocess

        program = shutil.which("git")
        # Windows looks in the working folder first.
        if program is None or not Path(program).is_absolute():
            raise NoGit("Git is not installed, or is not on the PATH.")
        asked = [program, "--no-pager", f"--work-tree={self.root}"]
        for setting in _SETTINGS:
            asked += ["-c", setting]
        asked += [command, *_COMMANDS[command], *arguments]
        # A damaged .git must not send git on to a repository further up.
        environment = _environment() | {"GIT_CEILING_DIRECTORIES": str(self.root.parent)}
        try:
            done = subprocess.run(
                asked, cwd=self.root, env=environment, input=given, capture_output=True, timeout=_SECONDS, check=False
            )
        except subprocess.TimeoutExpired as error:
            raise GitError(f"Git took over {_SECONDS} seconds to read {self.root}.") from error
        except OSError as error:
            raise GitError(f"Git cannot be run in {self.root}: {error.strerror}.") from error
        if done.returncode not in ok:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            shown = "".join(char for char in said[:300] if char.isprintable()).rstrip(".")
            raise GitError(f"Git cannot read {self.root}: {shown or 'it failed'}.")
        return done.returncode, done.stdout

    def head(self) -> str:
        """The commit that is checked out."""
        commit = self.line("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
        if commit is None:
            raise NoCommits(f"{self.root} has no commits yet.")
        return commit

    def branches(self) -> dict[str, str]:
        """The commit of each local branch and each of origin's, by its full name."""
        listed = self.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes/origin")
        return dict(line.rsplit(" ", 1) for line in os.fsdecode(listed).split("\n") if line)

    def default_branch(self) -> Branch:
        """The one that origin names, else main, master or trunk, else the only one.

        Its commit is the local branch's, unless origin's has gone on from there.
        """
        known = self.branches()
        if not known:
            self.head()
            raise Detached(f"{self.root} has no default branch: its head is detached, and it has no branches.")
        named = self.line("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
        local = [name.removeprefix("refs/heads/") for name in known if name.startswith("refs/heads/")]
        only = local if len(local) == 1 else []
        for name in (named.removeprefix("refs/remotes/origin/"), *_USUAL_DEFAULTS, *only):
            ours, theirs = known.get(f"refs/heads/{name}"), known.get(f"refs/remotes/origin/{name}")
            if theirs and (not ours or self._reaches(ours, theirs)):
                return Branch(name, theirs)
            if ours:
                return Branch(name, ours)
        raise GitError(f"Cannot tell the default branch of {self.root}; run `git remote set-head origin NAME`.")

    def is_shallow(self) -> bool:
        return self.line("rev-parse", "--is-shallow-repository") == "true"

    def has_commit(self, commit: str) -> bool:
        return self.line("rev-parse", "--quiet", "--verify", _checked(commit) + "^{commit}") is not None

    def _reaches(self, older: str, newer: str) -> bool:
        return older == newer or self._ask("merge-base", "--is-ancestor", older, newer, ok=(0, 1))[0] == 0

    def is_ancestor(self, older: str, newer: str) -> bool:
        """A commit is its own ancestor, and one that a whole clone lacks is nobody's."""
        if self.has_commit(older) and self.has_commit(newer) and self._reaches(older, newer):
            return True
        if self.is_shallow():
            raise Shallow(f"{self.root} is a shallow clone, so its history is not known; run `git fetch --unshallow`.")
        return False

    def ignores(self, path: Path) -> bool:
        return self._ask("check-ignore", "--quiet", "--", str(path), ok=(0, 1))[0] == 0
