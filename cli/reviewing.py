"""Commands for the morning: the queue, and verdicts on it."""

import json as json_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..api import InvalidInput
from ..api.reviewing import Verdicts
from ..api.undoing import names_a_batch
from ..base.files import read_text
from ..base.plain import plain
from ..memory.records import scopes
from ..memory.store.ids import short
from . import views
from .interactive import walk_queue
from .noting import text_or_stdin
from .options import Id, Json, Model, Project, Scope, app, opened
from .output import as_json, count, one_line, progress_bars, report, say, tell
from .sleeping import print_redraft

DraftStatus = Literal["pending", "reviewed", "closed", "all"]
Kind = Literal["new_core", "attach", "supersede", "verbatim"]
Force = Annotated[bool, typer.Option("--force", help="Reword even if that wipes or inverts the core.")]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="ID...|all", help="Operations or drafts.", show_default=False)
]


def _print_verdicts(verdicts: Verdicts, wants_json: bool) -> None:
    if wants_json:
        as_json(verdicts)
    else:
        for operation in verdicts.decided:
            relation = "on" if operation.kind in ("attach", "reword", "retire") else "as"
            result = f" {relation} core {short(operation.core_id)}" if operation.core_id else ""
            final = " for good" * (operation.status == "denied" and not operation.awaits_redraft)
            say(f"{operation.status.capitalize()} {operation.kind} {short(operation.id)}{result}{final}.")
        if not (verdicts.decided or verdicts.stale or verdicts.refused or verdicts.unmerged):
            say("Nothing to decide.")
        approvals = sum(operation.status == "approved" for operation in verdicts.decided)
        if approvals > 1:
            say(f"`nightcap undo last` takes all {approvals} back.")
    for operation in verdicts.stale:
        tell(f"Operation {short(operation.id)} went stale and was not applied. {operation.note}")
    for operation in verdicts.unmerged:
        tell(f"Operation {short(operation.id)} waits for {operation.branch} to be merged; name it, or give --early.")
    for sentence in verdicts.refused:
        tell(sentence)
    if verdicts.refused:
        raise typer.Exit(1)


@app.command()
def drafts(status: DraftStatus = "pending", json: Json = False) -> None:
    """List drafts with their operations."""
    with opened() as home:
        found = home.drafts(status)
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
    safe: Annotated[bool, typer.Option("--safe", help="Only those that are sure, unwarned and drop nothing.")] = False,
    early: Annotated[bool, typer.Option("--early", help="Also those whose branch has not been merged.")] = False,
    no_restate: Annotated[bool, typer.Option("--no-restate", help="Attach, and keep the core's words.")] = False,
    force: Force = False,
    content: Annotated[str | None, typer.Option(help="Terminal attempt only: other words.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Terminal attempt only: another kind.")] = None,
    target: Annotated[str | None, typer.Option(metavar="ID", help="Terminal attempt only: another core.")] = None,
    json: Json = False,
) -> None:
    """Apply operations to long-term memory."""
    if not names and min_confidence is None and not safe:
        raise typer.BadParameter("name operations, drafts or all, or give --safe or --min-confidence.")
    if force and no_restate:
        raise typer.BadParameter("--force and --no-restate contradict each other.")
    with opened() as home:
        verdicts = home.approve(
            *(names or ["all"]),
            min_confidence=min_confidence,
            restate=force if force or no_restate else None,
            content=content,
            kind=kind,
            target_id=target,
            safe_only=safe,
            early=early,
        )
        left = home.status().pending if safe else 0
    _print_verdicts(verdicts, json)
    if left:
        tell(f"{count(left, 'operation')} left for `nightcap review`.")


@app.command()
def edit(
    operation_id: Id,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="Your words, or - for stdin. For an attach, the core's.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Another kind.")] = None,
    target: Annotated[str | None, typer.Option(metavar="ID", help="Another core.")] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An entry to drop from its sources. Repeat it for more.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Approve an operation in your own words, kind or target, at any attempt."""
    if text is None and not (kind or target or without):
        raise typer.BadParameter("give the new words, or --kind, --target or --without.")
    with opened() as home:
        verdicts = home.edit(
            operation_id,
            None if text is None else text_or_stdin(text),
            kind=kind,
            target_id=target,
            without=without or (),
            restate=force or None,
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
    name: Annotated[str, typer.Argument(metavar="ID|last", help="An operation, a core, a draft or the last batch.")],
    rewording: Annotated[bool, typer.Option("--rewording", help="Only put the core's earlier words back.")] = False,
    batch: Annotated[bool, typer.Option("--batch", help="With all that was approved with it.")] = False,
    requeue: Annotated[bool, typer.Option("--requeue", help="Review it again, also if it was rejected.")] = False,
    json: Json = False,
) -> None:
    """Reverse an approved operation, the latest one on a core, or a whole batch."""
    with opened() as home:
        whole = batch or names_a_batch(home.workspace, name)
        if whole and rewording:
            raise typer.BadParameter("--rewording is for one operation, not for a batch.")
        if whole:
            undone = home.undo_batch(name, requeue=requeue)
        else:
            undone = [home.undo(name, rewording_only=rewording, requeue=requeue)]
    done = "Queued again:" if requeue else "Undid the rewording of" if rewording else "Undid"
    lines = [f"{done} {operation.kind} {short(operation.id)}: {one_line(operation.content)}" for operation in undone]
    report(undone if whole else undone[0], json, "\n".join(lines))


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
