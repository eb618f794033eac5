"""Memory that knows its repository: adopting instruction files, and verifying cores against the code."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import Refused
from ..base.text.phrases import first_few
from ..memory.records import cores, scopes
from ..memory.repository import citations
from ..memory.repository.git import NoRepository, Repository
from ..memory.store import ids
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..memory.exporting.adopted.adopting import Adoption
    from ..memory.repository.verifying.run import Verification

_log = logging.getLogger("nightcap")


def adopt(workspace: Workspace, file: PathLike, scope: str | None, catch_up: bool) -> "Adoption":
    from ..memory.exporting import links
    from ..memory.exporting.adopted import adopting
    from ..memory.exporting.refresh import refresh

    ledger = workspace.ledger
    path = adopting.located(Path(file))
    # The file's own checkout decides, wherever the command is run.
    stored_scope = scopes.for_writing(ledger, scope, workspace.project or path.parent)
    workspace.files.refresh()
    adoption = adopting.adopt(ledger, path, stored_scope)
    for link in links.select(ledger) if catch_up else ():
        if link.target == "adopted" and link.path in adoption.files:
            refresh(ledger, workspace.settings, link, anew=True)
    workspace.memory_changed()
    return adoption


def _repository(workspace: Workspace, project: scopes.Project) -> Repository:
    root = scopes.working_tree(workspace.ledger, project.scope, workspace.project)
    if root is None:
        raise NoRepository(f"The checkout of {project.name} is not to be found; run this from inside it.")
    return Repository(root)


def verify(workspace: Workspace, keep: Sequence[str]) -> "Verification":
    from ..memory.repository.verifying import run

    ledger = workspace.ledger
    project = scopes.find_project(ledger, workspace.project, create=True)
    if project is None:
        raise NoRepository(scopes.NO_PROJECT)
    # Hand edits come first, so that a rule which has been mended is not questioned.
    workspace.files.refresh()
    with ledger.transaction():
        for name in keep:
            run.keep(ledger, workspace.full_id(name, "core"))
    verification = run.verify(ledger, _repository(workspace, project), project.scope)
    workspace.memory_changed()
    return verification


def verify_overnight(workspace: Workspace, sleep_id: str | None) -> dict[str, int]:
    """A project that cannot be read is passed over. `verify` says why."""
    from ..memory.repository.verifying import run

    ledger = workspace.ledger
    drafted = 0
    for project in scopes.projects(ledger):
        if not cores.any_current(ledger, project.scope):
            continue
        try:
            draft = run.verify(ledger, _repository(workspace, project), project.scope, sleep_id).draft
        except Refused as error:
            _log.info("%s was not verified. %s", project.name, error)
        else:
            drafted += len(draft.operations) if draft else 0
    counts = {"drafted_by_verify": drafted, "doubtful": len(citations.doubtful(ledger))}
    return {name: number for name, number in counts.items() if number}


def notices(workspace: Workspace) -> list[str]:
    doubtful = citations.doubtful(workspace.ledger)
    if not doubtful:
        return []
    names = first_few([ids.short(core_id) for core_id in doubtful])
    return [f"The repository has changed under {names}; `nightcap verify` or `why ID` says how."]
