"""Which records go when one is forgotten. Nothing here writes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...base.text.terms import content_terms, identifiers, numbers, share
from ..records import Core, cores, entries
from ..store.ledger import AMONG, Ledger
from .traces import Strength, Traces, contains

WENT_WITH_CORE = "went_with_core"
"""A key of a flagged entry's `extra`: it was not forgotten for its own sake."""

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])|\n+|, and ")
_MOSTLY = 0.8


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if content_terms(part)]


def repeats(text: str, statement: str) -> bool:
    """Whether the text says all that the statement does, in much the same words."""
    marks = identifiers(statement) | numbers(statement)
    mine, its = content_terms(text), content_terms(statement)
    if contains(text, statement):
        return True
    if not its or not marks <= identifiers(text) | numbers(text):
        return False
    return share(its, mine) >= _MOSTLY or (bool(marks) and share(mine, its) >= _MOSTLY)


@dataclass
class Reach:
    cores: set[str] = field(default_factory=set)
    entries: set[str] = field(default_factory=set)
    intents: set[str] = field(default_factory=set)
    operations: set[str] = field(default_factory=set)
    named_entries: set[str] = field(default_factory=set)
    """Those forgotten whole. The others go as a core's evidence, and may also state facts that stay."""
    statements: list[str] = field(default_factory=list)
    """What is to be forgotten."""
    texts: list[str] = field(default_factory=list)
    """The statements, and all else that the records say."""
    rewordings: dict[str, str] = field(default_factory=dict)
    """New words for the cores that hold a statement, but have other evidence to stand on."""

    @property
    def records(self) -> set[str]:
        return self.cores | self.entries | self.intents


def _among(ledger: Ledger, query: str, *sets: Iterable[str]) -> list[str]:
    """Each {} in the query is membership of one of the sets."""
    found = ledger.column(query.format(*[AMONG] * len(sets)), *(sorted(each) for each in sets))
    return [value for value in found if value]


def _follow_links(ledger: Ledger, reach: Reach) -> None:
    # What was merged into a core is that core's earlier wording.
    merged = (
        "SELECT cores.id FROM cores JOIN targets ON targets.core_id = cores.id JOIN operations ON operations.id = "
        "targets.operation_id WHERE kind = 'merge' AND operations.core_id = superseded_by AND superseded_by {}"
    )
    recording = "json_extract(extra, '$.intent_id')"
    while True:
        before = len(reach.records)
        reach.cores.update(_among(ledger, merged, reach.cores))
        reach.entries.update(_among(ledger, "SELECT entry_id FROM evidence WHERE core_id {}", reach.cores))
        recorded = f"SELECT id FROM intents WHERE id IN (SELECT {recording} FROM entries WHERE id {{}})"
        reach.intents.update(_among(ledger, recorded, reach.entries))
        if reach.intents:
            records = _among(ledger, f"SELECT id FROM entries WHERE {recording} {{}}", reach.intents)
            reach.entries.update(records)
            reach.named_entries.update(records)
        if len(reach.records) == before:
            return


def _statements(ledger: Ledger, reach: Reach) -> list[str]:
    queries = (
        ("SELECT content FROM cores WHERE id {}", reach.cores),
        ("SELECT content FROM wordings WHERE core_id {}", reach.cores),
        ("SELECT content FROM intents WHERE id {}", reach.intents),
        ("SELECT content FROM entries WHERE id {}", reach.named_entries),
        ("SELECT quote FROM sources WHERE entry_id {}", reach.named_entries),
    )
    return list(dict.fromkeys(text for query, among in queries for text in _among(ledger, query, among)))


def _echoes(ledger: Ledger, reach: Reach) -> set[str]:
    """Entries drafted as evidence for the cores that have their very words. A sleep would bring those back."""
    rows = ledger.all(
        "SELECT entry_id, quote FROM sources JOIN operations ON id = operation_id WHERE kind = 'attach' "
        f"AND id IN (SELECT operation_id FROM targets WHERE core_id {AMONG}) "
        "AND entry_id NOT IN (SELECT entry_id FROM evidence)",
        sorted(reach.cores),
    )
    return {entry_id for entry_id, quote in rows if any(contains(quote, said) for said in reach.statements)}


def _is_reviewers_wording(ledger: Ledger, core: Core) -> bool:
    shaped = "SELECT 1 FROM operations WHERE id = ? AND json_extract(before_edit, '$.content') IS NOT NULL"
    return bool(ledger.value(shaped, core.operation_id))


def _says_only_what_goes(ledger: Ledger, reach: Reach, core: Core) -> bool:
    """For a core that is left with no evidence."""
    if any(contains(core.content, statement) for statement in reach.statements):
        return True
    if _is_reviewers_wording(ledger, core):
        return False
    forgotten = [source.quote for source in cores.evidence(ledger, core.id) if source.entry_id in reach.named_entries]
    return any(repeats(core.content, part) for quote in forgotten for part in (quote, *sentences(quote)))


def _other_words(ledger: Ledger, reach: Reach, core: Core) -> str | None:
    """For a core with evidence that stays: words without what only the forgotten records gave it, if it has any."""
    quotes = [source.quote for source in cores.evidence(ledger, core.id) if source.entry_id not in reach.entries]
    traces = Traces(reach.statements, quotes)
    if not traces.found_in(core.content, Strength.CODE):
        return None
    earlier = [wording.content for wording in cores.wordings(ledger, core.id) if not traces.found_in(wording.content)]
    if ledger.value("SELECT kind FROM operations WHERE id = ?", core.operation_id) == "merge":
        return " ".join(dict.fromkeys(quotes))
    return (earlier or quotes)[-1]


def _neighbours(ledger: Ledger, reach: Reach) -> list[Core]:
    """The other cores that have evidence among the entries."""
    sharing = f"flagged IS NULL AND id IN (SELECT core_id FROM evidence WHERE entry_id {AMONG})"
    return [core for core in cores.select(ledger, sharing, sorted(reach.entries)) if core.id not in reach.cores]


def _own_operations(ledger: Ledger, reach: Reach) -> set[str]:
    """What made or changed the cores, with every earlier attempt, and what is drafted from a forgotten entry."""
    found = reach.operations | set(_among(ledger, "SELECT id FROM operations WHERE core_id {}", reach.cores))
    earlier = "SELECT id FROM operations WHERE id IN (SELECT previous_id FROM operations WHERE id {})"
    while more := set(_among(ledger, earlier, found)) - found:
        found |= more
    unapproved = (
        "SELECT id FROM operations WHERE status != 'approved' AND "
        "(id IN (SELECT operation_id FROM sources WHERE entry_id {}) OR "
        "kind IN ('reword', 'merge', 'retire') AND id IN (SELECT operation_id FROM targets WHERE core_id {}))"
    )
    return found | set(_among(ledger, unapproved, reach.named_entries, reach.cores | set(reach.rewordings)))


def of(ledger: Ledger, kinds: dict[str, str]) -> Reach:
    """`kinds` says what each id is: a core, an entry, an intent, an operation, or a core's evidence."""

    def having(*wanted: str) -> set[str]:
        return {record_id for record_id, kind in kinds.items() if kind in wanted}

    reach = Reach(having("core"), having("entry", "evidence"), having("intent"), having("operation"), having("entry"))
    while True:
        _follow_links(ledger, reach)
        reach.statements = _statements(ledger, reach)
        reach.entries |= _echoes(ledger, reach)
        neighbours = _neighbours(ledger, reach)
        unsupported = [core for core in neighbours if reach.entries.issuperset(core.source_ids)]
        going = {core.id for core in unsupported if _says_only_what_goes(ledger, reach, core)}
        if not going:
            break
        reach.cores |= going
    for core in neighbours:
        if core not in unsupported and (words := _other_words(ledger, reach, core)):
            reach.rewordings[core.id] = words
    reach.operations = _own_operations(ledger, reach)
    reach.texts = [
        *reach.statements,
        *(entry.content for entry in entries.by_ids(ledger, reach.entries)),
        *_among(ledger, "SELECT content FROM operations WHERE id {}", reach.operations),
        *_among(ledger, "SELECT trigger_value FROM intents WHERE trigger_type = 'event' AND id {}", reach.intents),
    ]
    return reach
