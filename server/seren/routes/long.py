"""Long-term memory, search and forgetting."""

from collections.abc import Sequence

from fastapi import APIRouter
from typing_extensions import TypedDict

from ....api import Core, Hit, NotFound
from ....memory.records import cores, entries, forgotten, intents
from ....memory.review import acts
from ...access import Access, tiers_of
from .. import bodies, rows
from ..rows import Json, Row, Rows
from .needs import Scopes, WithAccess, in_one_hop

router = APIRouter(tags=["long"])


class Found(Row):
    tier: str
    topic: str | None
    score: float
    raw_distance: float
    surroundings: Json | None
    matched_via: None
    age_days: int
    conflicts_with: list[str]
    doubt: str | None
    unreviewed: bool


class Results(TypedDict):
    query: str
    hits: list[Found]
    searched_tiers: Sequence[str]


def _distances(access: Access, query: str, hits: Sequence[Hit]) -> list[float]:
    """Cosine distances, by which a consolidator picks its neighbours. The score also weighs exact terms."""
    if not hits:
        return []
    stored = access.index.vectors(hit.record.id for hit in hits)
    missing = [hit.record for hit in hits if hit.record.id not in stored]
    asked = access.index.query_vector(query)
    made = access.index.embedder.embed([record.content for record in missing])
    stored |= {record.id: vector for record, vector in zip(missing, made, strict=True)}
    return [round(max(0.0, 1 - float(stored[hit.record.id] @ asked)), 6) for hit in hits]


@router.post("/search", tags=["search"])
@in_one_hop
def search(access: WithAccess, body: bodies.Search) -> Results:
    """By meaning and by exact term, best first. What is unrelated is left out."""
    hits = access.search(body)

    def found(hit: Hit, distance: float) -> Found:
        record = hit.record
        around = (
            rows.surroundings(access.ledger, record) if body.with_surroundings and isinstance(record, Core) else None
        )
        return {
            **rows.row_of(access.ledger, record),
            "tier": hit.tier,
            "topic": record.topic,
            "score": round(hit.score, 6),
            "raw_distance": distance,
            "surroundings": around,
            "matched_via": None,
            "age_days": hit.age_days,
            "conflicts_with": list(hit.conflicts_with),
            "doubt": hit.doubt,
            "unreviewed": hit.unreviewed,
        }

    listed = list(map(found, hits, _distances(access, body.query, hits)))
    return {"query": body.query, "hits": listed, "searched_tiers": tiers_of(body)}


@router.get("/memory/{id}", tags=["search"])
def get_record(access: WithAccess, id: str) -> Json:
    """An entry, an intent or a core. The tier of an entry that has become evidence is `pruned`."""
    record = access.record(id, "entry", "intent", "core")
    return {"ok": True, **rows.row_of(access.ledger, record), "tier": rows.tier_of(record)}


@router.get("/long")
def list_cores(
    access: WithAccess, scopes: Scopes, include_satellites: bool = False, include_superseded: bool = False
) -> Rows:
    """Every core, newest first."""
    found = cores.in_scopes(access.ledger, scopes, history=include_superseded)[::-1]
    around = rows.satellite_rows(access.ledger, found) if include_satellites else []
    return rows.listing(rows.core_rows(access.ledger, found) + around)


@router.get("/long/{id}/satellites")
def get_satellites(access: WithAccess, id: str) -> Json:
    """A core's evidence, and the cores that it outdates."""
    ledger = access.ledger
    core = access.core(id)
    outdated = rows.core_rows(ledger, cores.predecessors(ledger, core.id)[::-1])
    around = rows.satellite_rows(ledger, [core]) + outdated
    return {
        "core": {**rows.row_of(ledger, core), "tier": "long"},
        "satellites": around,
        "count": len(around),
        "supersedes": {**outdated[0], "tier": "long"} if outdated else None,
    }


def _long_term_id(access: Access, name: str) -> str:
    """A core or a satellite, which may be flagged already."""
    access.require_review()
    kind, found = access.lookup(name, "core", "entry") or ("", "")
    if kind == "core" or any(
        entry.status == "filed" or entry.flagged for entry in entries.by_ids(access.ledger, [found])
    ):
        return found
    raise NotFound("No core or satellite has that id.")


@router.post("/long/{id}/forget")
def forget(access: WithAccess, id: str, body: bodies.Reason) -> Json:
    """Hide it at once and for good. The next sleep erases it and leaves a tombstone."""
    found = _long_term_id(access, id)
    access.forget(found, body.reason)
    note = "It is hidden now, and the next sleep erases it."
    return {"ok": True, "flagged": found, "reason": forgotten.reason_for(access.ledger, found), "note": note}


@router.post("/long/{id}/purge")
def purge_now(access: WithAccess, id: str, body: bodies.Reason) -> Json:
    """Erase it at once, with all else that is flagged. `out_of_reach` says where its text may still be."""
    report = access.forget(_long_term_id(access, id), body.reason, now=True)
    stone = next(map(rows.tombstone, report.tombstones), None)
    return {"ok": True, "tombstone": stone, "out_of_reach": report.out_of_reach}


@router.get("/tombstones")
def list_tombstones(access: WithAccess) -> Json:
    """What was erased, when and why, newest first."""
    found = [rows.tombstone(stone) for stone in access.home.tombstones()[::-1]]
    return {"count": len(found), "entries": found}


@router.post("/tidy", tags=["drafts"])
def tidy(access: WithAccess, body: bodies.Tidy | None = None) -> Json:
    """A consolidator's housekeeping. Nothing ages out that is undecided or that an open chain holds."""
    ledger = access.ledger
    steps = body or bodies.Tidy()
    done: Json = {"ok": True}
    if steps.purge:
        done["purged"] = [rows.tombstone(stone) for stone in access.home.purge().tombstones if stone.kind != "evidence"]
    if steps.age_out:
        done["aged_out"] = entries.age_out(ledger, access.workspace.settings.entry_days)
    if steps.near:
        recorded = acts.record_completed_intents(ledger)
        done["near"] = {"expired": intents.expire(ledger), "completed_promoted": recorded}
        if recorded:
            access.workspace.memory_changed()
    if steps.sweep:
        done["pruned_swept"] = 0  # Evidence stays for as long as its core does.
    return done
