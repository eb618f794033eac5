"""Recognising a fresh clone of a known project. A name never suffices, nor does a history that began as a template."""

import hashlib
import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.text.phrases import encodable
from ..store.ledger import Ledger
from .git import GitError, Repository

_LARGEST_SETTINGS = 1_000_000
_SECTION = re.compile(r'\s*\[\s*([\w.-]+)(?:\s+"(.*)")?\s*\]')
_SETTING = re.compile(r"\s*([\w-]+)\s*=(.*)")
_URL = re.compile(r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?([^/:]*)(?::\d*)?(.*)")
# As scp takes it. One letter before the colon is a drive.
_HOST_AND_PATH = re.compile(r"(?:[^/@]*@)?([^/\\:]{2,}):(.*)")


def _settings(file: Path, section: str, name: str) -> dict[str, str]:
    """One setting of each named section in one of git's files. Asking git would slow down every read."""
    found: dict[str, str] = {}
    lines: list[str] = []
    with suppress(OSError):
        if not file.is_symlink() and file.is_file() and file.stat().st_size <= _LARGEST_SETTINGS:
            lines = os.fsdecode(file.read_bytes()).splitlines()
    within = None
    for line in lines:
        heading, setting = _SECTION.match(line), _SETTING.match(line)
        if heading:
            within = heading[2] if heading[1].lower() == section else None
        elif within and setting and setting[1].lower() == name:
            found.setdefault(within, setting[2].strip().strip('"').replace("\\\\", "\\"))
    return found


def has_submodule(parent: Path, root: Path) -> bool:
    return root.relative_to(parent).as_posix() in _settings(parent / ".gitmodules", "submodule", "path").values()


@dataclass(frozen=True)
class Remote:
    address: str
    """A digest, the same however the repository is reached."""
    name: str


def _remote(url: str, root: Path) -> Remote:
    parts = _URL.fullmatch(url) or _HOST_AND_PATH.fullmatch(url)
    if parts and parts[1]:
        place = f"{parts[1]}/{parts[2].strip('/')}".lower()
    else:
        # By its spelling alone: it may name a network share, which must not be contacted.
        folder = Path(os.path.normpath(root / (parts[2] if parts else url)))
        folder = folder.parent if folder.name == ".git" else folder
        place = folder.as_posix()
    place = place.removesuffix(".git")
    name = encodable(place.rpartition("/")[2])
    return Remote(hashlib.sha256(os.fsencode(place)).hexdigest()[:16], name)


def remotes(git: Path, root: Path) -> list[Remote]:
    """The one that it was cloned from comes first."""
    urls = _settings(git / "config", "remote", "url")
    return [_remote(urls[name], root) for name in sorted(urls, key=lambda name: name != "origin")]


@dataclass(frozen=True)
class Marks:
    """What a project is known by."""

    id: str
    root: str | None
    remotes: list[Remote]
    first_commit: str | None
    known_commit: str | None


def _commits(root: Path) -> tuple[str | None, str | None]:
    with suppress(GitError):
        repository = Repository(root)
        head = repository.head()
        return repository.line("rev-list", "--max-parents=0", "--first-parent", head), head
    return None, None


def known(ledger: Ledger, project_id: str | None = None) -> list[Marks]:
    """The project with most cores comes first, since a home from before may know two clones apart."""
    rows = ledger.all(
        "SELECT id, root, remotes, first_commit, known_commit FROM projects WHERE id = coalesce(?1, id) "
        "ORDER BY iif(?1 IS NULL, (SELECT count(*) FROM cores WHERE scope = 'project:' || projects.id), 0) DESC, rowid",
        project_id,
    )
    found = []
    for known_id, root, listed, first, head in rows:
        found.append(Marks(known_id, root, [Remote(*each) for each in json.loads(listed or "[]")], first, head))
    return found


def note(ledger: Ledger, marks: Marks, git: Path, root: Path) -> None:
    """Remotes are only ever added, so that a clone from an earlier address is known too."""
    listed = list(dict.fromkeys([*marks.remotes, *remotes(git, root)]))
    first, head = (marks.first_commit, marks.known_commit) if marks.first_commit else _commits(root)
    if (listed, first) != (marks.remotes, marks.first_commit):
        pairs = [[remote.address, remote.name] for remote in listed]
        with ledger.caching():
            ledger.update("projects", marks.id, remotes=pairs, first_commit=first, known_commit=head)


def _present(repository: Repository, commits: Collection[str]) -> set[str]:
    listed = repository.run("cat-file", "--batch-check", given="\n".join(commits).encode()).decode(errors="replace")
    return {line.split()[0] for line in listed.splitlines() if " commit " in line}


def _addresses(marks: Marks) -> set[str]:
    own = [_remote(marks.root, Path())] if marks.root else []
    return {remote.address for remote in (*marks.remotes, *own)}


def _is_linked(marks: Marks, theirs: list[Remote]) -> bool:
    """It came from the project or from one of its remotes, or is a fork that names the project's origin."""
    is_fork = bool(marks.remotes) and any(remote.address == marks.remotes[0].address for remote in theirs)
    return is_fork or theirs[0].address in _addresses(marks)


def _may_have_moved(marks: Marks, theirs: list[Remote]) -> bool:
    """Nothing says that the project lives somewhere else."""
    return not marks.remotes or any(remote.name == theirs[0].name for remote in marks.remotes)


def recognise(projects: list[Marks], theirs: list[Remote], root: Path) -> str | None:
    """The id of the project that this checkout, with these remotes, is a clone of."""
    linked = [marks for marks in projects if _is_linked(marks, theirs)]
    moved = [marks for marks in projects if marks.known_commit and _may_have_moved(marks, theirs)]
    if not linked and not moved:
        return None
    repository = Repository(root)
    sought = [marks.first_commit for marks in linked] + [marks.known_commit for marks in moved]
    try:
        present = _present(repository, set(filter(None, sought)))
        for marks in linked:
            # An address may since have been given to another repository.
            if marks.first_commit in (None, *present) or repository.is_shallow():
                return marks.id
    except GitError:
        return linked[0].id if linked else None
    return next((marks.id for marks in moved if marks.known_commit in present), None)
