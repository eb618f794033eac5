"""Commands that read memory."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from ..api import Core, Entry, Hit, Intent, Nightcap
from ..base.plain import plain
from ..memory.records import scopes
from ..memory.search.filters import Filters
from ..memory.store.ids import short
from . import views
from .options import Id, Json, Project, Scopes, Tier, app, opened
from .output import as_json, count, moment, say, table

History = Annotated[bool, typer.Option("--history", help="Also what is superseded, filed, completed or expired.")]
Record = Entry | Intent | Core
_TIERS = {Entry: "short", Intent: "near", Core: "long"}


def as_row(record: Record) -> dict[str, Any]:
    """Every tier's records have these keys."""
    return {"id": record.id, "tier": _TIERS[type(record)], "source_ids": []} | dict(plain(record))


def _state(record: Record) -> str:
    if isinstance(record, Intent):
        trigger = f"{'at' if record.trigger_type == 'time' else 'when'} {record.trigger_value}"
        return "due" if record.due else trigger if record.status == "open" else record.status
    if isinstance(record, Entry) and record.status == "short":
        return (record.outcome or "new") + ", verbatim" * record.verbatim
    if isinstance(record, Core) and record.status == "superseded" and not record.superseded_by:
        return "ended" if record.ends_at else "retired"
    # A verbatim core keeps any "yesterday" in it, so its date matters.
    return record.status + f", verbatim of {record.observed_at.astimezone().date()}" * record.verbatim


def print_records(home: Nightcap, records: Sequence[Record], empty: str) -> None:
    labels = {scope: scopes.label(home.workspace.ledger, scope) for scope in {record.scope for record in records}}
    rows = [(short(r.id), _TIERS[type(r)], _state(r), labels[r.scope], r.content) for r in records]
    table(("id", "tier", "state", "scope", "content"), rows, empty)


def _hit_row(hit: Hit) -> dict[str, Any]:
    about = {name: value for name, value in plain(hit).items() if name != "record"}
    return as_row(hit.record) | about | {"score": round(hit.score, 4)}


def _hit_state(hit: Hit) -> str:
    said = [_state(hit.record)]
    if hit.conflicts_with:
        said.append(f"in conflict with {' '.join(map(short, hit.conflicts_with))}")
    if hit.doubt:
        said.append("doubtful")
    if hit.unreviewed and hit.tier != "near":
        said.append("unreviewed")
    return ", ".join(said)


def _print_hits(home: Nightcap, hits: Sequence[Hit]) -> None:
    rows = []
    for hit in hits:
        age = count(hit.age_days, "day") if hit.age_days else "today"
        scope = scopes.label(home.workspace.ledger, hit.record.scope)
        rows.append((short(hit.record.id), hit.tier, _hit_state(hit), age, scope, hit.record.content))
    table(("id", "tier", "state", "age", "scope", "content"), rows, "Nothing matches.")


@app.command("list")
def list_records(
    tier: Tier = Tier.long, history: History = False, scope: Scopes = None, project: Project = None, json: Json = False
) -> None:
    """List one tier: entries, intents or cores."""
    with opened(project) as home:
        reader = home.entries if tier == Tier.short else home.intents if tier == Tier.near else home.cores
        records: Sequence[Record] = reader(scope=scope, history=history)
        if json:
            return as_json([as_row(record) for record in records])
        print_records(home, records, f"Nothing is in {tier}-term memory.")


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(show_default=False)],
    tier: Annotated[Tier | None, typer.Option(help="By default all three.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 5,
    history: Annotated[bool, typer.Option("--history", help="Also superseded cores.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Observed from then on, or within a span like 2w.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Observed up to then.")] = None,
    topic: Annotated[str | None, typer.Option(help="With this topic.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="What held then, instead of now.")] = None,
    scope: Scopes = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Find records by meaning and by exact term."""
    filters = Filters.from_words(since=since, until=until, topic=topic, as_of=as_of)
    with opened(project) as home:
        hits = home.search(
            " ".join(query),
            tier=tier.value if tier else None,
            limit=limit,
            history=history,
            scope=scope,
            **vars(filters),
        )
        if json:
            return as_json([_hit_row(hit) for hit in hits])
        _print_hits(home, hits)


def _quotation(record: Record) -> None:
    quote = record.extra.get("quote") if isinstance(record, Entry) else None
    if quote:
        views.line("quotation", str(quote))


@app.command()
def why(record_id: Id, json: Json = False) -> None:
    """Say what happened to an entry, or where a core came from."""
    with opened() as home:
        story = home.why(record_id)
    if json:
        return as_json(story)
    say((short(story.record.id), "cyan"), f"  {story.record.content}")
    views.line("why", story.summary)
    _quotation(story.record)
    if story.record.flagged:
        views.line("flagged", f"It will be purged at the next sleep: {story.record.flagged}")
    for entry in story.evidence:
        views.record("evidence", entry.id, f"{moment(entry.observed_at)}  {entry.content}")
        _quotation(entry)
    for citation in story.citations:
        views.line("cites", f"{citation.literal}  ({citation.kind}, {citation.place} at {citation.commit_id[:10]})")
        if citation.doubt:
            views.line("doubtful", citation.doubt)
    for wording in story.wordings:
        views.line("once said", wording.content)
    for core in story.cores:
        views.record("outdates" if isinstance(story.record, Core) else "supports", core.id, core.content)
    for operation in story.operations:
        critique = f": {operation.critique}" if operation.critique else ""
        views.record("operation", operation.id, f"{operation.kind}, {operation.status}{critique}")


@app.command()
def status(json: Json = False) -> None:
    """Show how the last sleep went, and what waits for you."""
    with opened() as home:
        now = home.status()
    if json:
        return as_json(now)
    last = now.last_sleep
    views.line("home", now.home)
    views.line("model", now.model or "none on disk; run `nightcap init`")
    short_term = f"{count(now.entries, 'entry', 'entries')} ({now.unslept} new)"
    views.line("memory", f"{short_term}, {count(now.intents, 'intent')}, {count(now.cores, 'core')}")
    views.line("sleep", f"{moment(last.started_at)}  {views.sleep_summary(last)}" if last else "none yet")
    views.line(
        "review", f"{now.pending} pending, {now.awaiting_redraft} to redraft, {count(now.conflicts, 'conflict')}"
    )
    for entry in now.failed:
        views.record("failed", entry.id, f"{entry.reason}")
    for intent in now.due:
        views.record("due", intent.id, intent.content)
    for notice in now.notices:
        views.line("notice", (notice, "yellow"))
