"""Commands for memory that knows its repository."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..memory.records import scopes
from ..memory.store.ids import short
from . import overriding, views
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
    consent = overriding.current_consent()
    with opened(project) as home:
        done = home.adopt(file, scope=scope, catch_up=catch_up)
        if done.refused and consent and consent.ask():
            again = home.adopt(file, scope=scope, catch_up=catch_up)
            done = replace(again, new=done.new + again.new)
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
        advice = "" if consent else " For a false alarm, adopt it again with --override."
        tell(f"What is not adopted stays in its file.{advice}")


@app.command()
def verify(
    keep: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A doubtful core that is true as it stands.")
    ] = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Check cores against the repository's default branch, and queue what has changed. Needs no model."""
    with opened(project) as home:
        done = home.verify(keep=keep or ())
    if json:
        return as_json(done)
    for doubt in done.doubts:
        say((short(doubt.core.id), "cyan"), f"  {doubt.core.content}")
        views.line("doubtful", doubt.reason)
        if doubt.operation_id:
            views.record("drafted", doubt.operation_id, "waits for review")
        else:
            views.line("true?", f"`correct`, `move` or `retire` it, or `verify --keep {short(doubt.core.id)}`")
        say()
    drafted = len(done.draft.operations) if done.draft else 0
    say(
        f"{count(done.cores, 'core')} against {done.branch} at {done.commit[:10]}: {done.cited:,} with citations, "
        f"{len(done.doubts):,} doubtful, {count(drafted, 'operation')} drafted."
    )
    for sentence in done.notices:
        tell(sentence)
