"""Search by words alone. It needs no model, and the same memory always gives the same order."""

import math
from collections import Counter
from collections.abc import Sequence

from ...base.text.terms import STOP_WORDS, identifiers, script, words
from ..store.ledger import AMONG, Ledger

_MOST_TERMS = 32
_MOST_MATCHES = 500
_SCORED_IN_FULL = 64


def query_terms(query: str) -> list[str]:
    """Words, and identifiers as phrases, so that PAY-4417 is more than "pay" and "4417"."""
    plain = [word.removesuffix("'s") for word in words(query)]
    meaningful = [word for word in plain if word not in STOP_WORDS] or plain
    phrases = [" ".join(words(name)) for name in sorted(identifiers(query)) if len(words(name)) > 1]
    return list(dict.fromkeys(phrases + meaningful))[:_MOST_TERMS]


def _phrase(term: str) -> str:
    return '"{}"'.format(term.replace('"', '""'))


def _is_unspaced(term: str) -> bool:
    return script(term) in ("CJK", "HIRAGANA", "KATAKANA", "THAI")


def _holders(ledger: Ledger, term: str, among: Sequence[int] | None = None) -> list[int]:
    """Up to `_MOST_MATCHES` + 1 documents that hold the term, or those of `among` that do."""
    if _is_unspaced(term):
        query, number, value = "SELECT number FROM documents WHERE instr(content, ?)", "number", term
    else:
        query, number, value = "SELECT rowid FROM terms WHERE terms MATCH ?", "rowid", _phrase(term)
    if among is None:
        return ledger.column(f"{query} ORDER BY {number} DESC LIMIT {_MOST_MATCHES + 1}", value)
    return ledger.column(f"{query} AND {number} {AMONG}", value, list(among))


def _on_shelves(ledger: Ledger, numbers: Sequence[int], shelves: Sequence[tuple[str, str]]) -> dict[int, str]:
    rows = ledger.all(f"SELECT number, id, shelf, scope FROM documents WHERE number {AMONG}", list(numbers))
    return {row["number"]: row["id"] for row in rows if (row["shelf"], row["scope"]) in shelves}


def term_scores(
    ledger: Ledger, query: str, shelves: Sequence[tuple[str, str]], also: Sequence[str] = (), *, wanted: int = 0
) -> dict[str, float]:
    """For records that have some of the query's terms, their share of the query by rarity, from 0 to 1.

    Only the newest holders of a common term are looked at. The records that score best on that evidence, at least
    `wanted` of them, are then scored in full, and so are `also`.
    """
    total = ledger.value("SELECT max(number) FROM documents") or 0
    holders = {term: _holders(ledger, term) for term in query_terms(query)}
    rarities: dict[str, float] = {}
    seen: Counter[int] = Counter()
    for term, found in holders.items():
        count = len(found) * (total / (total - found[-1] + 1) if len(found) > _MOST_MATCHES else 1)
        # A word that no record has counts as one that a few have: it is more likely a synonym than the point.
        rarities[term] = math.log(1 + (total + 1) / (count or 3))
        seen.update(dict.fromkeys(found, rarities[term]))
    ranked, step = sorted(seen, key=lambda number: (-seen[number], -number)), max(wanted, _SCORED_IN_FULL)
    chosen: dict[int, str] = {}
    for start in range(0, len(ranked), step):
        if len(chosen) < step:
            chosen |= _on_shelves(ledger, ranked[start : start + step], shelves)
    chosen |= _on_shelves(ledger, ledger.column(f"SELECT number FROM documents WHERE id {AMONG}", list(also)), shelves)
    scores: Counter[str] = Counter()
    for term, found in holders.items():
        having = _holders(ledger, term, sorted(chosen)) if len(found) > _MOST_MATCHES else sorted(chosen.keys() & found)
        scores.update({chosen[number]: rarities[term] / sum(rarities.values()) for number in having})
    return dict(scores)
