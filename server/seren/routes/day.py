"""Short-term, near-term and briefs."""

from typing import Annotated

from fastapi import APIRouter, Query

from ....base.times import now
from ....memory.records import briefs, entries, intents
from ....memory.store.ledger import AMONG
from ... import writing
from .. import bodies, rows
from ..rows import Json, Rows
from .needs import AtDesk, Limit, Scopes

_SHORT = f"status = 'short' AND flagged IS NULL AND scope {AMONG}"

router = APIRouter()


@router.post("/short", tags=["short"])
def write_entry(desk: AtDesk, body: bodies.Short) -> Json:
    """Write a short-term entry."""
    entry = writing.add_entry(desk, body)
    stored = {name: getattr(entry, name) for name in ("id", "content", "topic", "source", "pinned")}
    more = {"ts": rows.seconds(entry.observed_at), "extra": entry.extra.get(writing.GIVEN, {})}
    return {"ok": True, "id": entry.id, "entry": stored | more}


@router.get("/short", tags=["short"])
def list_entries(desk: AtDesk, scopes: Scopes, limit: Limit = 100) -> Rows:
    """Newest first. `count` is the whole tier."""
    newest = f"arrival IN (SELECT arrival FROM entries WHERE {_SHORT} ORDER BY observed_at DESC, arrival DESC LIMIT ?)"
    with desk.ledger.snapshot():
        found = entries.select(desk.ledger, newest, scopes, limit)
        count = desk.ledger.value(f"SELECT count(*) FROM entries WHERE {_SHORT}", scopes)
    return {"count": count, "entries": [rows.entry_row(entry) for entry in found[::-1]]}


@router.get("/short/aging", tags=["short"])
def list_aging(desk: AtDesk, scopes: Scopes, within_seconds: Annotated[float, Query(ge=0, le=3e10)] = 0) -> Json:
    """Entries at or near the end of their time that no open chain holds, oldest first."""
    lifetime = desk.home.workspace.settings.entry_days * 86_400
    old = f"{_SHORT} AND NOT pinned AND observed_at <= ? AND NOT {entries.HELD}"
    found = entries.select(desk.ledger, old, scopes, now().timestamp() - lifetime + within_seconds)
    listed = rows.listing([rows.entry_row(entry) for entry in found])
    return {"lifetime_seconds": lifetime, "within_seconds": within_seconds, **listed}


@router.delete("/short/{id}", tags=["short"])
def delete_entry(desk: AtDesk, id: str) -> Json:
    """Remove an entry. An unknown id is no error."""
    desk.delete(id, "entry")
    return {"ok": True, "deleted": id}


@router.post("/short/{id}/preserve", tags=["short"])
def preserve(desk: AtDesk, id: str) -> Json:
    """Have the entry drafted word for word, and keep it from aging out."""
    return {"ok": True, "id": desk.mark_verbatim(id, True, pinned=True).id, "verbatim": True, "pinned": True}


@router.post("/short/{id}/release", tags=["short"])
def release(desk: AtDesk, id: str, keep_pinned: bool = False) -> Json:
    """Take the verbatim mark off."""
    entry = desk.release(id, keep_pinned)
    return {"ok": True, "id": entry.id, "verbatim": False, "pinned": entry.pinned}


@router.post("/short/{id}/promote", tags=["short"])
def promote(desk: AtDesk, id: str) -> Json:
    """Make the entry a core at once, with no review."""
    entry, core = desk.promote(id)
    return {"ok": True, "long_term_id": core.id, "removed_short_id": entry.id}


@router.post("/near", tags=["near"])
def write_intent(desk: AtDesk, body: bodies.Near) -> Json:
    """Write something to do later."""
    intent = writing.add_intent(desk, body)
    stored = {"id": intent.id, "intent": intent.content, "topic": intent.topic, "source": intent.source}
    extra = {"extra": intent.extra.get(writing.GIVEN, {})}
    return {"ok": True, "id": intent.id, "entry": stored | rows.intent_fields(intent) | extra}


@router.get("/near", tags=["near"])
def list_intents(desk: AtDesk, scopes: Scopes, include_completed: bool = False) -> Rows:
    """Open intents, newest first. A completed one leaves the list once it is a long-term record."""
    wanted = ("open", "completed") if include_completed else ("open",)
    found = intents.select(desk.ledger, f"status {AMONG} AND flagged IS NULL AND scope {AMONG}", wanted, scopes)
    return rows.listing([rows.intent_row(intent) for intent in found[::-1] if intent.status in wanted])


@router.delete("/near/{id}", tags=["near"])
def delete_intent(desk: AtDesk, id: str) -> Json:
    """Remove an intent. An unknown id is no error."""
    desk.delete(id, "intent")
    return {"ok": True, "deleted": id}


@router.post("/near/{id}/complete", tags=["near"])
def complete(desk: AtDesk, id: str) -> Json:
    """Mark an intent as done. The next sleep makes it a long-term record."""
    return {"ok": True, "completed": writing.complete_intent(desk, id).id}


@router.post("/brief", tags=["briefs"])
def write_brief(desk: AtDesk, body: bodies.Brief) -> Json:
    """Tell the next sleep what mattered."""
    return {"ok": True, "id": writing.add_brief(desk, body)[0]}


@router.get("/brief", tags=["briefs"])
def list_briefs(desk: AtDesk, scopes: Scopes, limit: Limit = 20, include_consumed: bool = False) -> Rows:
    """Newest first."""
    newest = f"SELECT rowid FROM briefs WHERE (? OR consumed_at IS NULL) AND scope {AMONG} ORDER BY rowid DESC LIMIT ?"
    found = briefs.select(desk.ledger, f"rowid IN ({newest})", include_consumed, scopes, limit)
    return rows.listing([rows.brief_row(brief) for brief in found[::-1]])


@router.post("/brief/{id}/consume", tags=["briefs"])
def consume(desk: AtDesk, id: str, body: bodies.Consumption | None = None) -> Json:
    """The brief steers no further sleep."""
    brief_id, draft = desk.find(id, "brief"), desk.lookup(body.draft_id or "", "draft") if body else None
    desk.ledger.run(
        "UPDATE briefs SET consumed_at = ?, chain_id = coalesce(?, chain_id) WHERE id = ? AND consumed_at IS NULL",
        now(),
        draft[1] if draft else None,
        brief_id,
    )
    return {"ok": True, "consumed": brief_id}
