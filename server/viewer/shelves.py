"""Routes that read memory: the tiers, briefs, search, and the story of one record."""

from dataclasses import replace
from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel

from ...api import Nightcap
from ...base.errors import NotFound
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...base.times import now
from ...memory.records import Tier, briefs, cores, entries, intents
from ...memory.store import ids
from ...memory.store.ledger import AMONG, Ledger
from .forgotten import SHOWN, shown
from .paging import Json, paged

_MOST_HITS = 50
_NEWEST_FIRST = "observed_at DESC, arrival DESC, rowid DESC"
_IN_SCOPE = "? IN (scope, 'all')"
OPEN_INTENT = "status = 'open' AND (expires_at IS NULL OR expires_at > ?)"


class Query(BaseModel):
    query: str
    tier: Tier | None = None
    scope: str = "all"
    history: bool = False


def _briefs(ledger: Ledger, brief_ids: list[str]) -> list[Json]:
    return [
        plain(brief) | {"completed": shown(ledger, intents.select(ledger, f"id {AMONG}", brief.completed_intents))}
        for brief in briefs.select(ledger, f"id {AMONG}", brief_ids)
    ]


def _story(home: Nightcap, record_id: str, page: int) -> Json:
    ledger, story = home.workspace.ledger, home.why(record_id)
    record = story.record
    if not shown(ledger, [record]):
        raise NotFound(f"{ids.short(record.id)} has been forgotten, and the next sleep erases it.")
    kind = ids.kind_of(ledger, record.id)
    evidence = f"entries WHERE id IN (SELECT entry_id FROM evidence WHERE core_id = ?) AND {SHOWN}"
    words = [*(wording.content for wording in story.wordings), record.content]
    told = replace(
        story,
        # A core's summary repeats a rationale, which may quote what has been forgotten since.
        summary="" if kind == "core" else story.summary,
        operations=shown(ledger, story.operations),
        cores=shown(ledger, story.cores),
        evidence=(),
    )
    return dict(plain(told)) | {
        "kind": kind,
        "evidence": paged(ledger, page, evidence, record.id, order=_NEWEST_FIRST, load=partial(entries.by_ids, ledger)),
        "wordings": [
            plain(wording) | {"diff": word_diff(wording.content, following)}
            for wording, following in zip(story.wordings, words[1:], strict=True)
        ],
    }


def routes(home: Nightcap) -> APIRouter:
    router, ledger = APIRouter(), home.workspace.ledger

    @router.get("/short")
    def short_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        rows = f"entries WHERE {_IN_SCOPE} AND (status = 'short' OR (? AND status = 'filed')) AND {SHOWN}"
        return paged(ledger, page, rows, scope, history, order=_NEWEST_FIRST, load=partial(entries.by_ids, ledger))

    @router.get("/near")
    def near_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        rows = f"intents WHERE {_IN_SCOPE} AND (? OR ({OPEN_INTENT})) AND {SHOWN}"
        load = partial(intents.select, ledger, f"id {AMONG}")
        return paged(ledger, page, rows, scope, history, now(), order="rowid DESC", load=load)

    @router.get("/long")
    def long_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        rows = f"cores WHERE {_IN_SCOPE} AND (? OR status = 'current') AND flagged IS NULL"
        return paged(ledger, page, rows, scope, history, order=_NEWEST_FIRST, load=partial(cores.by_ids, ledger))

    @router.get("/briefs")
    def all_briefs(page: int = 1, scope: str = "all") -> Json:
        rows = f"briefs WHERE {_IN_SCOPE}"
        return paged(ledger, page, rows, scope, order="rowid DESC", load=partial(_briefs, ledger))

    @router.get("/record")
    def record(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            return _story(home, id, page)

    # A POST, so that the words searched for reach no access log.
    @router.post("/search")
    def search(asked: Query) -> Json:
        hits = home.search(asked.query, tier=asked.tier, limit=_MOST_HITS, history=asked.history, scope=asked.scope)
        kept = {record.id for record in shown(ledger, (hit.record for hit in hits))}
        return {"items": plain([hit for hit in hits if hit.record.id in kept]), "more": len(hits) == _MOST_HITS}

    return router
