"""Search by meaning and by exact term at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.times import now
from ..records import Core, Entry, Hit, Intent, Tier, cores, entries, intents
from ..repository import citations
from ..store.ledger import AMONG, Ledger
from . import cautions
from .by_terms import on_shelves, shares_by_chance, term_scores
from .filters import Filters, has_ended, passing

if TYPE_CHECKING:
    from .index import Index

_EXTRA_CANDIDATES = 30
_UNFILTERED = Filters()


def _records(ledger: Ledger, record_ids: list[str]) -> list[tuple[Tier, Entry | Intent | Core]]:
    """In the order that settles a tie."""
    wanted = f"id {AMONG} AND flagged IS NULL"
    found: list[tuple[Tier, Entry | Intent | Core]] = []
    found += [("long", core) for core in cores.select(ledger, wanted, record_ids)[::-1]]
    found += [("near", intent) for intent in intents.select(ledger, wanted, record_ids) if intent.status == "open"]
    found += [("short", entry) for entry in entries.select(ledger, wanted, record_ids)[::-1]]
    return found


def _hits(ledger: Ledger, found: list[tuple[Tier, Entry | Intent | Core]], scores: dict[str, float]) -> list[Hit]:
    core_ids = [record.id for tier, record in found if tier == "long"]
    rivals = cautions.rivals(ledger, core_ids)
    doubts = citations.doubts(ledger, core_ids)
    unreviewed = cautions.unreviewed(ledger, core_ids)
    hits = []
    for tier, record in found:
        observed = record.created_at if isinstance(record, Intent) else record.observed_at
        hit = Hit(
            tier=tier,
            record=record,
            score=scores[record.id],
            age_days=max(0, (now() - observed).days),
            conflicts_with=tuple(rivals.get(record.id, ())),
            doubt=doubts.get(record.id),
            unreviewed=tier != "long" or record.id in unreviewed,
        )
        hits.append(hit)
    return hits


def search(
    ledger: Ledger,
    index: "Index | None",
    query: str,
    *,
    scopes: Sequence[str],
    tiers: Sequence[Tier],
    history: bool,
    limit: int,
    filters: Filters = _UNFILTERED,
) -> list[Hit]:
    """With no index, by terms alone."""
    with_meaning = index is not None and index.embedder.knows_meaning and index.embedder.reads(query)
    long_term = ["current", "superseded"] if history or with_meaning or filters.as_of else ["current"]
    named = {"short": ["short"], "near": ["near"], "long": long_term}
    shelves = [(shelf, scope) for tier in tiers for shelf in named[tier] for scope in scopes]
    allowed = None
    if filters:
        allowed = set(on_shelves(ledger, list(passing(ledger, filters, scopes, history=history)), shelves))
    wanted = limit + _EXTRA_CANDIDATES
    if index and with_meaning:
        from . import by_meaning

        scores = by_meaning.scores(ledger, index, query, shelves, wanted=wanted, allowed=allowed, history=history)
    else:
        shares = term_scores(ledger, query, shelves, list(allowed or ()), wanted=wanted)
        scores = {i: share for i, share in shares.items() if allowed is None or i in allowed}
    found = _records(ledger, sorted(scores, key=lambda record_id: -scores[record_id])[:wanted])
    if not with_meaning:
        found = [each for each in found if not shares_by_chance(query, f"{each[1].content} {each[1].topic or ''}")]
    if not history:
        found = [each for each in found if not (isinstance(each[1], Entry) and has_ended(each[1].ends_at, filters))]
    found.sort(key=lambda each: -round(scores[each[1].id], 4))
    return _hits(ledger, found[:limit], scores)
