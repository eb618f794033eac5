"""`context`. Hooks run it before every prompt, so it goes to its one function and does not load `Nightcap`."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from ..api import NightcapError
from ..api.workspace import PathLike, Workspace
from ..base import threads
from ..base.files import decode
from ..base.paths import home_folder
from ..memory.exporting.transcript import Transcript
from ..memory.scanner import masked
from .options import Json, Project, Scopes, app
from .output import as_json, safe, tell

if TYPE_CHECKING:
    from ..memory.exporting.context import Context


def _standard_input() -> str:
    return decode(sys.stdin.buffer.read(), "replace")


def _block(project: str | None, scope: str | None, prompt: str | None, log: PathLike | None) -> "Context":
    from ..api.context import context

    threads.one_for_blas()
    # The setting is for the night's models, and would raise that again.
    with closing(Workspace(None, project, {"threads": 0})) as workspace:
        return context(workspace, scope, prompt, log)


def _answer_hook(client: str, scope: str | None, project: str | None) -> None:
    """A turn must go on without memory, so a fault is only told of."""
    from ..integrations.clients import activity, events

    try:
        event = events.read(_standard_input())
        log = None if event.prompt is None else event.transcript
        block = _block(project or str(event.folder.absolute()), scope, event.prompt, log)
    except (NightcapError, OSError) as error:
        tell(masked(str(error)))
        return
    # After a compaction the log may still hold a block that the model has lost, so only a resumption counts.
    if block.text and event.is_resumed and Transcript(event.transcript).has(block.text):
        return
    if block.text:
        activity.note(home_folder(None), activity.client_called(client), "recalled")
    sys.stdout.write(events.answer(client, event, safe(block.text)))


@app.command()
def context(
    for_text: Annotated[
        str | None, typer.Option("--for", metavar="TEXT", help="Only what bears on this prompt; - reads it from stdin.")
    ] = None,
    transcript: Annotated[
        str | None, typer.Option(metavar="FILE", help="With --for: the conversation's log, so as not to repeat it.")
    ] = None,
    hook: Annotated[
        str | None, typer.Option(metavar="CLIENT", help="Answer this client's event on stdin, as `connect` sets up.")
    ] = None,
    scope: Scopes = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Print the block for an assistant's start-up, or the few memories that bear on a prompt."""
    if hook:
        return _answer_hook(hook, scope, project)
    if for_text == "-":
        for_text = _standard_input()
    try:
        block = _block(project, scope, for_text, transcript)
    except (NightcapError, OSError) as error:
        if for_text is None or json:
            raise
        # It runs before each prompt, and a turn must go on without it.
        return tell(masked(str(error)))
    if json:
        return as_json(block)
    # As bytes, so that neither a Windows code page nor its line ends change it.
    sys.stdout.buffer.write(safe(block.text).encode())
