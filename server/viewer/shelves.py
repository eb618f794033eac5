"""Routes that read memory: the tiers, briefs, search, and the story of one record."""

from dataclasses import replace
from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel

from ...api import Nightcap
from ...base.errors import NotFound
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...memory.records import Tier, briefs, cores, entries, intents, listings
from ...memory.records.forgotten import shown
from ...memory.search.filters import Filters
from ...memory.store import ids
from ...memory.store.ledger import Ledger
from .paging import Json, paged

_MOST_HITS = 50


class Query(BaseModel):
    query: str
    tier: Tier | None = None
    scope: str = "all"
    history: bool = False
    since: str | None = None
    until: str | None = None
    topic: str | None = None
    as_of: str | None = None


def _only(scope: str) -> listings.Scopes:
    return None if scope == "all" else [scope]


def _briefs(ledger: Ledger, brief_ids: list[str]) -> list[Json]:
    return [
        plain(brief) | {"completed": shown(ledger, intents.by_ids(ledger, brief.completed_intents))}
        for brief in briefs.by_ids(ledger, brief_ids)
    ]


def _story(home: Nightcap, record_id: str, page: int) -> Json:
    ledger, story = home.workspace.ledger, home.why(record_id)
    record = story.record
    if not shown(ledger, [record]):
        raise NotFound(f"{ids.short(record.id)} has been forgotten, and the next sleep erases it.")
    kind = ids.kind_of(ledger, record.id)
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
        "evidence": paged(ledger, page, listings.evidence(record.id), partial(entries.by_ids, ledger)),
        "wordings": [
            plain(wording) | {"diff": word_diff(wording.content, following)}
            for wording, following in zip(story.wordings, words[1:], strict=True)
        ],
    }


def routes(home: Nightcap) -> APIRouter:
    router, ledger = APIRouter(), home.workspace.ledger

    @router.get("/short")
    def short_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        return paged(ledger, page, listings.short_term(_only(scope), history=history), partial(entries.by_ids, ledger))

    @router.get("/near")
    def near_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        return paged(ledger, page, listings.near_term(_only(scope), history=history), partial(intents.by_ids, ledger))

    @router.get("/long")
    def long_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        return paged(ledger, page, listings.long_term(_only(scope), history=history), partial(cores.by_ids, ledger))

    @router.get("/briefs")
    def all_briefs(page: int = 1, scope: str = "all") -> Json:
        return paged(ledger, page, listings.briefs(_only(scope), history=True), partial(_briefs, ledger))

    @router.get("/record")
    def record(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            return _story(home, id, page)

    # A POST, so that the words searched for reach no access log.
    @router.post("/search")
    def search(asked: Query) -> Json:
        filters = Filters.from_words(since=asked.since, until=asked.until, topic=asked.topic, as_of=asked.as_of)
        hits = home.search(
            asked.query, tier=asked.tier, limit=_MOST_HITS, history=asked.history, scope=asked.scope, **vars(filters)
        )
        kept = {record.id for record in shown(ledger, (hit.record for hit in hits))}
        return {"items": plain([hit for hit in hits if hit.record.id in kept]), "more": len(hits) == _MOST_HITS}

    return router
