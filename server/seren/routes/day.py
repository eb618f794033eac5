"""Short-term, near-term and briefs."""

from typing import Annotated

from fastapi import APIRouter, Query

from ....base.times import now
from ....memory.records import briefs, entries, intents, listings
from .. import bodies, rows, writing
from ..rows import Json, Rows
from .needs import Limit, Scopes, WithAccess, in_one_hop

router = APIRouter()


@router.post("/short", tags=["short"])
@in_one_hop
def write_entry(access: WithAccess, body: bodies.Short) -> Json:
    """Write a short-term entry."""
    entry = writing.add_entry(access, body)
    stored = {name: getattr(entry, name) for name in ("id", "content", "topic", "source", "pinned")}
    more = {"ts": rows.seconds(entry.observed_at), "extra": entry.extra.get(writing.GIVEN, {})}
    return {"ok": True, "id": entry.id, "entry": stored | more}


@router.get("/short", tags=["short"])
def list_entries(access: WithAccess, scopes: Scopes, limit: Limit = 100) -> Rows:
    """Newest first. `count` is the whole tier."""
    tier = listings.short_term(scopes)
    with access.ledger.snapshot():
        found = entries.by_ids(access.ledger, tier.ids(access.ledger, limit))
        count = tier.count(access.ledger)
    return {"count": count, "entries": [rows.entry_row(entry) for entry in found[::-1]]}


@router.get("/short/aging", tags=["short"])
def list_aging(access: WithAccess, scopes: Scopes, within_seconds: Annotated[float, Query(ge=0, le=3e10)] = 0) -> Json:
    """Entries at or near the end of their time that no open chain holds, oldest first."""
    lifetime = access.workspace.settings.entry_days * 86_400
    found = entries.aging(access.ledger, scopes, now().timestamp() - lifetime + within_seconds)
    listed = rows.listing([rows.entry_row(entry) for entry in found])
    return {"lifetime_seconds": lifetime, "within_seconds": within_seconds, **listed}


@router.delete("/short/{id}", tags=["short"])
def delete_entry(access: WithAccess, id: str) -> Json:
    """Remove an entry. An unknown id is no error."""
    access.delete(id, "entry")
    return {"ok": True, "deleted": id}


@router.post("/short/{id}/preserve", tags=["short"])
def preserve(access: WithAccess, id: str) -> Json:
    """Have the entry drafted word for word, and keep it from aging out."""
    return {"ok": True, "id": access.mark_verbatim(id, True, pinned=True).id, "verbatim": True, "pinned": True}


@router.post("/short/{id}/release", tags=["short"])
def release(access: WithAccess, id: str, keep_pinned: bool = False) -> Json:
    """Take the verbatim mark off."""
    entry = access.release(id, keep_pinned)
    return {"ok": True, "id": entry.id, "verbatim": False, "pinned": entry.pinned}


@router.post("/short/{id}/promote", tags=["short"])
def promote(access: WithAccess, id: str) -> Json:
    """Make the entry a core at once, with no review."""
    entry, core = access.promote(id)
    return {"ok": True, "long_term_id": core.id, "removed_short_id": entry.id}


@router.post("/near", tags=["near"])
def write_intent(access: WithAccess, body: bodies.Near) -> Json:
    """Write something to do later."""
    intent = writing.add_intent(access, body)
    stored = {"id": intent.id, "intent": intent.content, "topic": intent.topic, "source": intent.source}
    extra = {"extra": intent.extra.get(writing.GIVEN, {})}
    return {"ok": True, "id": intent.id, "entry": stored | rows.intent_fields(intent) | extra}


@router.get("/near", tags=["near"])
def list_intents(access: WithAccess, scopes: Scopes, include_completed: bool = False) -> Rows:
    """Open intents, newest first. A completed one leaves the list once it is a long-term record."""
    wanted = ("open", "completed") if include_completed else ("open",)
    found = intents.in_scopes(access.ledger, scopes, history=include_completed)
    return rows.listing([rows.intent_row(intent) for intent in found[::-1] if intent.status in wanted])


@router.delete("/near/{id}", tags=["near"])
def delete_intent(access: WithAccess, id: str) -> Json:
    """Remove an intent. An unknown id is no error."""
    access.delete(id, "intent")
    return {"ok": True, "deleted": id}


@router.post("/near/{id}/complete", tags=["near"])
def complete(access: WithAccess, id: str) -> Json:
    """Mark an intent as done. The next sleep makes it a long-term record."""
    return {"ok": True, "completed": writing.complete_intent(access, id).id}


@router.post("/brief", tags=["briefs"])
def write_brief(access: WithAccess, body: bodies.Brief) -> Json:
    """Tell the next sleep what mattered."""
    return {"ok": True, "id": writing.add_brief(access, body)[0]}


@router.get("/brief", tags=["briefs"])
def list_briefs(access: WithAccess, scopes: Scopes, limit: Limit = 20, include_consumed: bool = False) -> Rows:
    """Newest first."""
    found = briefs.by_ids(access.ledger, listings.briefs(scopes, history=include_consumed).ids(access.ledger, limit))
    return rows.listing([rows.brief_row(brief) for brief in found[::-1]])


@router.post("/brief/{id}/consume", tags=["briefs"])
def consume(access: WithAccess, id: str, body: bodies.Consumption | None = None) -> Json:
    """The brief steers no further sleep."""
    brief_id = access.find(id, "brief")
    draft = access.lookup(body.draft_id or "", "draft") if body else None
    briefs.consume(access.ledger, brief_id, draft[1] if draft else None)
    return {"ok": True, "consumed": brief_id}
