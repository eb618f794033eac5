"""Commands for the morning: the queue, and verdicts on it."""

import json as json_module
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..api import InvalidInput
from ..api.reviewing import Verdicts
from ..base.files import read_text
from ..base.plain import plain
from ..memory.records import scopes
from ..memory.store.ids import short
from . import views
from .interactive import walk_queue
from .noting import text_or_stdin
from .options import Id, Json, Model, Project, Scope, app, opened
from .output import as_json, progress_bars, report, say, tell
from .sleeping import print_redraft

DraftStatus = StrEnum("DraftStatus", ["pending", "reviewed", "closed", "all"])
Kind = StrEnum("Kind", ["new_core", "attach", "supersede", "verbatim"])
Names = Annotated[
    list[str] | None, typer.Argument(metavar="ID...|all", help="Operations or drafts.", show_default=False)
]


def _print_verdicts(verdicts: Verdicts, wants_json: bool) -> None:
    if wants_json:
        as_json(verdicts)
    else:
        for operation in verdicts.decided:
            result = f" as core {short(operation.core_id)}" if operation.core_id else ""
            final = " for good" * (operation.status == "denied" and not operation.awaits_redraft)
            say(f"{operation.status.capitalize()} {operation.kind} {short(operation.id)}{result}{final}.")
        if not (verdicts.decided or verdicts.stale or verdicts.refused):
            say("Nothing to decide.")
    for operation in verdicts.stale:
        tell(f"Operation {short(operation.id)} went stale and was not applied. {operation.note}")
    for sentence in verdicts.refused:
        tell(sentence)
    if verdicts.refused:
        raise typer.Exit(1)


@app.command()
def drafts(status: DraftStatus = DraftStatus.pending, json: Json = False) -> None:
    """List drafts with their operations."""
    with opened() as home:
        found = home.drafts(status.value)  # type: ignore[arg-type]
        files = {
            op.scope: scopes.file_label(home.workspace.ledger, op.scope) for draft in found for op in draft.operations
        }
    if json:
        return as_json(
            [plain(d) | {"operations": [plain(op) | {"file": files[op.scope]} for op in d.operations]} for d in found]
        )
    for draft in found:
        views.draft(draft, files)
    if not found:
        tell("No drafts." if status == "all" else f"No {status} drafts.")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="An operation or a draft.")] = "all", json: Json = False
) -> None:
    """Show operations with their sources, diffs and earlier attempts."""
    with opened() as home:
        cases = home.show(name)
    if json:
        return as_json(cases)
    for case in cases:
        views.case(case)
        say()
    if not cases:
        tell("Nothing waits for review.")


@app.command()
def review(model: Model = None) -> None:
    """Walk the queue, one key a verdict."""
    with opened(model=model) as home:
        walk_queue(home)


@app.command()
def approve(
    names: Names = None,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1, help="Only those at least this sure.")] = None,
    no_restate: Annotated[bool, typer.Option("--no-restate", help="Attach, and keep the core's words.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Reword even if that wipes or inverts the core.")] = False,
    content: Annotated[str | None, typer.Option(help="Terminal attempt only: other words.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Terminal attempt only: another kind.")] = None,
    target: Annotated[str | None, typer.Option(metavar="ID", help="Terminal attempt only: another core.")] = None,
    json: Json = False,
) -> None:
    """Apply operations to long-term memory."""
    if not names and min_confidence is None:
        raise typer.BadParameter("name operations, drafts or all, or give --min-confidence.")
    if force and no_restate:
        raise typer.BadParameter("--force and --no-restate contradict each other.")
    with opened() as home:
        verdicts = home.approve(
            *(names or ["all"]),
            min_confidence=min_confidence,
            restate=force if force or no_restate else None,
            content=content,
            kind=kind.value if kind else None,  # type: ignore[arg-type]
            target_id=target,
        )
    _print_verdicts(verdicts, json)


@app.command()
def deny(
    name: Id,
    critique: Annotated[str, typer.Option(help="What is wrong, and what would be right.", show_default=False)],
    redraft: Annotated[bool, typer.Option("--redraft", help="Redraft now, not at the next sleep.")] = False,
    model: Model = None,
    json: Json = False,
) -> None:
    """Send an operation or a draft back with a critique."""
    with opened() as home:
        verdicts = home.deny(name, critique)
        if not (json and redraft):
            _print_verdicts(verdicts, json)
        if redraft:
            with progress_bars() as progress:
                done = home.redraft(model, progress=progress)
            if json:
                as_json(plain(verdicts) | plain(done))
            else:
                print_redraft(done)


@app.command()
def reject(
    names: Annotated[list[str], typer.Argument(metavar="ID...|all", help="Operations or drafts.")], json: Json = False
) -> None:
    """Throw operations away, with no redraft."""
    with opened() as home:
        _print_verdicts(home.reject(*names), json)


@app.command()
def undo(
    record_id: Id,
    rewording: Annotated[bool, typer.Option("--rewording", help="Only put the core's earlier words back.")] = False,
    json: Json = False,
) -> None:
    """Reverse an approved operation, or the latest one on a core."""
    with opened() as home:
        operation = home.undo(record_id, rewording_only=rewording)
    report(operation, json, f"Undid {'the rewording of ' * rewording}{operation.kind} {short(operation.id)}.")


@app.command()
def propose(
    file: Annotated[str, typer.Argument(help='JSON: {"operations": [...]}, or - for stdin.', show_default=False)],
    scope: Scope = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Queue a draft that someone else wrote, and print its id."""
    try:
        written = json_module.loads(text_or_stdin(file) if file == "-" else read_text(Path(file)))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file} is not valid JSON: {error}.") from error
    if not isinstance(written, dict) or not isinstance(written.get("operations"), list):
        raise InvalidInput(f'{file} must hold an object with a list called "operations".')
    with opened(project) as home:
        draft = home.propose(written["operations"], scope=scope)
    for operation in draft.operations:
        for warning in operation.warnings:
            tell(f"Operation {short(operation.id)}: {warning}")
    report(draft, json, draft.id)
