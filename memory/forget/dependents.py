"""Which records go when one is forgotten. Nothing here writes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...base.text.terms import content_terms, identifiers, numbers, share
from ..records import Core, briefs, cores, entries
from ..store.ledger import AMONG, Ledger
from . import exact_copies, revisions
from .traces import Strength, Traces, contains, sentences

WENT_WITH_CORE = "went_with_core"
"""A key of a flagged entry's `extra`: it was not forgotten for its own sake."""

_MOSTLY = 0.8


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
class Affected:
    cores: set[str] = field(default_factory=set)
    entries: set[str] = field(default_factory=set)
    intents: set[str] = field(default_factory=set)
    operations: set[str] = field(default_factory=set)
    briefs: set[str] = field(default_factory=set)
    named_entries: set[str] = field(default_factory=set)
    """Those forgotten whole. The others go as a core's evidence, and may also state facts that stay."""
    statements: list[str] = field(default_factory=list)
    """What is to be forgotten."""
    texts: list[str] = field(default_factory=list)
    """The statements, and all else that the records say."""
    labels: list[str] = field(default_factory=list)
    """Their topics, triggers and hints."""
    rewordings: dict[str, str] = field(default_factory=dict)
    """New words for the cores that hold a statement, but have other evidence to stand on."""
    blanked: set[str] = field(default_factory=set)
    """Records with no link to these, out of which a copy was taken."""

    @property
    def records(self) -> set[str]:
        return self.cores | self.entries | self.intents | self.briefs


def _among(ledger: Ledger, query: str, *sets: Iterable[str]) -> list[str]:
    """Each {} in the query is membership of one of the sets."""
    found = ledger.column(query.format(*[AMONG] * len(sets)), *(sorted(each) for each in sets))
    return [value for value in found if value]


def _follow_links(ledger: Ledger, affected: Affected) -> None:
    # What was merged into a core is that core's earlier wording.
    merged = (
        "SELECT cores.id FROM cores JOIN targets ON targets.core_id = cores.id JOIN operations ON operations.id = "
        "targets.operation_id WHERE kind = 'merge' AND operations.core_id = superseded_by AND superseded_by {}"
    )
    recording = "json_extract(extra, '$.intent_id')"
    while True:
        before = len(affected.records)
        affected.cores.update(_among(ledger, merged, affected.cores))
        for core_id in affected.cores:
            affected.entries.update(source.entry_id for source in revisions.own_evidence(ledger, core_id))
        recorded = f"SELECT id FROM intents WHERE id IN (SELECT {recording} FROM entries WHERE id {{}})"
        affected.intents.update(_among(ledger, recorded, affected.entries))
        if affected.intents:
            records = _among(ledger, f"SELECT id FROM entries WHERE {recording} {{}}", affected.intents)
            affected.entries.update(records)
            affected.named_entries.update(records)
        if len(affected.records) == before:
            return


def _statements(ledger: Ledger, affected: Affected, named_operations: set[str]) -> list[str]:
    queries = (
        ("SELECT content FROM cores WHERE id {}", affected.cores),
        ("SELECT content FROM wordings WHERE core_id {}", affected.cores),
        ("SELECT content FROM intents WHERE id {}", affected.intents),
        ("SELECT content FROM entries WHERE id {}", affected.named_entries),
        ("SELECT quote FROM sources WHERE entry_id {}", affected.named_entries),
        ("SELECT summary FROM briefs WHERE id {}", affected.briefs),
        ("SELECT content FROM operations WHERE id {}", named_operations),
    )
    texts = []
    for query, among in queries:
        texts += _among(ledger, query, among)
    return list(dict.fromkeys(texts))


def _labels(ledger: Ledger, affected: Affected) -> list[str]:
    labels = _among(
        ledger, "SELECT trigger_value FROM intents WHERE trigger_type = 'event' AND id {}", affected.intents
    )
    for table in ("entries", "intents", "cores", "operations"):
        labels += _among(ledger, f"SELECT topic FROM {table} WHERE id {{}}", affected.records | affected.operations)
    for brief in briefs.by_ids(ledger, sorted(affected.briefs)):
        labels += [*brief.promote_hints, *brief.noise_hints]
    return labels


def _texts(ledger: Ledger, affected: Affected) -> list[str]:
    texts = [*affected.statements, *_among(ledger, "SELECT content FROM operations WHERE id {}", affected.operations)]
    for entry in entries.by_ids(ledger, affected.entries):
        # The archivist keeps the words that an entry was learnt from.
        heard = entry.extra.get("quote")
        texts += [entry.content, heard] if isinstance(heard, str) else [entry.content]
    return texts


def _echoes(ledger: Ledger, affected: Affected) -> set[str]:
    """Entries drafted as evidence for the cores that have their very words. A sleep would bring those back."""
    rows = ledger.all(
        "SELECT entry_id, quote FROM sources JOIN operations ON id = operation_id WHERE kind = 'attach' "
        f"AND id IN (SELECT operation_id FROM targets WHERE core_id {AMONG}) "
        "AND entry_id NOT IN (SELECT entry_id FROM evidence)",
        sorted(affected.cores),
    )
    return {entry_id for entry_id, quote in rows if any(contains(quote, said) for said in affected.statements)}


def _was_drafted_from(ledger: Ledger, affected: Affected, core: Core) -> bool:
    """A sleep's wording says what its entries do, however it paraphrases them. An outsider's may say anything."""
    for worded_by, carries in ledger.all(
        f"SELECT worded_by, {revisions.CARRIES} FROM operations JOIN sources ON operation_id = id "
        f"WHERE id = ? AND entry_id {AMONG}",
        core.operation_id,
        sorted(affected.named_entries),
    ):
        return worded_by != "proposer" or carries or Traces(affected.statements).found_in(core.content, Strength.PAIR)
    return False


def _says_only_what_goes(ledger: Ledger, affected: Affected, core: Core) -> bool:
    """For a core that is left with no evidence of its own."""
    if any(contains(core.content, statement) for statement in affected.statements):
        return True
    if revisions.is_reviewers_wording(ledger, core):
        return False
    if _was_drafted_from(ledger, affected, core):
        return True
    for source in cores.evidence(ledger, core.id):
        parts = (source.quote, *sentences(source.quote)) if source.entry_id in affected.named_entries else ()
        if any(repeats(core.content, part) for part in parts):
            return True
    return False


def _took_words_from(ledger: Ledger, core: Core, entry_ids: set[str]) -> bool:
    """Whether an operation that cited one of the entries made the core or reworded it."""
    shaping = (
        f"SELECT 1 FROM evidence WHERE core_id = ?1 AND entry_id {AMONG} "
        "AND (operation_id = ? OR operation_id IN (SELECT operation_id FROM wordings WHERE core_id = ?1))"
    )
    return bool(ledger.value(shaping, core.id, sorted(entry_ids), core.operation_id))


def _other_words(ledger: Ledger, affected: Affected, core: Core) -> str | None:
    """For a core with evidence that stays: words without what only the forgotten records gave it, if it has any."""
    quotes = [source.quote for source in cores.evidence(ledger, core.id) if source.entry_id not in affected.entries]
    traces = Traces(affected.statements, quotes)
    enough = Strength.PAIR if _took_words_from(ledger, core, affected.entries) else Strength.CODE
    if not traces.found_in(core.content, enough):
        return None
    if ledger.value("SELECT kind FROM operations WHERE id = ?", core.operation_id) == "merge":
        return " ".join(dict.fromkeys(quotes))
    earlier = [each.content for each in cores.wordings(ledger, core.id) if not traces.found_in(each.content, enough)]
    return (earlier or revisions.own_quotes(ledger, core.id, affected.entries))[-1]


def _neighbours(ledger: Ledger, affected: Affected) -> list[Core]:
    """The other cores that have evidence among the entries."""
    sharing = f"flagged IS NULL AND id IN (SELECT core_id FROM evidence WHERE entry_id {AMONG})"
    return [core for core in cores.select(ledger, sharing, sorted(affected.entries)) if core.id not in affected.cores]


def _own_operations(ledger: Ledger, affected: Affected) -> set[str]:
    """What made or changed the cores, with every earlier attempt, and what is drafted from a forgotten entry."""
    found = affected.operations | set(_among(ledger, "SELECT id FROM operations WHERE core_id {}", affected.cores))
    earlier = "SELECT id FROM operations WHERE id IN (SELECT previous_id FROM operations WHERE id {})"
    more = found
    while more:
        more = set(_among(ledger, earlier, more)) - found
        found |= more
    unapproved = (
        "SELECT id FROM operations WHERE status != 'approved' AND "
        "(id IN (SELECT operation_id FROM sources WHERE entry_id {}) OR "
        f"(kind IN ('reword', 'merge', 'retire') OR {revisions.CARRIES}) "
        "AND id IN (SELECT operation_id FROM targets WHERE core_id {}))"
    )
    return found | set(_among(ledger, unapproved, affected.named_entries, affected.cores | set(affected.rewordings)))


def _take_repeats(ledger: Ledger, affected: Affected) -> None:
    entry_ids, core_ids = exact_copies.of(ledger, affected.cores, affected.named_entries)
    affected.named_entries |= entry_ids - affected.entries
    affected.entries |= entry_ids
    affected.cores |= core_ids


def of(ledger: Ledger, kinds: dict[str, str], *, operations_too: bool = False) -> Affected:
    """`kinds` says what each id is: a core, an entry, an intent, a brief, an operation, or a core's evidence.

    An operation is forgotten for its own words only if `operations_too`. Else it went with another record.
    """

    def having(*wanted: str) -> set[str]:
        return {record_id for record_id, kind in kinds.items() if kind in wanted}

    affected = Affected(
        cores=having("core"),
        entries=having("entry", "evidence"),
        intents=having("intent"),
        operations=having("operation"),
        briefs=having("brief"),
        named_entries=having("entry"),
    )
    while True:
        before = len(affected.records)
        _follow_links(ledger, affected)
        _take_repeats(ledger, affected)
        affected.statements = _statements(ledger, affected, affected.operations if operations_too else set())
        affected.entries |= _echoes(ledger, affected)
        neighbours = _neighbours(ledger, affected)
        unsupported = [core for core in neighbours if not revisions.own_quotes(ledger, core.id, affected.entries)]
        affected.cores |= {core.id for core in unsupported if _says_only_what_goes(ledger, affected, core)}
        carriers = revisions.carrying(ledger, affected.cores, affected.statements, affected.entries)
        affected.cores |= {core_id for core_id, words in carriers.items() if not words}
        if len(affected.records) == before:
            break
    affected.rewordings = carriers
    for core in neighbours:
        words = None if core in unsupported or core.id in carriers else _other_words(ledger, affected, core)
        if words:
            affected.rewordings[core.id] = words
    later = revisions.carrying(ledger, list(affected.rewordings), affected.statements, affected.entries)
    affected.rewordings |= {
        core_id: words for core_id, words in later.items() if words and core_id not in affected.cores
    }
    affected.operations = _own_operations(ledger, affected)
    affected.texts, affected.labels = _texts(ledger, affected), _labels(ledger, affected)
    return affected
