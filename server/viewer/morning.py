"""Routes for the state of things: the counts in the margin, a sleep's report, and its topics."""

from datetime import timedelta
from functools import partial

from fastapi import APIRouter, Request

from ...api import Nightcap
from ...base.plain import plain
from ...base.times import now
from ...memory.records import Outcome, chains, entries, listings, sleeps
from ...memory.records.forgotten import shown
from ...memory.review import batches, fates, queue
from ...memory.store.ledger import Ledger
from . import places, topics
from .paging import PAGE_SIZE, Json, paged, place
from .review import draft_heads

_MOST_ANNOUNCED = 10
_NEWS_FOR = timedelta(days=7)


def _fate(ledger: Ledger, fate: fates.Fate) -> Json:
    holders = shown(ledger, [fate.holder(ledger)])
    return {"fate": fate.name, "holder": holders[0].content if holders else None}


def _decided(ledger: Ledger, sleep_id: str, entry_ids: list[str]) -> list[Json]:
    """Each entry with what that sleep made of it, whatever has happened to it since."""
    decisions = {d.entry_id: d for d in sleeps.decisions_on(ledger, sleep_id, entry_ids)}
    drafted_in = chains.of_sleep(ledger, sleep_id)
    found = []
    for entry in entries.by_ids(ledger, entry_ids):
        decision = decisions[entry.id]
        citing = [operation for operation in chains.citing(ledger, entry.id) if operation.draft_id in drafted_in]
        its_fates = [fate for fate in fates.of(citing) if fate.source.entry_id == entry.id]
        said = _fate(ledger, its_fates[0]) if its_fates else {}
        found.append(plain(entry) | {"fate": decision.outcome, "reason": decision.reason} | said)
    return found


def _report(ledger: Ledger, night: int, page: int, outcome: Outcome | None) -> Json:
    nights = place(night, listings.sleeps().count(ledger), size=1)
    for sleep_id in listings.sleeps().ids(ledger, 1, nights["offset"]):
        return {
            "nights": nights,
            "sleep": plain(sleeps.get(ledger, sleep_id)),
            "drafts": draft_heads(ledger, chains.of_sleep(ledger, sleep_id)),
            "decisions": paged(ledger, page, listings.decided(sleep_id, outcome), partial(_decided, ledger, sleep_id)),
        }
    return {"nights": nights, "sleep": None}


def routes(home: Nightcap) -> APIRouter:
    router, ledger = APIRouter(), home.workspace.ledger

    # An open page asks for this again and again, so it leaves out the checks that `status` makes.
    @router.get("/overview")
    def overview(request: Request) -> Json:
        access = getattr(request.app.state, "access", None)
        with ledger.snapshot():
            return {
                "review": listings.pending().count(ledger),
                "awaiting_redraft": listings.awaiting_redraft().count(ledger),
                "redraft_failure": access and access.background.failure,
                "conflicts": len(home.conflicts()),
                "short": listings.short_term().count(ledger),
                "near": listings.near_term().count(ledger),
                "long": listings.long_term().count(ledger),
                "last_sleep": plain(sleeps.latest(ledger)),
                "can_undo": bool(batches.latest_id(ledger, drafted_only=True)),
                "withdrawn": plain(queue.withdrawn_since(ledger, now() - _NEWS_FOR, _MOST_ANNOUNCED)),
                "scopes": places.names(ledger),
            }

    @router.get("/night")
    def report(night: int = 1, page: int = 1, outcome: Outcome | None = None) -> Json:
        status = home.status()
        today = {"notices": status.notices, "unslept": status.unslept, "due": plain(status.due[:PAGE_SIZE])}
        with ledger.snapshot():
            return today | _report(ledger, night, page, outcome)

    @router.get("/topics")
    def topic_graph(page: int = 1) -> Json:
        with ledger.snapshot():
            return topics.page_of(ledger, page)

    return router
