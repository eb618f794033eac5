"""Long-term memory, search and forgetting."""

from collections.abc import Sequence

from fastapi import APIRouter
from typing_extensions import TypedDict

from ....api import Core, Hit, NotFound
from ....memory.records import cores, entries, intents
from ....memory.review import acts
from ....memory.store.ledger import AMONG
from ...access import Desk, tiers_of
from .. import bodies, rows
from ..rows import Json, Row, Rows
from .needs import AtDesk, Scopes

router = APIRouter(tags=["long"])


class Found(Row):
    tier: str
    topic: str | None
    score: float
    raw_distance: float
    surroundings: Json | None
    matched_via: None


class Results(TypedDict):
    query: str
    hits: list[Found]
    searched_tiers: Sequence[str]


def _distances(desk: Desk, query: str, hits: Sequence[Hit]) -> list[float]:
    """Cosine distances, by which a consolidator picks its neighbours. The score also weighs exact terms."""
    if not hits:
        return []
    stored = desk.index.vectors(hit.record.id for hit in hits)
    missing = [hit.record for hit in hits if hit.record.id not in stored]
    asked, made = desk.index.query_vector(query), desk.index.embedder.embed([record.content for record in missing])
    stored |= {record.id: vector for record, vector in zip(missing, made, strict=True)}
    return [round(max(0.0, 1 - float(stored[hit.record.id] @ asked)), 6) for hit in hits]


@router.post("/search", tags=["search"])
def search(desk: AtDesk, body: bodies.Search) -> Results:
    """By meaning and by exact term, best first. What is unrelated is left out."""
    hits = desk.search(body)

    def found(hit: Hit, distance: float) -> Found:
        record = hit.record
        around = rows.surroundings(desk.ledger, record) if body.with_surroundings and isinstance(record, Core) else None
        return {
            **rows.row_of(desk.ledger, record),
            "tier": hit.tier,
            "topic": record.topic,
            "score": round(hit.score, 6),
            "raw_distance": distance,
            "surroundings": around,
            "matched_via": None,
        }

    listed = list(map(found, hits, _distances(desk, body.query, hits)))
    return {"query": body.query, "hits": listed, "searched_tiers": tiers_of(body)}


@router.get("/memory/{id}", tags=["search"])
def get_record(desk: AtDesk, id: str) -> Json:
    """An entry, an intent or a core. The tier of an entry that has become evidence is `pruned`."""
    record = desk.record(id, "entry", "intent", "core")
    return {"ok": True, **rows.row_of(desk.ledger, record), "tier": rows.tier_of(record)}


@router.get("/long")
def list_cores(
    desk: AtDesk, scopes: Scopes, include_satellites: bool = False, include_superseded: bool = False
) -> Rows:
    """Every core, newest first."""
    wanted = f"scope {AMONG} AND flagged IS NULL AND (? OR status = 'current')"
    found = cores.select(desk.ledger, wanted, scopes, include_superseded)[::-1]
    around = rows.satellite_rows(desk.ledger, found) if include_satellites else []
    return rows.listing(rows.core_rows(desk.ledger, found) + around)


@router.get("/long/{id}/satellites")
def get_satellites(desk: AtDesk, id: str) -> Json:
    """A core's evidence, and the cores that it outdates."""
    ledger, core = desk.ledger, desk.core(id)
    outdated = rows.core_rows(ledger, [old for old in cores.predecessors(ledger, core.id)[::-1] if not old.flagged])
    around = rows.satellite_rows(ledger, [core]) + outdated
    return {
        "core": {**rows.row_of(ledger, core), "tier": "long"},
        "satellites": around,
        "count": len(around),
        "supersedes": {**outdated[0], "tier": "long"} if outdated else None,
    }


def _long_term_id(desk: Desk, name: str) -> str:
    """A core or a satellite, which may be flagged already."""
    desk.require_review()
    kind, found = desk.lookup(name, "core", "entry") or ("", "")
    if kind == "core" or entries.select(desk.ledger, "id = ? AND (status = 'filed' OR flagged IS NOT NULL)", found):
        return found
    raise NotFound("No core or satellite has that id.")


@router.post("/long/{id}/forget")
def forget(desk: AtDesk, id: str, body: bodies.Reason) -> Json:
    """Hide it at once and for good. The next sleep erases it and leaves a tombstone."""
    found = _long_term_id(desk, id)
    desk.forget(found, body.reason)
    # As it was stored, with whatever it quoted of the record blanked.
    kept = "SELECT flagged FROM cores WHERE id = ?1 UNION ALL SELECT flagged FROM entries WHERE id = ?1"
    note = "It is hidden now, and the next sleep erases it."
    return {"ok": True, "flagged": found, "reason": desk.ledger.value(kept, found), "note": note}


@router.post("/long/{id}/purge")
def purge_now(desk: AtDesk, id: str, body: bodies.Reason) -> Json:
    """Erase it at once, with all else that is flagged. `out_of_reach` says where its text may still be."""
    report = desk.forget(_long_term_id(desk, id), body.reason, now=True)
    stone = next(map(rows.tombstone, report.tombstones), None)
    return {"ok": True, "tombstone": stone, "out_of_reach": report.out_of_reach}


@router.get("/tombstones")
def list_tombstones(desk: AtDesk) -> Json:
    """What was erased, when and why, newest first."""
    found = [rows.tombstone(stone) for stone in desk.home.tombstones()[::-1]]
    return {"count": len(found), "entries": found}


@router.post("/tidy", tags=["drafts"])
def tidy(desk: AtDesk, body: bodies.Tidy | None = None) -> Json:
    """A consolidator's housekeeping. Nothing ages out that is undecided or that an open chain holds."""
    ledger, steps = desk.ledger, body or bodies.Tidy()
    done: Json = {"ok": True}
    if steps.purge:
        done["purged"] = [rows.tombstone(stone) for stone in desk.home.purge().tombstones if stone.kind != "evidence"]
    if steps.age_out:
        done["aged_out"] = entries.age_out(ledger, desk.home.workspace.settings.entry_days)
    if steps.near:
        recorded = acts.record_completed_intents(ledger)
        done["near"] = {"expired": intents.expire(ledger), "completed_promoted": recorded}
        if recorded:
            desk.home.workspace.memory_changed()
    if steps.sweep:
        done["pruned_swept"] = 0  # Evidence stays for as long as its core does.
    return done
