"""Scopes as the page names and narrows them."""

from collections import Counter
from pathlib import PurePath

from ...memory.records import scopes
from ...memory.records.listings import Scopes
from ...memory.store import ids
from ...memory.store.ledger import Ledger


def _with_parent(project: scopes.Project) -> str:
    return f"{PurePath(project.root or '').parent.name}/{project.name}"


def names(ledger: Ledger) -> list[tuple[str, str]]:
    """Each scope with a name that no other has: namesakes get their parent folder, and failing that their id."""
    projects = scopes.projects(ledger)
    found = [(scopes.USER, "user"), (scopes.GLOBAL, "global")]
    uses = Counter([scopes.USER, scopes.GLOBAL])
    uses.update(project.name for project in projects)
    uses.update(_with_parent(project) for project in projects)
    for project in projects:
        unique = [name for name in (project.name, _with_parent(project)) if uses[name] == 1]
        found.append((project.scope, unique[0] if unique else f"{project.name} ({ids.short(project.id)})"))
    return found


def applying_to(scope: str) -> Scopes:
    """What an assistant in a project is told includes the global and the user's facts."""
    if scope == "all":
        return None
    return [scope, scopes.GLOBAL, scopes.USER] if scope.startswith("project:") else [scope]
