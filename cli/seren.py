"""Working for a SerenMemory server."""

from typing import Annotated

import typer

from ..api import Nightcap
from .output import count, report, tell

SerenUrl = Annotated[
    str | None,
    typer.Option(
        "--seren",
        metavar="URL",
        help="Work for this SerenMemory server instead. Its token, if any, goes in NIGHTCAP_SEREN_TOKEN.",
    ),
]


def import_store(home: Nightcap, url: str, *, scope: str | None, dry_run: bool, wants_json: bool) -> None:
    from ..integrations.seren.moving import move_store

    done = move_store(home.workspace, url, scope=scope, dry_run=dry_run)
    for skipped in done.skipped:
        tell(f"Skipped {skipped.id}. {skipped.reason}")
    moved = (
        count(done.cores, "core"),
        count(done.history, "earlier value or wording", "earlier values or wordings"),
        count(done.evidence, "piece of evidence", "pieces of evidence"),
        count(done.entries, "entry", "entries"),
        count(done.intents, "intent"),
        count(done.briefs, "brief"),
        count(done.tombstones, "tombstone"),
    )
    rest = f"{done.known:,} already known, {len(done.skipped):,} skipped"
    report(done, wants_json, f"{'Would import' if dry_run else 'Imported'} {', '.join(moved)}; {rest}.")
