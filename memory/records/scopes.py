"""Whom a memory is for: the user, every project, or one project."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput, NotFound
from ..store.ids import checked, new_id
from ..store.ledger import Ledger

GLOBAL, USER = "global", "user"
# Kept in git's common folder, which worktrees share, a move takes along and a clone does not copy.
_ID_FILE = "nightcap-project"
_NO_PROJECT = "There is no project here: run this inside a git checkout, or name one with --project."


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    root: str | None

    @property
    def scope(self) -> str:
        return f"project:{self.id}"


def _git_folder(marker: Path) -> Path:
    if marker.is_dir():
        return marker
    folder = marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
    pointer = folder / "commondir"
    return (folder / os.fsdecode(pointer.read_bytes()).strip()).resolve() if pointer.exists() else folder


def _stored_id(git: Path, create: bool) -> str | None:
    file = git / _ID_FILE
    by_path = hashlib.sha256(os.fsencode(git)).hexdigest()[:16]
    if not os.access(git, os.W_OK) and not file.exists():
        return by_path
    if create and not file.exists():
        # A link appears whole or not at all, so two first writers agree on one id.
        scratch = git / f"{_ID_FILE}.{new_id()}"
        scratch.write_text(new_id(), encoding="ascii")
        try:
            os.link(scratch, file)
        except OSError:
            if not file.exists():
                scratch.replace(file)
        scratch.unlink(missing_ok=True)
    return file.read_text(encoding="ascii", errors="ignore").strip() or by_path if file.exists() else None


def _root_above(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((root for root in (folder, *folder.parents) if (root / ".git").exists()), None)


def checkout_at(folder: Path, *, create: bool) -> Project | None:
    """The project whose git checkout holds this folder. Only a write gives a checkout its id."""
    root = _root_above(folder)
    if root is None:
        return None
    try:
        git = _git_folder(root / ".git")
        project_id = _stored_id(git, create)
    except OSError as error:
        raise InvalidInput(f"Cannot tell the project in {root}: {error.strerror}.") from error
    main = git.parent if git.name == ".git" else root
    name, place = (str(part).encode(errors="replace").decode() for part in (main.name, main))
    return Project(project_id, name, place) if project_id else None


def projects(ledger: Ledger) -> list[Project]:
    return [Project(*row) for row in ledger.all("SELECT id, name, root FROM projects ORDER BY name, id")]


def find_project(ledger: Ledger, named: str | os.PathLike[str] | None, *, create: bool) -> Project | None:
    """A project by its id, name or folder; by default that of the working directory, if any."""
    known = projects(ledger)
    matches = [project for project in known if named in (project.id, project.scope, project.name)]
    if len(matches) > 1:
        raise InvalidInput(f"Several projects are called {named}; name one of {', '.join(p.id for p in matches)}.")
    if matches:
        return matches[0]
    if named is not None and not os.path.isdir(named):  # noqa: PTH112  (it answers False for any odd name)
        raise NotFound(f"No project or folder is called {named}.")
    project = checkout_at(Path(named or "."), create=create)
    if project and create and project not in known:
        ledger.insert("projects", "REPLACE", id=project.id, name=project.name, root=project.root)
    return project


def _named_project(scope: str | None, project: str | os.PathLike[str] | None) -> str | os.PathLike[str] | None:
    if scope is not None and scope.startswith("project:"):
        return scope.removeprefix("project:")
    if scope not in (None, "project"):
        raise InvalidInput(f"The scope must be user, global or project, not {scope!r}.")
    return project


def for_writing(ledger: Ledger, scope: str | None, project: str | os.PathLike[str] | None) -> str:
    """The stored form of `user`, `global`, `project` or `project:NAME`. By default the project, else global."""
    if scope in (GLOBAL, USER):
        return str(scope)
    found = find_project(ledger, _named_project(scope, project), create=True)
    if found:
        return checked(found.scope)
    if scope:
        raise InvalidInput(_NO_PROJECT)
    return GLOBAL


def for_reading(ledger: Ledger, scope: str | None, project: str | os.PathLike[str] | None) -> list[str]:
    """By default the project, global and user. `all` is every scope."""
    if scope == "all":
        return [*(known.scope for known in projects(ledger)), GLOBAL, USER]
    if scope in (GLOBAL, USER):
        return [str(scope)]
    project = _named_project(scope, project)
    found = find_project(ledger, project, create=False)
    here = [found.scope] if found else []
    if scope is None:
        return [*here, GLOBAL, USER]
    # A checkout that nothing was written for has no id yet, and no memories.
    if not found and not _root_above(Path(project or ".")):
        raise InvalidInput(_NO_PROJECT)
    return here


def label(ledger: Ledger, scope: str) -> str:
    """A scope as a person would name it."""
    name = ledger.value("SELECT name FROM projects WHERE 'project:' || id = ?", scope)
    return f"project:{name}" if name else scope


def file_label(ledger: Ledger, scope: str) -> str:
    """A scope by the name of its budgeted file."""
    named = {USER: "USER.md", GLOBAL: "MEMORY.md"}
    return named.get(scope) or f"{label(ledger, scope).removeprefix('project:')}/MEMORY.md"
