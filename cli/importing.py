"""The `import` command."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..api import Nightcap, Refused
from ..api.importing import ImportReport, starts_whole_export
from ..base.times import DateOrder
from ..memory.store import ids
from .options import Json, Project, Scope, app, opened
from .output import as_json, count, report, say, table, tell
from .overriding import current_consent
from .seren import import_store

# As in memory/importing/sources.py, whose readers every command would otherwise load.
Format = Literal["jsonl", "json", "csv", "tsv", "markdown", "text", "claude-memory", "basic-memory", "cline", "serena"]


def _is_whole_export(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return starts_whole_export(stream.read(1000))


def _restore(home: Nightcap, file: Path, dry_run: bool, wants_json: bool) -> None:
    if not ids.none_taken(home.workspace.ledger):
        raise Refused(f"{file} is a whole export and this home is not empty; see `nightcap restore --help`.")
    if not dry_run:
        home.restore(file)
    done = "would be restored" if dry_run else "was restored"
    report({"restored": file, "dry_run": dry_run}, wants_json, f"The whole export in {file} {done}.")


def _print(done: ImportReport, wants_json: bool) -> None:
    for row in done.skipped:
        tell(f"Skipped {row.file}, line {row.line}: {row.reason}")
    if wants_json:
        as_json(done)
        return
    if done.preview:
        table(("where", "topic", "note"), [(f"{Path(n.file).name}:{n.line}", n.topic, n.content) for n in done.preview])
    verb, added = "Would import" if done.dry_run else "Imported", count(len(done.added), "entry", "entries")
    skipped = f"; {len(done.skipped):,} refused by the scanner" if done.skipped else ""
    say(f"{verb} {added}; {done.known:,} already known{skipped}.")


@app.command("import")
def import_notes(
    file: Annotated[Path | None, typer.Argument(help="A file, a folder, or - for stdin.", show_default=False)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be added, and add nothing.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Add nothing if the scanner refuses a row.")] = False,
    format: Annotated[Format | None, typer.Option(help="By default from the name, else from the content.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1250. By default it is detected.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2026.")] = None,
    seren: Annotated[str | None, typer.Option(metavar="URL", help="Copy a seren-memory store instead.")] = None,
    scope: Scope = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Add notes from JSON Lines, JSON, CSV, TSV, Markdown, plain text or another assistant's memory."""
    if seren is not None:
        if file or strict or format or encoding or dates:
            raise typer.BadParameter("--seren goes with no file, and none of the options for files.")
        with opened(project) as home:
            import_store(home, seren, scope=scope, dry_run=dry_run, wants_json=json)
        return
    if file is None:
        raise typer.BadParameter("name a file or a folder, or - for stdin.")
    from_stdin = str(file) == "-"
    with opened(project) as home:
        if not from_stdin and _is_whole_export(file):
            _restore(home, file, dry_run, json)
            return
        source = sys.stdin.buffer if from_stdin else file
        run = partial(home.import_notes, source, scope=scope, format=format, encoding=encoding, dates=dates)
        consent = current_consent()
        if consent:
            if not (file.is_file() or file.is_dir()):
                raise Refused("--override reads the notes twice, so they must be in a file or a folder.")
            run(dry_run=True)
            consent.ask()
        done = run(strict=strict, dry_run=dry_run)
    _print(done, json)
