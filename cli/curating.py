"""Commands that change long-term memory directly."""

from typing import Annotated, Literal

import typer

from ..api import curating
from ..base.plain import plain
from ..memory.records import scopes
from ..memory.store.ids import short
from . import views
from .noting import Text, text_or_stdin
from .options import Id, Json, Paths, Project, Scope, Scopes, Topic, app, opened
from .output import as_json, report, say, table, tell

Keep = Literal["newer", "older", "both"]


@app.command()
def remember(
    text: Text,
    topic: Topic = None,
    scope: Scope = None,
    paths: Paths = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Store a core at once, and print its id. A repeat prints the id of the core that says it."""
    with opened(project) as home:
        core, is_new = curating.remember(home.workspace, text_or_stdin(text), topic=topic, scope=scope, paths=paths)
    report(plain(core) | {"known": not is_new}, json, core.id)
    if not is_new:
        tell(f"Already known, so nothing was added: {core.content}")


@app.command()
def memories(
    terms: Annotated[list[str] | None, typer.Argument(metavar="[TERMS]...", show_default=False)] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    scope: Scopes = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """List current cores, or rank them by the terms that they hold. No model is used."""
    with opened(project) as home:
        found = home.memories(" ".join(terms or ()), scope=scope)[:limit]
        if json:
            return as_json(found)
        labels = {each: scopes.label(home.workspace.ledger, each) for each in {core.scope for core in found}}
    rows = [(short(c.id), labels[c.scope] + ", pinned" * c.pinned, c.paths, c.content) for c in found]
    table(("id", "scope", "paths", "content"), rows, "Nothing matches." if terms else "Nothing is remembered yet.")


@app.command()
def promote(
    entry_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Entries: all are promoted, or none.")],
    json: Json = False,
) -> None:
    """Make entries cores at once, and print each core's id."""
    with opened() as home:
        promoted = home.promote_all(*entry_ids)
    report(promoted if len(entry_ids) > 1 else promoted[0], json, "\n".join(core.id for core in promoted))


@app.command()
def correct(core_id: Id, text: Text, json: Json = False) -> None:
    """Supersede a core at once, and print the new core's id."""
    with opened() as home:
        core = home.correct(core_id, text_or_stdin(text))
    report(core, json, core.id)


@app.command()
def retire(
    core_id: Id,
    reason: Annotated[str | None, typer.Option(help="Why it is no longer true.")] = None,
    json: Json = False,
) -> None:
    """Take a core that is no longer true out of recall, and keep it as history."""
    with opened() as home:
        core = home.retire(core_id, reason)
    name = short(core.id)
    report(core, json, f"Retired core {name}. `nightcap undo {name}` brings it back.")


@app.command()
def move(core_id: Id, scope: Scope = None, paths: Paths = None, project: Project = None, json: Json = False) -> None:
    """Move a core to another scope."""
    if not (scope or project):
        raise typer.BadParameter("say where to, with --scope or --project.")
    with opened(project) as home:
        core = home.move(core_id, scope or "project", paths=paths)
        report(core, json, f"Core {short(core.id)} is now in {scopes.label(home.workspace.ledger, core.scope)}.")


@app.command()
def conflicts(
    conflict_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The conflict to resolve.")] = None,
    keep: Annotated[Keep | None, typer.Option(help="The core that is not kept becomes history.")] = None,
    json: Json = False,
) -> None:
    """List cores that may contradict each other, or resolve a pair."""
    if bool(conflict_id) != bool(keep):
        raise typer.BadParameter("to resolve a conflict, give both its id and --keep.")
    with opened() as home:
        if conflict_id and keep:
            settled = home.resolve(conflict_id, keep)
            return report(
                settled, json, f"Resolved {short(settled.id)}, keeping {'' if keep == 'both' else 'the '}{keep}."
            )
        found = home.conflicts()
    if json:
        return as_json(found)
    for conflict in found:
        say((short(conflict.id), "cyan"), f"  {conflict.chance:.0%} likely")
        for label, core in (("older", conflict.older), ("newer", conflict.newer)):
            views.record(label, core.id, core.content)
    tell("Resolve one with `nightcap conflicts ID --keep newer|older|both`." if found else "No conflicts.")
