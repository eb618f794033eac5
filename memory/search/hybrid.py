"""Search by meaning and by exact term at once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..records import Hit, Tier, cores, entries, intents
from ..store.ledger import AMONG, Ledger
from .by_terms import term_scores

if TYPE_CHECKING:
    from .index import Index

# Below this similarity, a record that shares no word with the query is not a hit.
_RELATED = 0.28
# A question is no nonsense, and is seldom put in its answer's words.
_ANSWERS = 0.2
_QUESTION = re.compile(r"(?i)^(?:how|what|when|where|which|who|why)\b|\?$")
_TERM_WEIGHT = 0.2
_EVERY_TERM = 0.4
_INHERITED = 0.99
_CLOSE_CALL = 0.15
_EXTRA_CANDIDATES = 20


def _fused(likeness: float, terms: float) -> float:
    """Having every term of the query outranks any likeness, so that an exact identifier comes first."""
    return (1 - _TERM_WEIGHT) * likeness + _TERM_WEIGHT * terms + _EVERY_TERM * (terms > 0.999)


def _by_meaning(
    ledger: Ledger, index: "Index", query: str, shelves: list[tuple[str, str]], limit: int
) -> dict[str, float]:
    asked = index.query_vector(query)
    similar = dict(index.nearest(asked[None], shelves, limit + _EXTRA_CANDIDATES)[0])
    by_term = term_scores(ledger, query, shelves, list(similar), wanted=limit + _EXTRA_CANDIDATES)
    best = sorted(by_term, key=lambda i: -by_term[i])[: limit + _EXTRA_CANDIDATES]
    similar |= {i: float(vector @ asked) for i, vector in index.vectors(best).items()}
    least = _ANSWERS if _QUESTION.search(query) else _RELATED
    scores = {i: _fused(like, by_term.get(i, 0.0)) for i, like in similar.items() if like >= least or i in by_term}
    # A change is often noted in few words. What a core shares with those that it outdates is its subject.
    for current, line in _lines(ledger, list(scores)).items():
        if vectors := list(index.vectors(line).values()):
            subject = sum(vectors[1:], vectors[0])
            likeness = float(subject @ asked) / float(subject @ subject) ** 0.5
            inherited = _INHERITED * _fused(likeness, max(by_term.get(i, 0.0) for i in line))
            scores[current] = max(scores.get(current, 0.0), inherited)
    return _later_first(ledger, scores)


def _lines(ledger: Ledger, found: list[str]) -> dict[str, list[str]]:
    """For each current core that is among these or outdates one of them: itself and all that it outdates."""
    rows = ledger.all(
        f"WITH RECURSIVE later(id) AS (SELECT id FROM cores WHERE id {AMONG} "
        "UNION SELECT superseded_by FROM later JOIN cores USING (id)), "
        f"line(head, id) AS (SELECT id, id FROM later CROSS JOIN cores USING (id) WHERE {cores.CURRENT} "
        "UNION SELECT head, cores.id FROM line CROSS JOIN cores ON superseded_by = line.id) SELECT * FROM line",
        found,
    )
    lines = defaultdict(list)
    for head, core_id in rows:
        lines[head].append(core_id)
    return {head: line for head, line in lines.items() if len(line) > 1}


def _later_first(ledger: Ledger, scores: dict[str, float]) -> dict[str, float]:
    """Until a conflict is resolved, the later word is the likelier to hold."""
    merged = dict(scores)
    doubted = f"SELECT first_id, second_id FROM conflicts WHERE resolved_at IS NULL AND first_id {AMONG}"
    for pair in ledger.all(doubted, list(merged)):
        sides = [core.id for core in cores.by_ids(ledger, pair) if core.status == "current" and core.id in merged]
        if len(sides) == 2 and 0 < merged[sides[0]] - merged[sides[1]] < _CLOSE_CALL:
            merged[sides[0]], merged[sides[1]] = merged[sides[1]], merged[sides[0]]
    return merged


def search(
    ledger: Ledger,
    index: "Index | None",
    query: str,
    *,
    scopes: Sequence[str],
    tiers: Sequence[Tier],
    history: bool,
    limit: int,
) -> list[Hit]:
    """With no index, by terms alone."""
    by_meaning = index is not None and index.embedder.knows_meaning
    named = {"short": ["short"], "near": ["near"], "long": ["current", *["superseded"] * (history or by_meaning)]}
    shelves = [(shelf, scope) for tier in tiers for shelf in named[tier] for scope in scopes]
    if index and by_meaning:
        scores = _by_meaning(ledger, index, query, shelves, limit)
        outdated = ledger.column(f"SELECT id FROM cores WHERE id {AMONG} AND +status = 'superseded'", list(scores))
        scores = {i: score for i, score in scores.items() if history or i not in outdated}
    else:
        scores = term_scores(ledger, query, shelves, wanted=limit + _EXTRA_CANDIDATES)
    best = sorted(scores, key=lambda i: -scores[i])[: limit + _EXTRA_CANDIDATES]
    wanted = f"id {AMONG} AND flagged IS NULL"
    open_intents = [intent for intent in intents.select(ledger, wanted, best) if intent.status == "open"]
    hits = [
        *(Hit(tier="long", record=core, score=scores[core.id]) for core in cores.select(ledger, wanted, best)[::-1]),
        *(Hit(tier="near", record=intent, score=scores[intent.id]) for intent in open_intents),
        *(
            Hit(tier="short", record=entry, score=scores[entry.id])
            for entry in entries.select(ledger, wanted, best)[::-1]
        ),
    ]
    return sorted(hits, key=lambda hit: -round(hit.score, 4))[:limit]
