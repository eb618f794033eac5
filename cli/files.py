"""Commands for memory as files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..api import Nightcap, safekeeping
from ..memory.records import cores, scopes
from ..memory.store.ids import short
from .options import Id, Json, Project, Scopes, app, opened
from .output import as_json, count, report, say, table, tell

if TYPE_CHECKING:
    from ..memory.exporting.report import Export

Target = Literal["copilot", "claude", "cursor", "agents", "memory", "jsonl"]
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def _print_exports(home: Nightcap, exports: "list[Export]", *, elsewhere: bool) -> None:
    ledger = home.workspace.ledger
    for done in exports:
        say(f"{count(done.cores, 'core')} of {scopes.label(ledger, done.link.scope)} in {done.link.path}")
    exported = {done.link.scope for done in exports}
    for scope in home.workspace.reading_scopes(None) if elsewhere else ():
        if scope not in exported and cores.any_current(ledger, scope):
            named = scope.partition(":")[0]
            tell(f"The {named} scope is not in this export; give it a place of its own with --scope {named}.")
    if all(done.link.active and not done.failures for done in exports):
        tell(f"Linked: it is refreshed as memory changes, until `nightcap unlink {exports[0].link.target}`.")
    if any(done.cores for done in exports):
        tell("An assistant sends what it reads to its provider, and a purge cannot reach what is committed to git.")


@app.command()
def export(
    target: Annotated[
        Target, typer.Argument(help="An assistant; memory for USER.md and MEMORY.md; or jsonl for the whole home.")
    ],
    to: Annotated[Path | None, typer.Option(metavar="PLACE", help="A folder or file, instead of the usual.")] = None,
    link: Annotated[bool, typer.Option(help="Refresh the files whenever memory changes.")] = True,
    scope: Scopes = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Write memory as files that an assistant reads, and keep them up to date."""
    if target == "jsonl":
        if scope or project:
            raise typer.BadParameter("jsonl is the whole home, so it takes no --scope or --project.")
        return _export_everything(to, json)
    with opened(project) as home:
        exports = home.export(target, to=to, scope=scope, link=link)
        if json:
            as_json(exports)
        else:
            _print_exports(home, exports, elsewhere=to is not None and scope is None)
    for done in exports:
        for sentence in (*done.notices, *done.leftovers, *done.failures):
            tell(sentence)
    if any(done.failures for done in exports):
        raise typer.Exit(1)


def _export_everything(to: Path | None, wants_json: bool) -> None:
    with opened() as home:
        if to and to != Path("-"):
            rows = home.export_all(to)
            return report({"path": to, "rows": rows}, wants_json, f"Wrote {count(rows, 'row')} to {to}.")
        # Whole, so that a slow reader holds up no purge. And as bytes, whatever the terminal's encoding.
        sys.stdout.buffer.write(safekeeping.exported_bytes(home.workspace))


@app.command()
def links(json: Json = False) -> None:
    """List the exports that are kept up to date."""
    with opened() as home:
        found = home.links()
        if json:
            return as_json(found)
        rows = [
            (short(link.id), link.target, scopes.label(home.workspace.ledger, link.scope), link.path) for link in found
        ]
    table(("id", "target", "scope", "path"), rows, "Nothing is linked; see `nightcap export`.")


@app.command()
def unlink(
    name: Annotated[str, typer.Argument(metavar="TARGET|ID|PATH|all", show_default=False)],
    scope: Scopes = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Stop refreshing an export. Its files stay."""
    with opened(project) as home:
        found = home.unlink(name, scope=scope)
    said = [f"Unlinked {path}; what is there stays." for path in dict.fromkeys(link.path for link in found)]
    report(found, json, "\n".join(said) or "Nothing is linked.")


@app.command()
def diff(
    name: Annotated[str, typer.Argument(metavar="[ID|all]", help="An operation or a draft.")] = "all",
    json: Json = False,
) -> None:
    """Show the exact change that pending operations would make to their files."""
    with opened() as home:
        found = home.diff(name)
    if json:
        return as_json(found)
    for change in found:
        operation = change.operation
        say((short(operation.id), "cyan"), f"  {operation.kind}  ", (change.file, "bold"), f"  {operation.rationale}")
        for line in change.diff.splitlines():
            say((line, _DIFF_STYLES.get(line[0], "")))
        for note in (*operation.warnings, *filter(None, [change.note])):
            say((note, "yellow"))
        say()
    if not found:
        tell("Nothing waits for review.")


@app.command()
def pin(core_id: Id, json: Json = False) -> None:
    """Give a core first claim on its budgeted file."""
    with opened() as home:
        core = home.pin(core_id)
        file = scopes.file_label(home.workspace.ledger, core.scope)
    report(core, json, f"Core {short(core.id)} is pinned in {file}.")


@app.command()
def unpin(core_id: Id, json: Json = False) -> None:
    """Take a core's pin off, and let those that wait for room in its file go first."""
    with opened() as home:
        core = home.unpin(core_id)
        file = home.context(scope=core.scope).files[0]
    stays = any(held.id == core.id for held in file.holds)
    where = f"stays in {file.name}, which has room" if stays else f"waits for room in {file.name}; it is still stored"
    report(core, json, f"Core {short(core.id)} is not pinned, and {where}.")
