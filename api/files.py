"""Memory as files that an assistant reads."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ..base.errors import InvalidInput, NotFound, Refused
from ..memory.exporting import links
from ..memory.exporting.formats import Target
from ..memory.exporting.links import Link
from ..memory.records import Core, cores, scopes
from ..memory.review import verdicts
from .reviewing import ALL, pending_ids
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..memory.exporting.preview import FileDiff
    from ..memory.exporting.report import Export

_log = logging.getLogger("nightcap")


def _export_scopes(workspace: Workspace, target: Target, to: Path | None, scope: str | None) -> list[str]:
    from ..memory.exporting.places import checkout_around

    ledger = workspace.ledger
    checkout = checkout_around(to) if to else None
    one_place = to is not None and (target != "memory" or to.suffix.lower() == ".md")
    if scope == ALL and (one_place or checkout):
        raise InvalidInput("Each scope goes to a place of its own, so name one scope with --to.")
    if scope is not None:
        return workspace.reading_scopes(scope) if scope == ALL else [workspace.writing_scope(scope)]
    if checkout:
        return [scopes.for_writing(ledger, "project", workspace.project or checkout)]
    here = workspace.writing_scope(None)
    return [here] if one_place else list(dict.fromkeys([here, scopes.GLOBAL, scopes.USER]))


def export(workspace: Workspace, target: Target, to: PathLike | None, scope: str | None, link: bool) -> list["Export"]:
    from ..memory.exporting import budgets, places
    from ..memory.exporting.refresh import refresh

    if target not in get_args(Target):
        raise InvalidInput(f"The target must be one of {', '.join(get_args(Target))}, not {target!r}.")
    ledger = workspace.ledger
    place = None if to is None else Path(to).expanduser().resolve()
    near = Path(workspace.project) if workspace.project and Path(workspace.project).is_dir() else Path()
    exports, refusals = [], []
    with ledger.transaction():
        budgets.settle(ledger, workspace.settings)
        for each in _export_scopes(workspace, target, place, scope):
            try:
                path = places.chosen(ledger, target, each, place) if place else places.usual(ledger, target, each, near)
                claimed = places.claim(ledger, target, each, path, active=link, ours=place is None)
            except Refused as error:
                refusals.append((each, error))
            else:
                exports.append(refresh(ledger, workspace.settings, claimed, anew=True))
    if not exports:
        raise refusals[0][1]
    for each, refusal in refusals:
        if cores.any_current(ledger, each) or each not in (scopes.USER, scopes.GLOBAL):
            _log.warning("%s", refusal)
    for done in exports if target == "memory" else ():
        notice = budgets.notice(ledger, budgets.fill(ledger, workspace.settings, done.link.scope))
        if notice:
            done.notices.append(notice)
    return exports


def active_links(workspace: Workspace) -> list[Link]:
    return [link for link in links.select(workspace.ledger) if link.active]


def unlink(workspace: Workspace, name: str, scope: str | None) -> list[Link]:
    linked = active_links(workspace)
    here = workspace.reading_scopes(scope)
    if name == ALL:
        found = [link for link in linked if scope is None or link.scope in here]
    else:
        path = Path(name).expanduser().resolve()
        found = [link for link in linked if link.target == name and link.scope in here]
        found = found or [link for link in linked if name and link.path == path]
        found = found or [link for link in linked if name and link.id.startswith(name)]
        if len(found) > 1 and found[0].id.startswith(name) and found[0].path != path:
            raise InvalidInput(f"The id {name} is ambiguous: it starts {', '.join(link.id for link in found)}.")
        if not found:
            raise NotFound(f"Nothing called {name} is linked here; `nightcap links` lists what is.")
    with workspace.ledger.transaction():
        for link in found:
            links.deactivate(workspace.ledger, link.id)
    return [replace(link, active=False) for link in found]


def pin(workspace: Workspace, core_id: str) -> Core:
    from ..memory.exporting import budgets

    found = workspace.full_id(core_id, "core")
    budgets.pin(workspace.ledger, workspace.settings, found)
    workspace.memory_changed()
    return cores.get(workspace.ledger, found)


def unpin(workspace: Workspace, core_id: str) -> Core:
    from ..memory.exporting import budgets

    found = workspace.full_id(core_id, "core")
    budgets.unpin(workspace.ledger, workspace.settings, found)
    workspace.memory_changed()
    return cores.get(workspace.ledger, found)


def diff(workspace: Workspace, name: str) -> list["FileDiff"]:
    from ..memory.exporting.preview import preview

    workspace.files.refresh()
    with workspace.ledger.rehearsal():
        waiting = [verdicts.undecided(workspace.ledger, found) for found in pending_ids(workspace, [name])]
        return [preview(workspace.ledger, workspace.settings, operation) for operation in waiting]
