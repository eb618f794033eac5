"""The few cores that bear on a prompt. It runs before every turn, so it leaves Chroma alone and waits for no one."""

import math
from collections.abc import Sequence

import numpy as np

from ...base.text.sentences import sentences
from ..records import Core, cores
from ..store.ledger import AMONG, Ledger
from . import background, by_files, commonplace, vectors
from .by_terms import query_terms, term_scores
from .vectors import Embedder, Vectors

_CANDIDATES = 24
_COMPARED_AT_ONCE = 64
_TERM_WEIGHT = 0.2
# The score that a core needs among a few. Among more, one is likelier to reach it by chance.
_BAR, _FEW = 0.19, 20
_BAR_GROWTH, _MOST_GROWTH = 0.045, 0.28
# What a general prompt needs on top, and what any does if the embedder's commonplace has not been measured.
_IF_GENERAL, _IF_UNMEASURED = 0.15, 0.1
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
        f"{vectors.UNEMBEDDED} AND +shelf = 'current' AND +scope {AMONG} "
        f"ORDER BY id {AMONG} DESC, number DESC LIMIT {_EMBEDDED_AT_ONCE}",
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


def _by_likeness(ledger: Ledger, embedder: Embedder, asked: Vectors, scopes: Sequence[str]) -> list[str]:
    """Every current core that has a vector, the closest first."""
    query = f"SELECT id, vector FROM documents WHERE shelf = 'current' AND scope {AMONG} AND +embedder = ?"
    core_ids: list[str] = []
    likenesses: list[float] = []
    for rows in ledger.batches(_COMPARED_AT_ONCE, query, scopes, embedder.name):
        batch_ids, blobs = zip(*rows, strict=True)
        core_ids += batch_ids
        likenesses += (vectors.matrix(blobs) @ asked.T).max(axis=1).tolist()
    return [core_ids[place] for place in np.argsort(-np.array(likenesses), kind="stable").tolist()]


def _likenesses(embedder: Embedder, asked: Vectors, held: Vectors) -> Vectors:
    """Of each core, to the passage that is most like it."""
    common = commonplace.of(embedder.name)
    if common:
        asked, held = common.taken_from(asked), common.taken_from(held)
    return np.asarray((held @ asked.T).max(axis=1))


def _bar(embedder: Embedder, asked: Vectors, core_count: int) -> float:
    growth = min(_BAR_GROWTH * math.log(max(core_count, _FEW) / _FEW), _MOST_GROWTH)
    common = commonplace.of(embedder.name)
    return _BAR + growth + (_IF_GENERAL * float(common.generality(asked).min()) if common else _IF_UNMEASURED)


def _by_meaning(ledger: Ledger, embedder: Embedder, text: str, scopes: Sequence[str]) -> dict[str, float]:
    asked = embedder.embed(_passages(text))
    ranked = _by_likeness(ledger, embedder, asked, scopes)
    own = vectors.stored(ledger, embedder, ranked[:_CANDIDATES])
    by_term = term_scores(ledger, text, [("current", scope) for scope in scopes], list(own))
    matching = sorted(by_term, key=lambda core_id: -by_term[core_id])[:_EMBEDDED_AT_ONCE]
    own |= vectors.stored(ledger, embedder, matching) | _embed_some_new(ledger, embedder, scopes, matching)

    mixed = background.blended(ledger, embedder, own, most_new=0)
    if not mixed:
        return {}
    likenesses = _likenesses(embedder, asked, np.array(list(mixed.values())))
    scores = {
        core_id: (1 - _TERM_WEIGHT) * float(likeness) + _TERM_WEIGHT * by_term.get(core_id, 0.0)
        for core_id, likeness in zip(mixed, likenesses, strict=True)
    }
    bar = _bar(embedder, asked, len(ranked))
    least = max(bar, max(scores.values()) - _BEHIND_THE_BEST)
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
