"""The few cores that bear on a prompt. It runs before every turn, so it leaves Chroma alone and waits for no one."""

import math
from collections.abc import Sequence

import numpy as np

from ...base.text.sentences import sentences
from ..records import Core, cores
from ..store.ledger import AMONG, Ledger
from . import background, by_files, vectors
from .by_terms import query_terms, term_scores
from .vectors import Embedder, Vectors

_CANDIDATES = 24
_TERM_WEIGHT = 0.2
# The score that a core needs among a few. Among more, one is likelier to reach it by chance.
_BAR, _FEW = 0.29, 20
_BAR_GROWTH, _HIGHEST_BAR = 0.05, 0.55
_BEHIND_THE_BEST = 0.12
# For a core that is about a file that the prompt names.
_NAMED_FILE = 1.0
# With no meaning to go by: this share of the prompt's terms, by rarity, and more than one of them.
_BAR_BY_TERMS = 0.4
_PASSAGE_LENGTH, _PASSAGES_AT_EACH_END = 240, 2
_READ_AT_EACH_END = 2000
# New cores have no vector until a search or a sleep. Each prompt makes a few.
_EMBEDDED_AT_ONCE = 12


def _ends(text: str) -> str:
    """A request stands before or after whatever was pasted into it."""
    if len(text) <= 2 * _READ_AT_EACH_END:
        return text
    return f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"


def _passages(text: str) -> list[str]:
    passages: list[str] = []
    for sentence in sentences(text):
        if passages and len(passages[-1]) + len(sentence) < _PASSAGE_LENGTH:
            passages[-1] += sentence
        elif sentence.strip():
            passages.append(sentence[: 2 * _PASSAGE_LENGTH])
    return list(dict.fromkeys(passages[:_PASSAGES_AT_EACH_END] + passages[-_PASSAGES_AT_EACH_END:]))


def _embed_some_new(ledger: Ledger, embedder: Embedder, scopes: Sequence[str], first: list[str]) -> dict[str, Vectors]:
    rows = ledger.all(
        "SELECT id, content FROM documents WHERE (embedder IS NULL OR embedder < ?1 OR embedder > ?1) "
        f"AND +shelf = 'current' AND +scope {AMONG} ORDER BY id {AMONG} DESC, number DESC LIMIT {_EMBEDDED_AT_ONCE}",
        embedder.name,
        scopes,
        first,
    )
    if not rows:
        return {}
    made = embedder.embed([row["content"] for row in rows])
    with ledger.unless_busy():
        vectors.save(ledger, embedder, rows, made)
    return dict(zip((row["id"] for row in rows), made, strict=True))


def _by_meaning(ledger: Ledger, embedder: Embedder, text: str, scopes: Sequence[str]) -> dict[str, float]:
    asked = embedder.embed(_passages(text))
    rows = ledger.all(
        f"SELECT id, vector FROM documents WHERE shelf = 'current' AND scope {AMONG} AND +embedder = ?",
        scopes,
        embedder.name,
    )
    own: dict[str, Vectors] = {}
    if rows:
        every = vectors.matrix([row["vector"] for row in rows])
        closest = np.argsort(-(every @ asked.T).max(axis=1), kind="stable")[:_CANDIDATES]
        own = {rows[place]["id"]: every[place] for place in closest}
    by_term = term_scores(ledger, text, [("current", scope) for scope in scopes], list(own))
    matching = sorted(by_term, key=lambda core_id: -by_term[core_id])[:_EMBEDDED_AT_ONCE]
    own |= vectors.stored(ledger, embedder, matching) | _embed_some_new(ledger, embedder, scopes, matching)

    bar = min(_BAR + _BAR_GROWTH * math.log(max(len(rows), _FEW) / _FEW), _HIGHEST_BAR)
    scores = {}
    for core_id, vector in background.blended(ledger, embedder, own, most_new=0).items():
        likeness = float((asked @ vector).max())
        scores[core_id] = (1 - _TERM_WEIGHT) * likeness + _TERM_WEIGHT * by_term.get(core_id, 0.0)
    least = max(bar, max(scores.values(), default=0.0) - _BEHIND_THE_BEST)
    return {core_id: score for core_id, score in scores.items() if score >= least}


def _by_terms(ledger: Ledger, text: str, scopes: Sequence[str]) -> dict[str, float]:
    if len(query_terms(text)) < 2:
        return {}
    shares = term_scores(ledger, text, [("current", scope) for scope in scopes])
    return {core_id: share for core_id, share in shares.items() if share >= _BAR_BY_TERMS}


def bearing_on(ledger: Ledger, embedder: Embedder, text: str, scopes: Sequence[str]) -> list[Core]:
    """Best first."""
    text = _ends(text.strip())
    if not text or not any(cores.any_current(ledger, scope) for scope in scopes):
        return []
    if embedder.knows_meaning and embedder.reads(text):
        scores = _by_meaning(ledger, embedder, text, scopes)
    else:
        scores = _by_terms(ledger, text, scopes)
    for core_id in by_files.about_files_in(ledger, text, scopes):
        scores[core_id] = scores.get(core_id, 0.0) + _NAMED_FILE
    found = cores.select(ledger, f"id {AMONG} AND +{cores.STANDING}", list(scores))
    return sorted(found, key=lambda core: (scores[core.id], core.observed_at), reverse=True)
