"""The `backup` and `restore` commands."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.paths import home_folder
from ..memory.backup.restore import RestoreReport, set_damaged_ledger_aside
from ..memory.store.ledger import Damaged
from .options import Json, app, opened
from .output import as_json, count, report, say, tell


@app.command()
def backup(
    to: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A file or a folder. By default the home's backups folder.")
    ] = None,
    json: Json = False,
) -> None:
    """Copy every record to one file, and print its path."""
    with opened() as home:
        path = home.backup(to)
    report({"path": path}, json, str(path))


def _restored(file: Path) -> RestoreReport:
    with opened() as home:
        return home.restore(file)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or the output of `export jsonl`.", show_default=False)],
    json: Json = False,
) -> None:
    """Replace every record with those of a backup or a whole export."""
    try:
        done = _restored(file)
    except Damaged:
        aside = set_damaged_ledger_aside(home_folder(), file)
        if aside:
            tell(f"The damaged ledger is now {aside}. The next purge deletes it, and a sleep may run one.")
        done = _restored(file)
    if json:
        return as_json(done)
    held = f"{count(done.cores, 'core')}, {count(done.entries, 'entry', 'entries')} and {count(done.intents, 'intent')}"
    say(f"Restored {held}.")
    if done.kept_out:
        say(f"Left out {count(done.kept_out, 'record')} that this home has forgotten since.")
    if done.unlinked:
        say(f"It had {count(done.unlinked, 'linked export')}; run `nightcap export` to link again.")
    if done.previous:
        say(f"What the home held before is in {done.previous}.")
