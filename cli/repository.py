"""Commands for memory that knows its repository."""

from pathlib import Path
from typing import Annotated

import typer

from ..memory.records import scopes
from . import overriding
from .options import Json, Project, Scope, app, opened
from .output import as_json, count, say, tell


@app.command()
def adopt(
    file: Annotated[Path, typer.Argument(help="AGENTS.md, CLAUDE.md, a Copilot instruction file or a Cursor rule.")],
    catch_up: Annotated[
        bool, typer.Option("--catch-up", help="Also write the rules that a change of branch took out of it.")
    ] = False,
    scope: Scope = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Make each rule of an instruction file a core, and keep the file true from then on."""
    with opened(project) as home:
        done = home.adopt(file, scope=scope, catch_up=catch_up)
        label = scopes.label(home.workspace.ledger, done.scope)
    if json:
        as_json(done)
    else:
        names = ", ".join(path.name for path in done.files)
        say(f"Adopted {count(len(done.cores), 'rule')} of {names} as cores of {label}; {done.new:,} new.")
        tell("Approved changes are now written in place, and hand edits come for review, until `nightcap unlink FILE`.")
    for sentence in (*done.notices, *done.refused):
        tell(sentence)
    if done.refused:
        tell("What is not adopted stays in its file. For a false alarm, adopt it again with --override.")
    consent = overriding.current_consent()
    if done.refused and consent and consent.ask():
        adopt(file, catch_up, scope, project, json)
