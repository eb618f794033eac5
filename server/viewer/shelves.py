"""Routes that read memory: the tiers, briefs, and the story of one record."""

from dataclasses import replace
from functools import partial

from fastapi import APIRouter

from ...api import Core, Entry, Intent, Nightcap, Operation
from ...base.errors import NotFound
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...memory.records import briefs, cores, drafts, entries, intents, listings
from ...memory.records.forgotten import shown
from ...memory.repository import citations
from ...memory.store import ids
from ...memory.store.ledger import Ledger
from .paging import Json, paged
from .places import applying_to
from .review import cases_of


def _briefs(ledger: Ledger, brief_ids: list[str]) -> list[Json]:
    return [
        plain(brief) | {"completed": shown(ledger, intents.by_ids(ledger, brief.completed_intents))}
        for brief in briefs.by_ids(ledger, brief_ids)
    ]


def _cores(ledger: Ledger, core_ids: list[str]) -> list[Json]:
    doubts = citations.doubts(ledger, core_ids)
    return [plain(core) | {"doubt": doubts.get(core.id)} for core in cores.by_ids(ledger, core_ids)]


def _refuse_if_forgotten(ledger: Ledger, record: Entry | Intent | Core | Operation) -> None:
    if not shown(ledger, [record]):
        raise NotFound(f"{ids.short(record.id)} has been forgotten, and the next sleep erases it.")


def _story(home: Nightcap, record_id: str, page: int) -> Json:
    ledger, story = home.workspace.ledger, home.why(record_id)
    record = story.record
    _refuse_if_forgotten(ledger, record)
    kind = ids.kind_of(ledger, record.id)
    words = [*(wording.content for wording in story.wordings), record.content]
    told = replace(
        story,
        # A core's summary repeats a rationale, which may quote what has been forgotten since.
        summary="" if kind == "core" else story.summary,
        # Any other's summary has its origin in it.
        origin=story.origin if kind == "core" else None,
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
        listing = listings.short_term(applying_to(scope), history=history)
        return paged(ledger, page, listing, partial(entries.by_ids, ledger))

    @router.get("/near")
    def near_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        listing = listings.near_term(applying_to(scope), history=history)
        return paged(ledger, page, listing, partial(intents.by_ids, ledger))

    @router.get("/long")
    def long_term(page: int = 1, scope: str = "all", history: bool = False) -> Json:
        listing = listings.long_term(applying_to(scope), history=history)
        return paged(ledger, page, listing, partial(_cores, ledger))

    @router.get("/briefs")
    def all_briefs(page: int = 1, scope: str = "all") -> Json:
        listing = listings.briefs(applying_to(scope), history=True)
        return paged(ledger, page, listing, partial(_briefs, ledger))

    @router.get("/record")
    def record(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            kind, found = ids.resolve(ledger, id, "entry", "intent", "core", "operation", "draft")
            if kind == "operation":
                _refuse_if_forgotten(ledger, drafts.operation(ledger, found))
                return cases_of(home, [found])[0] | {"kind": kind}
            return {"kind": kind} if kind == "draft" else _story(home, found, page)

    return router
