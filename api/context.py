"""What an assistant is told unasked. It runs before every prompt, so it imports little."""

from pathlib import Path

from ..base.errors import InvalidInput
from ..base.text.phrases import encodable
from ..memory.exporting import context as blocks
from . import branches
from .workspace import PathLike, Workspace


def context(
    workspace: Workspace, scope: str | None, for_text: str | None, transcript: PathLike | None
) -> blocks.Context:
    scopes = workspace.reading_scopes(scope)
    changes = branches.changes_here(workspace, scopes)
    if for_text is None:
        if transcript is not None:
            raise InvalidInput("A transcript is only read for a prompt; give the prompt too.")
        return blocks.context(workspace.ledger, workspace.settings, scopes, changes, workspace.project)
    from ..memory.search.for_prompt import bearing_on

    prompt = encodable(for_text).replace("\0", " ")
    found = bearing_on(workspace.ledger, workspace.embedder, prompt, scopes)
    log = None if transcript is None else Path(transcript)
    return blocks.for_prompt(workspace.ledger, workspace.settings, found, prompt, log, changes)
