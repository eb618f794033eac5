"""Scores from likeness of meaning and shared terms together."""

import math
import re
from collections.abc import Sequence

from ..records import cores
from ..store.ledger import Ledger
from . import background, cautions, vectors
from .by_terms import on_shelves, term_scores
from .index import Index

# Unless some record is this like the query, only those that share a word with it are hits.
_RELATED = 0.22
# The more records there are, the more alike one is by chance.
_RELATED_AMONG_MANY = 0.28
_FEW, _MANY = 30, 300
# A query of fewer words than this is held to that bar too.
_WORDS_OF_A_PHRASE = 3
# A question is no nonsense, and is seldom put in its answer's words.
_ANSWERS = 0.14
_QUESTION = re.compile(r"(?i)^(?:how|what|when|where|which|who|why)\b|\?$")
# When even the best match is weak, the answer is often a little behind it.
_BEHIND_THE_BEST = 0.2
_UNLIKE = 0.05
_TERM_WEIGHT = 0.15
_EVERY_TERM, _ALL = 0.4, 0.999
# With history, the outdated core that has the very words comes ahead of its successor.
_INHERITED = 0.99
_CLOSE_CALL = 0.15


def _fused(likeness: float, terms: float) -> float:
    """Having every term of the query outranks any likeness, so that an exact identifier comes first."""
    return (1 - _TERM_WEIGHT) * likeness + _TERM_WEIGHT * terms + _EVERY_TERM * (terms > _ALL)


def _least_likeness(ledger: Ledger, query: str, best: float) -> float:
    records = ledger.value("SELECT count(*) FROM (SELECT 1 FROM documents LIMIT ?)", _MANY)
    crowding = math.log(max(records, _FEW) / _FEW) / math.log(_MANY / _FEW)
    if len(query.split()) < _WORDS_OF_A_PHRASE:
        crowding = 1.0
    related = _RELATED + crowding * (_RELATED_AMONG_MANY - _RELATED)
    if best < (_ANSWERS if _QUESTION.search(query.strip()) else related):
        return math.inf
    return min(_RELATED_AMONG_MANY, max(best - _BEHIND_THE_BEST, _UNLIKE))


def _later_first(ledger: Ledger, scores: dict[str, float]) -> None:
    """Until a conflict is resolved, the later word is the likelier to hold."""
    for core_id, others in cautions.rivals(ledger, list(scores)).items():
        for other_id in scores.keys() & others:
            is_close = 0 < scores[core_id] - scores[other_id] < _CLOSE_CALL
            if is_close and cores.by_ids(ledger, [core_id, other_id])[0].id == core_id:
                scores[core_id], scores[other_id] = scores[other_id], scores[core_id]


def scores(
    ledger: Ledger,
    index: Index,
    query: str,
    shelves: Sequence[tuple[str, str]],
    *,
    wanted: int,
    allowed: set[str] | None,
    history: bool,
) -> dict[str, float]:
    """`shelves` includes the superseded, which lead to their successors. `allowed` decides over `history`."""
    embedder = index.embedder
    asked = index.query_vector(query)
    if allowed is None:
        similar = [record_id for record_id, _ in index.nearest(asked[None], shelves, wanted)[0]]
    else:
        index.embed_missing()
        similar = vectors.closest(ledger, embedder, allowed, asked, wanted)
    by_term = term_scores(ledger, query, shelves, [*similar, *(allowed or ())], wanted=wanted)
    matching = [record_id for record_id in by_term if allowed is None or record_id in allowed]
    found = similar + sorted(matching, key=lambda record_id: -by_term[record_id])[:wanted]
    shown = [shelf for shelf in shelves if history or allowed is not None or shelf[0] != "superseded"]
    found = on_shelves(ledger, [*found, *cores.with_successors(ledger, found)], shown)
    if allowed is not None:
        found = [record_id for record_id in found if record_id in allowed]

    own = index.vectors(found)
    mixed = background.blended(ledger, embedder, {record_id: own[record_id] for record_id in found if record_id in own})
    likeness = {record_id: float(vector @ asked) for record_id, vector in mixed.items()}
    least = _least_likeness(ledger, query, max(likeness.values(), default=0.0))
    if any(by_term.get(record_id, 0.0) > _ALL for record_id in likeness):
        least = _RELATED_AMONG_MANY
    earlier = background.predecessors(ledger, found)
    scored = {}
    for record_id, like in likeness.items():
        terms = by_term.get(record_id, 0.0)
        inherited = max((by_term.get(other_id, 0.0) for other_id in earlier.get(record_id, ())), default=0.0)
        if like >= least or terms or inherited:
            scored[record_id] = max(_fused(like, terms), _INHERITED * _fused(like, inherited))
    _later_first(ledger, scored)
    return scored
