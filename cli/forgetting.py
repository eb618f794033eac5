"""The `forget`, `purge` and `tombstones` commands."""

import sys
from typing import Annotated

import typer

from ..api import Refused
from ..api.forgetting import DEFAULT_REASON, PurgeReport
from ..memory.forget.naming import is_short_prefix
from ..memory.store.ids import short
from . import views
from .options import Json, Project, app, opened
from .output import as_json, count, moment, one_line, say, table, tell


def _print_details(report: PurgeReport) -> None:
    for memory in report.would_go:
        views.record("goes", memory.id, f"{memory.kind}  {memory.content}")
    for core_id in report.reworded:
        views.record("reworded", core_id, "took words from it, and is left with its other evidence's.")
    for record_id in report.blanked:
        views.record("blanked", record_id, "quotes it exactly, and loses those words.")
    for memory in report.resembling:
        views.record("may quote", memory.id, f"{memory.kind}  {one_line(memory.content)}")
    for sentence in report.out_of_reach:
        views.line("elsewhere", sentence)


def _is_surely_its_id(name: str, record_id: str) -> bool:
    return record_id.startswith(name) and not is_short_prefix(name, record_id)


def _confirm(plan: PurgeReport) -> None:
    for memory in plan.would_go:
        tell(f"{short(memory.id)}  {memory.kind}  {memory.content}")
    for core_id in plan.reworded:
        tell(f"{short(core_id)}  core  It took words from that, and will be reworded.")
    tell("Forget this? It cannot be taken back. [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("Nothing was forgotten.")


@app.command()
def forget(
    name: Annotated[
        list[str],
        typer.Argument(metavar="ID|TEXT", help="An id, or the very words that one memory has.", show_default=False),
    ],
    reason: Annotated[str, typer.Option(help="Kept on the tombstone.")] = DEFAULT_REASON,
    now: Annotated[bool, typer.Option("--now", help="Erase it now, not at the next sleep.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="On a terminal, do not ask first.")] = False,
    project: Project = None,
    json: Json = False,
) -> None:
    """Hide a memory or a brief for good, and erase it at the next sleep."""
    wanted, or_words = " ".join(name), True
    with opened(project) as home:
        if not (yes or dry_run) and sys.stdin and sys.stdin.isatty():
            plan = home.forget(wanted, reason, now=now, or_words=True, dry_run=True)
            if plan.flagged and not _is_surely_its_id(wanted.strip(), plan.flagged[0]):
                _confirm(plan)
                wanted, or_words = plan.flagged[0], False
        report = home.forget(wanted, reason, now=now, or_words=or_words, dry_run=dry_run)
    if json:
        return as_json(report)
    named, *others = [short(record_id) for record_id in report.flagged] or ["it"]
    company = f", and with it {', '.join(others)}" if others else ""
    if dry_run:
        say("Nothing was changed. Without --dry-run:")
    elif now:
        say(f"Erased {named}{company}.")
    else:
        say(f"Hid {named}{company}. The next sleep erases it, or `nightcap purge`.")
    _print_details(report)


@app.command()
def purge(json: Json = False) -> None:
    """Erase all that was forgotten, without waiting for a sleep."""
    with opened() as home:
        report = home.purge()
    if json:
        return as_json(report)
    if report.tombstones:
        say(f"Erased {count(len(report.tombstones), 'record')}.")
    else:
        say("The unfinished purge is complete." if report.out_of_reach else "Nothing is waiting to be erased.")
    _print_details(report)


@app.command()
def tombstones(json: Json = False) -> None:
    """List what purges have left: an id, a time and a reason."""
    with opened() as home:
        stones = home.tombstones()
    if json:
        return as_json(stones)
    rows = [(short(stone.id), stone.kind, moment(stone.purged_at), stone.reason) for stone in stones]
    table(("id", "kind", "purged", "reason"), rows, "Nothing has been purged.")
