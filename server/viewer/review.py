"""Routes that read what waits for review, or did: the queue, drafts and conflicts."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends

from ...api import Nightcap
from ...base.plain import plain
from ...base.text.diffs import word_diff
from ...memory.records import Draft, chains, drafts, listings
from ...memory.records.forgotten import shown
from ...memory.review import queue
from ...memory.store.ledger import Ledger
from .paging import MOST_AT_ONCE, PAGE_SIZE, Json, paged, place

Selection = Annotated[queue.Selection, Depends()]


def cases_of(home: Nightcap, operation_ids: list[str]) -> list[Json]:
    ledger = home.workspace.ledger
    found = []
    for operation_id in operation_ids:
        (case,) = home.show(operation_id)
        visible = replace(case, earlier=shown(ledger, case.earlier), rivals=shown(ledger, case.rivals))
        found.append(plain(visible) | {"id": operation_id})
    return found


def _head(ledger: Ledger, draft: Draft) -> Json:
    first = [drafts.operation(ledger, each).content for each in listings.operations(draft.id).ids(ledger, 1)]
    named = ("id", "attempt", "source", "summary", "terminal", "created_at", "status")
    return {name: getattr(draft, name) for name in named} | {
        "tally": chains.tally(ledger, draft.id),
        "first": first[0] if first else None,
        "chain": [{"id": each.id, "attempt": each.attempt} for each in chains.attempts(ledger, draft.chain_id)],
    }


def draft_heads(ledger: Ledger, draft_ids: list[str]) -> list[Json]:
    """Drafts with a tally in place of their operations."""
    return [_head(ledger, draft) for draft in drafts.heads(ledger, draft_ids)]


def routes(home: Nightcap) -> APIRouter:
    router, ledger, cases = APIRouter(), home.workspace.ledger, partial(cases_of, home)

    @router.get("/queue")
    def pending(wanted: Selection, page: int = 1, id: str | None = None) -> Json:
        """With an id, the page that holds that operation."""
        listing = queue.listing(wanted)
        with ledger.snapshot():
            waiting = listing.ids(ledger) if id else []
            if id in waiting:
                page = waiting.index(id) // PAGE_SIZE + 1
            safe = queue.listing(wanted, safe_only=True).count(ledger)
            return paged(ledger, page, listing, cases) | {"safe": safe}

    @router.get("/safe")
    def safe_ones(wanted: Selection) -> Json:
        with ledger.snapshot():
            safe = queue.listing(wanted, safe_only=True).ids(ledger, MOST_AT_ONCE)
            return {"items": plain([drafts.operation(ledger, each) for each in safe])}

    @router.get("/drafts")
    def all_drafts(page: int = 1) -> Json:
        return paged(ledger, page, listings.drafts(), partial(draft_heads, ledger))

    @router.get("/draft")
    def draft(id: str, page: int = 1) -> Json:
        with ledger.snapshot():
            found = home.workspace.full_id(id, "draft")
            operations = paged(ledger, page, listings.operations(found), cases)
            return operations | {"draft": draft_heads(ledger, [found])[0]}

    @router.get("/conflicts")
    def conflicts(page: int = 1) -> Json:
        found = home.conflicts()
        where = place(page, len(found))
        return where | {
            "items": [
                plain(conflict) | {"diff": word_diff(conflict.older.content, conflict.newer.content)}
                for conflict in found[where["offset"] :][:PAGE_SIZE]
            ]
        }

    return router
