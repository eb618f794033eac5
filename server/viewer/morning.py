"""Routes for the state of things: the counts in the margin, a sleep's report, and its topics."""

from functools import partial

from fastapi import APIRouter, Request

from ...api import Nightcap
from ...base.plain import plain
from ...base.times import now
from ...memory.records import Outcome, cores, entries, scopes, sleeps
from ...memory.store.ledger import AMONG, Ledger
from . import topics
from .forgotten import SHOWN
from .paging import PAGE_SIZE, Json, paged, place
from .review import PENDING, draft_heads
from .shelves import OPEN_INTENT


def _decided(ledger: Ledger, sleep_id: str, entry_ids: list[str]) -> list[Json]:
    """Each entry with what that sleep made of it, whatever has happened to it since."""
    found = {d.entry_id: d for d in sleeps.decisions(ledger, f"sleep_id = ? AND entry_id {AMONG}", sleep_id, entry_ids)}
    return [
        plain(entry) | {"outcome": found[entry.id].outcome, "reason": found[entry.id].reason}
        for entry in entries.by_ids(ledger, entry_ids)
    ]


def _report(ledger: Ledger, night: int, page: int, outcome: Outcome | None) -> Json:
    nights = place(night, ledger.value("SELECT count(*) FROM sleeps"), size=1)
    wanted = "id = (SELECT id FROM sleeps ORDER BY rowid DESC LIMIT 1 OFFSET ?)"
    for sleep in sleeps.select(ledger, wanted, nights["offset"]):
        decisions = "SELECT entry_id FROM decisions WHERE sleep_id = ?1 AND outcome = coalesce(?2, outcome)"
        rows, load = f"entries WHERE id IN ({decisions}) AND {SHOWN}", partial(_decided, ledger, sleep.id)
        return {
            "nights": nights,
            "sleep": plain(sleep),
            "drafts": draft_heads(ledger, ledger.column("SELECT id FROM drafts WHERE sleep_id = ?", sleep.id)),
            "decisions": paged(ledger, page, rows, sleep.id, outcome, order="observed_at, arrival", load=load),
        }
    return {"nights": nights, "sleep": None}


def routes(home: Nightcap) -> APIRouter:
    router, ledger = APIRouter(), home.workspace.ledger

    def count(rows: str, *values: object) -> int:
        return int(ledger.value(f"SELECT count(*) FROM {rows}", *values))

    # An open page asks for this again and again, so it leaves out the checks that `status` makes.
    @router.get("/overview")
    def overview(request: Request) -> Json:
        desk = getattr(request.app.state, "desk", None)
        with ledger.snapshot():
            return {
                "review": count(PENDING),
                "awaiting_redraft": count(f"operations WHERE {entries.OPEN} AND awaits_redraft"),
                "redraft_failure": desk and desk.background.failure,
                "conflicts": len(home.conflicts()),
                "short": count(f"entries WHERE status = 'short' AND {SHOWN}"),
                "near": count(f"intents WHERE {OPEN_INTENT} AND {SHOWN}", now()),
                "long": count(f"cores WHERE {cores.CURRENT}"),
                "last_sleep": plain(next(iter(sleeps.select(ledger, "1", limit=1)), None)),
                "scopes": [
                    (scopes.USER, "user"),
                    (scopes.GLOBAL, "global"),
                    *((project.scope, project.name) for project in scopes.projects(ledger)),
                ],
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
            return topics.graph(ledger, page)

    return router
