"""Where each scope goes for each assistant, and where it must not go."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...base.errors import InvalidInput, Refused
from ...base.paths import client_folder
from ..records import scopes
from ..records.scopes import GLOBAL, USER
from ..repository.git import GitError, Repository
from ..store.ledger import Ledger
from . import links
from .formats import SUFFIXES, Target
from .links import Link

_IN_CHECKOUT = {
    "copilot": ".github/instructions/nightcap",
    "claude": ".claude/rules/nightcap",
    "cursor": ".cursor/rules/nightcap",
    "agents": "AGENTS.md",
}
_PERSONAL = {
    "copilot": ("copilot", "instructions/nightcap/{}"),
    "claude": ("claude", "rules/nightcap/{}"),
    "agents": ("codex", "AGENTS.md"),
}


def checkout_around(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def is_in_home(ledger: Ledger, path: Path) -> bool:
    return ledger.home is not None and path.is_relative_to(ledger.home.resolve())


def exposure(ledger: Ledger, scope: str, path: Path, *, is_folder: bool) -> str | None:
    """Why facts about the user may not be written here."""
    checkout = checkout_around(path) if scope == USER and not is_in_home(ledger, path) else None
    if checkout is None:
        return None
    with suppress(GitError):
        if Repository(checkout).ignores(path / "any" if is_folder else path):
            return None
    return f"facts about you never go into a repository, and git does not ignore it in {checkout}"


def is_displaced(ledger: Ledger, link: Link) -> bool:
    """Whether the checkout that the link was made in has left, or given way to another repository."""
    root = next((project.root for project in scopes.projects(ledger) if project.scope == link.scope), None)
    if root is None or not link.path.is_relative_to(root) or is_in_home(ledger, link.path):
        return False
    there = scopes.checkout_at(Path(root))
    return there is None or there.scope != link.scope


def budgeted_folder(ledger: Ledger) -> Path:
    return Path(ledger.home or "").resolve() / "files"


def budgeted_file(ledger: Ledger, scope: str, folder: Path) -> Path:
    label = scopes.file_label(ledger, scope)
    if scope in (USER, GLOBAL):
        return folder / label
    known = links.select(ledger, "target = 'memory'")
    for link in known:
        if link.scope == scope and link.path.parent.parent == folder:
            return link.path
    name = re.sub(r"[^\w. -]", "_", label.removesuffix("/MEMORY.md")).strip(". ") or "project"
    taken = any(str(link.path.parent).casefold() == str(folder / name).casefold() for link in known)
    return folder / (f"{name}-{scope.partition(':')[2][:8]}" if taken else name) / "MEMORY.md"


def _checkout_of(ledger: Ledger, scope: str, near: Path) -> Path:
    """The worktree that the user is in, else the project's own checkout."""
    here = scopes.checkout_at(near)
    root = checkout_around(near.resolve()) if here and here.scope == scope else None
    if root:
        return root
    known = next((project.root for project in scopes.projects(ledger) if project.scope == scope), None)
    if not known or not Path(known).is_dir():
        raise Refused(f"The checkout of {scopes.label(ledger, scope)} is not to be found; export from inside it.")
    return Path(known)


def usual(ledger: Ledger, target: Target, scope: str, near: Path) -> Path:
    """Where the assistant looks."""
    if target == "memory":
        return budgeted_file(ledger, scope, budgeted_folder(ledger))
    if scope not in (USER, GLOBAL):
        root = _checkout_of(ledger, scope, near)
        path = (root / _IN_CHECKOUT[target]).resolve()
        # A cloned repository can hold a symbolic link to anywhere.
        if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
            raise Refused(f"{root / _IN_CHECKOUT[target]} leads out of the checkout; name the place with --to.")
        return path
    if target not in _PERSONAL:
        raise Refused(f"Cursor reads no rules from outside a repository, so the {scope} scope needs --to.")
    client, within = _PERSONAL[target]
    return (client_folder(client).expanduser() / within.format(scope)).resolve()


def chosen(ledger: Ledger, target: Target, scope: str, to: Path) -> Path:
    """`to` is a folder, or for a target that is one file, that file."""
    if target in SUFFIXES or to.is_dir() or not (to.is_file() or to.suffix.lower() == ".md"):
        if to.exists() and not to.is_dir():
            raise InvalidInput(f"{to} is a file, and {target} is exported to a folder.")
        if target == "memory":
            return budgeted_file(ledger, scope, to)
        return (to / "AGENTS.md").resolve() if target == "agents" else to
    return to


def _names_in(folder: Path, suffix: str) -> list[str]:
    with os.scandir(folder) as found:
        names = [file.name for file in found if file.is_file(follow_symlinks=False)]
    return sorted(name for name in names if name.endswith(suffix) and name.isprintable() and name[0] != ".")


def file_names(link: Link) -> list[str]:
    if not link.is_folder:
        return [""]
    return _names_in(link.path, SUFFIXES[link.target]) if link.path.is_dir() else []


def claim(ledger: Ledger, target: Target, scope: str, path: Path, *, active: bool, ours: bool) -> Link:
    """The link to this place, made if need be. In a folder that is not `ours`, the files already there are left out."""
    if not str(path).isprintable():
        raise InvalidInput("The path to export to holds a character that cannot be printed.")
    why = exposure(ledger, scope, path, is_folder=target in SUFFIXES)
    if why:
        raise Refused(f"Nothing was written to {path}: {why}.")
    for link in (link for link in links.select(ledger) if link.path == path):
        if (link.target, link.scope) == (target, scope):
            ledger.update("links", link.id, active=active or link.active)
            return links.select(ledger, "id = ?", link.id)[0]
        if (link.target, target) == ("adopted", "agents"):
            continue  # The block is no part of what is adopted.
        own_blocks = link.target == target == "agents" and link.scope.partition(":")[0] != scope.partition(":")[0]
        in_use = (link.active or links.records(ledger, link.id)) and path.exists() and not is_displaced(ledger, link)
        if in_use and not own_blocks:
            raise Refused(
                f"{path} has the {link.target} export of {scopes.label(ledger, link.scope)}; choose another place."
            )
        if not own_blocks:
            ledger.run("DELETE FROM links WHERE id = ?", link.id)
    if target == "memory" and os.path.lexists(path):
        raise Refused(f"{path} exists and Nightcap did not make it; `import` it, then move it away.")
    before = _names_in(path, SUFFIXES[target]) if target in SUFFIXES and not ours and path.is_dir() else []
    if not ours:
        (path if target in SUFFIXES else path.parent).mkdir(parents=True, exist_ok=True)
    return links.add(ledger, target, scope, path, active=active, before=before)
