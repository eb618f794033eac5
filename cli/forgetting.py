"""The `forget`, `purge` and `tombstones` commands."""

from typing import Annotated

import typer

from ..api.forgetting import DEFAULT_REASON, PurgeReport
from ..memory.store.ids import short
from . import views
from .options import Json, Project, app, opened
from .output import as_json, count, moment, one_line, say, table


def _print_details(report: PurgeReport) -> None:
    for core_id in report.reworded:
        views.line("reworded", (short(core_id), "cyan"), " had taken words from it, and now has its other evidence's.")
    for memory in report.resembling:
        views.line("resembles", (short(memory.id), "cyan"), f" {memory.kind}  {one_line(memory.content)}")
    for sentence in report.out_of_reach:
        views.line("elsewhere", sentence)


@app.command()
def forget(
    name: Annotated[
        list[str], typer.Argument(metavar="ID|TEXT", help="An id, or words that one memory has.", show_default=False)
    ],
    reason: Annotated[str, typer.Option(help="Kept on the tombstone.")] = DEFAULT_REASON,
    now: Annotated[bool, typer.Option("--now", help="Erase it now, not at the next sleep.")] = False,
    project: Project = None,
    json: Json = False,
) -> None:
    """Hide a memory for good, and erase it at the next sleep."""
    with opened(project) as home:
        report = home.forget(" ".join(name), reason, now=now, or_words=True)
    if json:
        return as_json(report)
    named, *others = [short(record_id) for record_id in report.flagged] or ["it"]
    company = f", and with it {', '.join(others)}" if others else ""
    say(f"Erased {named}{company}." if now else f"Hid {named}{company}. The next sleep erases it, or `nightcap purge`.")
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
