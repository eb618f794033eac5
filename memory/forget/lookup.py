"""Finding memories by their words, to forget one or to say what still resembles one that is forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.text.terms import content_terms, share, stem, words
from ..records.entries import OPEN, aged_with_words
from ..store.ledger import AMONG, Ledger
from .redaction import kept_texts
from .traces import Strength, Traces, contains

_SHARED_TERMS = 0.6
_MOST_NAMED = 20
# An identifier that more memories than this have says little about any one of them.
_RARE = 5
_AGED_SOURCES = (
    "FROM entries JOIN sources ON entry_id = entries.id JOIN operations ON operations.id = operation_id "
    "WHERE entries.status = 'aged'"
)


@dataclass(frozen=True)
class Memory:
    id: str
    kind: str
    content: str


def having_words(ledger: Ledger, text: str, scopes: Sequence[str]) -> list[Memory]:
    """The memories that have every word of the text: current ones, or failing that the rest."""
    rows = ledger.all(
        "SELECT * FROM (SELECT id, 'core' AS kind, content, scope, flagged, status = 'current' AS live FROM cores "
        "UNION ALL SELECT id, 'entry', content, scope, flagged, status = 'short' FROM entries "
        "UNION ALL SELECT id, 'intent', content, scope, flagged, status = 'open' FROM intents "
        # An aged entry has lost its own text, but the operations that were drafted from it have not.
        f"UNION ALL SELECT entries.id, 'entry', quote, entries.scope, flagged, 0 {_AGED_SOURCES} "
        f"UNION ALL SELECT entries.id, 'entry', operations.content, entries.scope, flagged, 0 {_AGED_SOURCES} "
        f"UNION ALL SELECT entries.id, 'entry', restated, entries.scope, flagged, 0 {_AGED_SOURCES} "
        "AND restated IS NOT NULL) "
        f"WHERE flagged IS NULL AND scope {AMONG}",
        list(scopes),
    )
    wanted, exact = set(map(stem, words(text))), aged_with_words(ledger, text)
    found = [
        r
        for r in rows
        if r["id"] in exact or contains(r["content"], text) or (wanted and wanted <= {*map(stem, words(r["content"]))})
    ]
    found = [row for row in found if row["live"]] or found
    # A core's evidence goes with it, so it is no second match.
    evidence = ledger.column(f"SELECT entry_id FROM evidence WHERE core_id {AMONG}", [row["id"] for row in found])
    matches = {r["id"]: Memory(r["id"], r["kind"], r["content"] or text) for r in found if r["id"] not in evidence}
    return list(matches.values())


def resembling(ledger: Ledger, statements: Sequence[str], close_in_meaning: Sequence[str] = ()) -> list[Memory]:
    """What is not flagged and has most of a statement's terms or a rare identifier of it, likest first."""
    waiting = ledger.all(f"SELECT id, 'operation', content FROM operations WHERE {OPEN}")
    memories = [Memory(*row) for row in (*kept_texts(ledger), *waiting)]
    traces, stated = Traces(statements), [terms for terms in map(content_terms, statements) if terms]
    coded = [memory for memory in memories if traces.found_in(memory.content, Strength.CODE)]
    marked = {*close_in_meaning, *(memory.id for memory in coded if len(coded) <= _RARE)}
    shares = {m: max((share(terms, content_terms(m.content)) for terms in stated), default=0.0) for m in memories}
    alike = sorted((m for m in memories if shares[m] >= _SHARED_TERMS or m.id in marked), key=lambda m: -shares[m])
    evidence = set(ledger.column(f"SELECT entry_id FROM evidence WHERE core_id {AMONG}", [m.id for m in alike]))
    first: dict[str, Memory] = {}
    for memory in alike:
        if memory.id not in evidence:
            first.setdefault(memory.id, memory)
    return list(first.values())[:_MOST_NAMED]
