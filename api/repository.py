"""Memory that knows its repository: adopting instruction files, and verifying cores against the code."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..memory.records import scopes
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..memory.exporting.adopted.adopting import Adoption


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
