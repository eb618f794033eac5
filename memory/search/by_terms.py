"""Search by words alone. It needs no model, and the same memory always gives the same order."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from ...base.text.terms import STOP_WORDS, identifiers, script, stem, words
from ..store.ledger import AMONG, Ledger

_MOST_TERMS = 32
_MOST_MATCHES = 500
_SCORED_IN_FULL = 64
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NAME = re.compile(r"[A-Za-z0-9]{4,80}")
# The end of a stem that a word may spell otherwise: "query" gives queri, "caching" cache, and "visibility" visibl.
_RESPELT_END = re.compile(r"(?:[eiy]|(?<=b)le?)$")
_SHORTEST_PART = 3
_PAIRS_OF_A_FEW_WORDS = 4
# Spelt as the index's own condition, or SQLite would not use it.
_CAMEL_CASE = "(content GLOB '*[a-z0-9][A-Z]*' OR content GLOB '*[A-Z][A-Z][a-z]*')"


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


def shares_by_chance(query: str, text: str) -> bool:
    """A script without spaces is searched by pairs of characters, and any two sentences may share one pair."""
    asked = query_terms(query)
    shared = set(asked).intersection(words(text))
    return len(asked) > _PAIRS_OF_A_FEW_WORDS and len(shared) == 1 and _is_unspaced(*shared)


def _camel_case_names(text: str) -> list[list[str]]:
    """Each as its parts, in lower case."""
    split = (_HUMP.sub(" ", name).lower().split() for name in _NAME.findall(text))
    return [parts for parts in split if len(parts) > 1]


def _has_as_part(text: str, term_stem: str) -> bool:
    """XMLHttpParser has "parser" and "httpparser", and lacks "arse"."""
    for parts in _camel_case_names(text):
        for start, end in combinations(range(len(parts) + 1), 2):
            if stem("".join(parts[start:end])) == term_stem:
                return True
    return False


def _holders_within_names(ledger: Ledger, term: str) -> list[int]:
    if len(term) < _SHORTEST_PART or not (term.isascii() and term.isalnum()):
        return []
    beginning = _RESPELT_END.sub("", stem(term))
    rows = ledger.all(
        f"SELECT number, content FROM documents INDEXED BY camel_case_documents WHERE {_CAMEL_CASE} "
        f"AND content LIKE ? LIMIT {_MOST_MATCHES}",
        f"%{beginning}%",
    )
    return [row["number"] for row in rows if _has_as_part(row["content"], stem(term))]


def _holders(ledger: Ledger, term: str, spelt_out: str, among: Sequence[int] | None = None) -> list[int]:
    """Up to `_MOST_MATCHES` + 1 documents that hold the term, or those of `among` that do."""
    if _is_unspaced(term):
        query, number, value = "SELECT number FROM documents WHERE instr(content, ?)", "number", term
        is_among = f"number {AMONG}"
    else:
        either = " OR ".join(map(_phrase, {term, spelt_out}))
        query, number, value = "SELECT rowid FROM terms WHERE terms MATCH ?", "rowid", either
        # Without the plus, the term would be looked up anew for each document.
        is_among = f"+rowid {AMONG}"
    if among is None:
        return ledger.column(f"{query} ORDER BY {number} DESC LIMIT {_MOST_MATCHES + 1}", value)
    return ledger.column(f"{query} AND {is_among}", value, list(among))


def on_shelves(ledger: Ledger, record_ids: Sequence[str], shelves: Sequence[tuple[str, str]]) -> list[str]:
    """Those of the records that are there, once each and in the same order."""
    rows = ledger.all(f"SELECT id, shelf, scope FROM documents WHERE id {AMONG}", record_ids)
    there = {row["id"] for row in rows if (row["shelf"], row["scope"]) in shelves}
    return [record_id for record_id in dict.fromkeys(record_ids) if record_id in there]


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
    apart = {"".join(parts): " ".join(parts) for parts in _camel_case_names(query)}
    holders = {term: _holders(ledger, term, apart.get(term, term)) for term in query_terms(query)}
    within = {term: _holders_within_names(ledger, term) for term in holders}
    rarities: dict[str, float] = {}
    seen: Counter[int] = Counter()
    for term, found in holders.items():
        count = len(found) * (total / (total - found[-1] + 1) if len(found) > _MOST_MATCHES else 1)
        # A word that no record has counts as one that a few have: it is more likely a synonym than the point.
        rarities[term] = math.log(1 + (total + 1) / (count or len(within[term]) or 3))
        seen.update(dict.fromkeys(found + within[term], rarities[term]))
    newest_first = sorted(seen, reverse=True)
    ranked = sorted(newest_first, key=seen.__getitem__, reverse=True)
    step = max(wanted, _SCORED_IN_FULL)
    chosen: dict[int, str] = {}
    for start in range(0, len(ranked), step):
        if len(chosen) < step:
            chosen |= _on_shelves(ledger, ranked[start : start + step], shelves)
    chosen |= _on_shelves(ledger, ledger.column(f"SELECT number FROM documents WHERE id {AMONG}", list(also)), shelves)
    scores: Counter[str] = Counter()
    for term, found in holders.items():
        if len(found) > _MOST_MATCHES:
            found = _holders(ledger, term, apart.get(term, term), sorted(chosen))
        having = sorted(chosen.keys() & {*found, *within[term]})
        scores.update({chosen[number]: rarities[term] / sum(rarities.values()) for number in having})
    return dict(scores)
