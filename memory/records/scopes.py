"""Whom a memory is for: the user, every project, or one project."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput, NotFound
from ...base.text.phrases import encodable
from ..repository import clones
from ..store.ids import checked, new_id
from ..store.ledger import Ledger

GLOBAL, USER = "global", "user"
# Kept in git's common folder, which worktrees share, a move takes along and a clone does not copy.
_ID_FILE = "nightcap-project"
NO_PROJECT = "There is no project here: run this inside a git checkout, or name one with --project."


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


def _stored_id(git: Path, to_store: str | None) -> str | None:
    file = git / _ID_FILE
    by_path = hashlib.sha256(os.fsencode(git)).hexdigest()[:16]
    if not os.access(git, os.W_OK) and not file.exists():
        return by_path
    if to_store and not file.exists():
        # A link appears whole or not at all, so two first writers agree on one id.
        scratch = git / f"{_ID_FILE}.{new_id()}"
        scratch.write_text(to_store, encoding="ascii")
        try:
            os.link(scratch, file)
        except OSError:
            if not file.exists():
                scratch.replace(file)
        scratch.unlink(missing_ok=True)
    return file.read_text(encoding="ascii", errors="ignore").strip() or by_path if file.exists() else None


def root_above(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((root for root in (folder, *folder.parents) if (root / ".git").exists()), None)


@dataclass(frozen=True)
class _Checkout:
    git: Path
    """The folder that its worktrees share."""
    main: Path
    """The working tree that outlives the others."""

    def project(self, project_id: str) -> Project:
        return Project(project_id, encodable(self.main.name), encodable(str(self.main)))

    def stored_id(self, to_store: str | None = None) -> str | None:
        with _explaining(self.main):
            return _stored_id(self.git, to_store)


@contextmanager
def _explaining(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"Cannot tell the project in {root}: {error.strerror}.") from error


def _checkout(folder: Path) -> _Checkout | None:
    root = root_above(folder)
    if root is None:
        return None
    with _explaining(root):
        git = _git_folder(root / ".git")
    return _Checkout(git, git.parent if git.name == ".git" else root)


def main_checkout(folder: Path) -> Path | None:
    """Of the worktree that holds this folder."""
    checkout = _checkout(folder)
    return checkout.main if checkout else None


def checkout_at(folder: Path) -> Project | None:
    """The project whose id the checkout around this folder carries. Only a write gives a checkout its id."""
    checkout = _checkout(folder)
    project_id = checkout and checkout.stored_id()
    return checkout.project(project_id) if checkout and project_id else None


def _own_checkout(project_id: str, root: str | None) -> _Checkout | None:
    """The checkout at a project's recorded place, unless it has left."""
    with suppress(InvalidInput, OSError):
        checkout = _checkout(Path(root)) if root and (Path(root) / ".git").exists() else None
        return checkout if checkout and checkout.stored_id() == project_id else None
    return None


def _cloned_from(ledger: Ledger, checkout: _Checkout) -> str | None:
    remotes = clones.remotes(checkout.git, checkout.main)
    if not remotes:
        return None
    for marks in clones.known(ledger):
        own = _own_checkout(marks.id, marks.root)
        if own:
            clones.note(ledger, marks, own.git, own.main)
    return clones.recognise(clones.known(ledger), remotes, checkout.main)


def _record(ledger: Ledger, project: Project, checkout: _Checkout, known: Project | None) -> None:
    """Linked files start at the root, so a second clone does not become it while the first is there."""
    if known is None:
        ledger.insert("projects", "INSERT OR IGNORE", id=project.id, name=project.name, root=project.root)
    elif known != project and not _own_checkout(known.id, known.root):
        ledger.update("projects", project.id, name=project.name, root=project.root)
    for marks in clones.known(ledger, project.id):
        clones.note(ledger, marks, checkout.git, checkout.main)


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
    checkout = _checkout(Path(named or "."))
    if checkout is None:
        return None
    project_id = checkout.stored_id() or _cloned_from(ledger, checkout)
    if not create:
        return checkout.project(project_id) if project_id else None
    project = checkout.project(str(checkout.stored_id(project_id or new_id())))
    _record(ledger, project, checkout, next((each for each in known if each.id == project.id), None))
    return project


def working_tree(ledger: Ledger, scope: str, named: str | os.PathLike[str] | None) -> Path | None:
    """Where a project is being worked on: in the named folder or the working directory, else at its root."""
    if scope in (GLOBAL, USER):
        return None
    near = Path(named if named and os.path.isdir(named) else ".").absolute()  # noqa: PTH112
    with suppress(InvalidInput, NotFound):
        here = find_project(ledger, near, create=False)
        if here and here.scope == scope:
            return root_above(near)
    for project in projects(ledger):
        own = _own_checkout(project.id, project.root) if project.scope == scope else None
        if own:
            return own.main
    return None


def _parents(ledger: Ledger, folder: Path) -> list[str]:
    """The scopes of the projects that this checkout is a submodule of, nearest first."""
    found = []
    root = root_above(folder)
    while root and root != root.parent:
        parent = root_above(root.parent)
        if parent is None or not clones.has_submodule(parent, root):
            break
        project = find_project(ledger, parent, create=False)
        found += [project.scope] if project else []
        root = parent
    return found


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
        raise InvalidInput(NO_PROJECT)
    return GLOBAL


def for_reading(ledger: Ledger, scope: str | None, project: str | os.PathLike[str] | None) -> list[str]:
    """By default the project, any that it is a submodule of, global and user. `all` is every scope."""
    if scope == "all":
        return [*(known.scope for known in projects(ledger)), GLOBAL, USER]
    if scope in (GLOBAL, USER):
        return [str(scope)]
    project = _named_project(scope, project)
    found = find_project(ledger, project, create=False)
    here = [found.scope] if found else []
    if scope is None:
        folder = found.root if found and found.root else project
        return list(dict.fromkeys([*here, *_parents(ledger, Path(folder or ".")), GLOBAL, USER]))
    # A checkout that nothing was written for has no id yet, and no memories.
    if not found and not root_above(Path(project or ".")):
        raise InvalidInput(NO_PROJECT)
    return here


def label(ledger: Ledger, scope: str) -> str:
    """A scope as a person would name it."""
    name = ledger.value("SELECT name FROM projects WHERE 'project:' || id = ?", scope)
    return f"project:{name}" if name else scope


def file_label(ledger: Ledger, scope: str) -> str:
    """A scope by the name of its budgeted file."""
    named = {USER: "USER.md", GLOBAL: "MEMORY.md"}
    return named.get(scope) or f"{label(ledger, scope).removeprefix('project:')}/MEMORY.md"
