"""The search route: by meaning and term, and by id."""

import copy
import re

from fastapi import APIRouter

from ...api import Hit, Nightcap, recalling
from ...base.plain import plain
from ...memory.records import Tier, drafts
from ...memory.records.forgotten import shown
from ...memory.search.filters import Filters
from ...memory.store import ids
from .bodies import Body
from .paging import Json

_MOST_HITS = 50
_TIERS = {"entry": "short", "intent": "near", "core": "long"}
_MAY_BE_ID = re.compile(r"[!-~]{4,200}")


class Query(Body):
    query: str
    tier: Tier | None = None
    scope: str = "all"
    history: bool = False
    since: str | None = None
    until: str | None = None
    topic: str | None = None
    as_of: str | None = None
    alone: bool = False
    """A project without the global and the user's scope."""


def _with_id(home: Nightcap, prefix: str) -> list[Json]:
    ledger = home.workspace.ledger
    matches = ids.starting(ledger, prefix, *_TIERS, "operation", "draft") if _MAY_BE_ID.fullmatch(prefix) else []
    found: list[Json] = []
    for kind, record_id in matches:
        if kind in _TIERS:
            found += [{"tier": _TIERS[kind], "record": plain(r)} for r in shown(ledger, [home.why(record_id).record])]
        elif kind == "draft" or shown(ledger, [drafts.operation(ledger, record_id)]):
            found.append({"kind": kind, "id": record_id})
    return found


def _hits(home: Nightcap, asked: Query) -> list[Hit]:
    filters = Filters.from_words(since=asked.since, until=asked.until, topic=asked.topic, as_of=asked.as_of)
    view = copy.copy(home.workspace)
    view.index = home.workspace.index
    scope: str | None = asked.scope
    if asked.scope.startswith("project:") and not asked.alone:
        # Seen from inside a project, the global and the user's facts apply too.
        view.project, scope = asked.scope, None
    return recalling.search(view, asked.query, asked.tier, _MOST_HITS, asked.history, scope, filters)


def routes(home: Nightcap) -> APIRouter:
    router, ledger = APIRouter(), home.workspace.ledger

    # A POST, so that the words searched for reach no access log.
    @router.post("/search")
    def search(asked: Query) -> Json:
        best = _hits(home, asked)
        kept = {record.id for record in shown(ledger, (hit.record for hit in best))}
        return {
            "items": plain([hit for hit in best if hit.record.id in kept]),
            "more": len(best) == _MOST_HITS,
            "named": _with_id(home, asked.query.strip()),
        }

    return router
