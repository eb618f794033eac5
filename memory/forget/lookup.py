"""Finding memories by their words, to forget one or to say what may still quote one that is forgotten."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import NightcapError
from ...base.text.terms import content_terms, stem, words
from ..backup import copies
from ..records.entries import OPEN, aged_with_words
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import side_text, spelling
from .redaction import kept_texts
from .traces import Phrase, Strength, Traces

_SHARED_TERMS = 0.6
_MOST_NAMED = 20
# A phrase that more memories than this have says little about any one of them.
_RARE = 5
_AGED_SOURCES = (
    "FROM entries JOIN sources ON entry_id = entries.id JOIN operations ON operations.id = operation_id "
    "WHERE entries.status = 'aged'"
)
_KINDS_IN_A_COPY = {"cores": "core", "entries": "entry", "intents": "intent", "briefs": "brief"}


@dataclass(frozen=True)
class Memory:
    id: str
    kind: str
    content: str


@dataclass(frozen=True)
class Candidate:
    memory: Memory
    rank: int
    """0 for what is current, 1 for history, 2 for a brief."""
    place: tuple[str, str | None]
    """Its scope and its glob."""


def get(ledger: Ledger, kind: str, record_id: str) -> Memory:
    column = "summary" if kind == "brief" else "content"
    return Memory(record_id, kind, ledger.value(f"SELECT {column} FROM {ids.TABLES[kind]} WHERE id = ?", record_id))


def by_ids(ledger: Ledger, record_ids: Sequence[str]) -> list[Memory]:
    return [get(ledger, *ids.resolve(ledger, record_id)) for record_id in record_ids]


def _candidates(ledger: Ledger, scopes: Sequence[str]) -> list[Candidate]:
    aged = "entries.scope, entries.paths, flagged, 1"
    rows = ledger.all(
        "SELECT * FROM (SELECT id, 'core' AS kind, content, scope, paths, flagged, status != 'current' FROM cores "
        "UNION ALL SELECT id, 'entry', content, scope, paths, flagged, status != 'short' FROM entries "
        "UNION ALL SELECT id, 'intent', content, scope, NULL, flagged, status != 'open' FROM intents "
        "UNION ALL SELECT id, 'brief', summary, scope, NULL, NULL, 2 FROM briefs "
        # An aged entry has lost its own text, but the operations that were drafted from it have not.
        f"UNION ALL SELECT entries.id, 'entry', quote, {aged} {_AGED_SOURCES} "
        f"UNION ALL SELECT entries.id, 'entry', operations.content, {aged} {_AGED_SOURCES} "
        f"UNION ALL SELECT entries.id, 'entry', restated, {aged} {_AGED_SOURCES} AND restated IS NOT NULL) "
        f"WHERE flagged IS NULL AND scope {AMONG}",
        list(scopes),
    )
    return [Candidate(Memory(*row[:3]), row[6], (row["scope"], row["paths"])) for row in rows]


def _distinct(ledger: Ledger, found: list[Candidate]) -> list[Memory]:
    """Those of the best rank. A core's evidence goes with it, as does an exact copy, so neither is a second match."""
    best = min((candidate.rank for candidate in found), default=0)
    found = [candidate for candidate in found if candidate.rank == best]
    matched = [candidate.memory.id for candidate in found]
    evidence = set(ledger.column(f"SELECT entry_id FROM evidence WHERE core_id {AMONG}", matched))
    seen = set()
    matches: dict[str, Memory] = {}
    for candidate in found:
        memory = candidate.memory
        said = (candidate.place, spelling.key(memory.content))
        if memory.id not in evidence and not (memory.kind == "entry" and said in seen):
            matches.setdefault(memory.id, memory)
        if memory.kind in ("core", "entry"):
            seen.add(said)
    return list(matches.values())


def _says(memory: Memory, text: str, wanted: list[str]) -> bool:
    return spelling.has_words(memory.content, wanted) or memory.content == text


def having_words(ledger: Ledger, text: str, scopes: Sequence[str]) -> list[Memory]:
    """The memories that have these very words: current ones, or failing that history, or failing that briefs."""
    wanted, aged = spelling.very_words(text), aged_with_words(ledger, text)
    found = []
    for candidate in _candidates(ledger, scopes):
        memory = candidate.memory
        if memory.id in aged:
            found.append(Candidate(Memory(memory.id, memory.kind, text), candidate.rank, candidate.place))
        elif _says(memory, text, wanted):
            found.append(candidate)
    return _distinct(ledger, found)


def nearly_having_words(ledger: Ledger, text: str, scopes: Sequence[str]) -> list[Memory]:
    """Those that have them but for endings, symbols or order, or have the text inside a word."""
    wanted, folded = set(map(stem, words(text))), text.casefold()

    def is_near(content: str) -> bool:
        return folded in content.casefold() or bool(wanted and wanted <= set(map(stem, words(content))))

    return _distinct(ledger, [each for each in _candidates(ledger, scopes) if is_near(each.memory.content)])


def in_copy(path: Path, scopes: Sequence[str] | None = None) -> list[Memory]:
    """What a backup or a whole export holds, as far as it can be read."""
    found = []
    with suppress(NightcapError), copies.reading(path) as (_, rows):
        for table, row in rows:
            if table in _KINDS_IN_A_COPY and not row.get("flagged") and (scopes is None or row["scope"] in scopes):
                found.append(Memory(row["id"], _KINDS_IN_A_COPY[table], row.get("summary") or row["content"]))
    return found


def only_in_copy(ledger: Ledger, path: Path, name: str, scopes: Sequence[str] | None) -> list[Memory]:
    """What has this id and is in the copy, but no longer in the home. With scopes, also what has these very words."""
    found = {memory.id: memory for memory in in_copy(path) if memory.id.startswith(name)}
    wanted = spelling.very_words(name)
    if scopes is not None and any(_says(memory, name, wanted) for memory in in_copy(path, scopes)):
        with suppress(NightcapError), copies.loaded(path) as copy:
            found |= {memory.id: memory for memory in having_words(copy, name, scopes)}
    return [memory for memory in found.values() if not ids.kind_of(ledger, memory.id)]


def _without_evidence(ledger: Ledger, memories: list[Memory]) -> list[Memory]:
    evidence = set(ledger.column(f"SELECT entry_id FROM evidence WHERE core_id {AMONG}", [m.id for m in memories]))
    first: dict[str, Memory] = {}
    for memory in memories:
        if memory.id not in evidence:
            first.setdefault(memory.id, memory)
    return list(first.values())


def _quoting_aside(ledger: Ledger, traces: Traces, holders: Counter[Phrase]) -> list[Memory]:
    """Briefs and the like, surest first. One word is enough for a brief, if no memory has that word."""
    sureness = {}
    for memory in (Memory(*row) for row in side_text.written_by_people(ledger)):
        shared = traces.phrases_in(memory.content, Strength.TERM if memory.kind == "brief" else Strength.PAIR)
        rare = [level for phrase, level in shared.items() if holders[phrase] <= _RARE * (level >= Strength.PAIR)]
        if rare:
            sureness[memory] = max(rare), len(rare)
    return sorted(sureness, key=sureness.__getitem__, reverse=True)


class _Statements:
    """Indexed by term, so that a purge of many records does not compare each with every memory."""

    def __init__(self, statements: Sequence[str]) -> None:
        self._terms = [content_terms(statement) for statement in statements]
        self._having = defaultdict(list)
        for number, terms in enumerate(self._terms):
            for term in terms:
                self._having[term].append(number)

    def largest_share_in(self, text: str) -> float:
        shared = Counter[int]()
        for term in content_terms(text):
            shared.update(self._having.get(term, ()))
        return max((count / len(self._terms[number]) for number, count in shared.items()), default=0.0)


def resembling(ledger: Ledger, statements: Sequence[str], close_in_meaning: Sequence[str] = ()) -> list[Memory]:
    """Memories that have most of a statement's terms or a rare phrase of it, likest first. Then other texts."""
    waiting = ledger.all(f"SELECT id, 'operation', content FROM operations WHERE {OPEN}")
    memories = [Memory(*row) for row in (*kept_texts(ledger), *waiting)]
    traces, stated = Traces(statements), _Statements(statements)
    shared = {memory: traces.phrases_in(memory.content, Strength.TERM) for memory in memories}
    holders = Counter[Phrase]()
    for phrases in shared.values():
        holders.update(phrases.keys())
    likeness = {}
    for memory, phrases in shared.items():
        most = stated.largest_share_in(memory.content)
        quotes = any(level >= Strength.PAIR and holders[phrase] <= _RARE for phrase, level in phrases.items())
        if most >= _SHARED_TERMS or quotes or memory.id in close_in_meaning:
            likeness[memory] = most
    alike = _without_evidence(ledger, sorted(likeness, key=lambda memory: -likeness[memory]))[:_MOST_NAMED]
    named = {memory.id for memory in alike}
    aside = [memory for memory in _quoting_aside(ledger, traces, holders) if memory.id not in named]
    return [*alike, *aside[:_MOST_NAMED]]
