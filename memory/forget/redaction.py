"""Taking the words of flagged records out of everything else in the ledger. The caller holds the transaction."""

import json
from collections.abc import Iterable

from ...base.times import now
from ..records import briefs, drafts, entries
from ..records.entries import OPEN
from ..repository.sharing import records as shared
from ..review import effects
from ..store.ledger import AMONG, Ledger
from . import remainders, side_text, spelling
from .dependents import Affected, repeats
from .traces import BLANK, Strength, Traces

_GONE = "It quoted a record that was purged."
_SHORTEST_SOUGHT_IN_CALLS = 16


def kept_texts(ledger: Ledger) -> list[tuple[str, str, str]]:
    """The id, kind and words of every memory that is not flagged, earlier wordings included."""
    rows = ledger.all(
        "SELECT id, 'core', content FROM cores WHERE flagged IS NULL UNION ALL "
        "SELECT id, 'core', wordings.content FROM wordings JOIN cores ON id = core_id WHERE flagged IS NULL UNION ALL "
        "SELECT id, 'entry', content FROM entries WHERE flagged IS NULL AND content != '' UNION ALL "
        "SELECT id, 'intent', content FROM intents WHERE flagged IS NULL"
    )
    return [(row[0], row[1], row[2]) for row in rows]


def _quoting(ledger: Ledger, record_ids: Iterable[str]) -> set[str]:
    """The calls and operations that quote these records, directly or through one another."""
    found: set[str] = set()
    more = set(record_ids)
    while more:
        more = set(ledger.column(f"SELECT owner_id FROM quotes WHERE record_id {AMONG}", sorted(more))) - found
        found |= more
    return found


def _citing(ledger: Ledger, affected: Affected, where: str) -> dict[str, str]:
    cites = f"id IN (SELECT operation_id FROM sources WHERE entry_id {AMONG})"
    rows = ledger.all(f"SELECT id, content FROM operations WHERE {where} AND {cites}", sorted(affected.entries))
    return {row["id"]: row["content"] for row in rows if row["id"] not in affected.operations}


def _reword(ledger: Ledger, affected: Affected) -> None:
    for core_id, words in affected.rewordings.items():
        ledger.run("UPDATE cores SET content = ?, version = version + 1 WHERE id = ?", words, core_id)
        ledger.run("DELETE FROM wordings WHERE core_id = ?", core_id)
        shared.forget_wording(ledger, core_id)
        effects.make_stale(ledger, core_id, "reworded")


def _unlink(ledger: Ledger, affected: Affected) -> None:
    core_ids, entry_ids = sorted(affected.cores), sorted(affected.entries)
    neighbours = set(ledger.column(f"SELECT core_id FROM evidence WHERE entry_id {AMONG}", entry_ids)) - affected.cores
    for table in ("evidence", "sources", "decisions"):
        ledger.run(f"DELETE FROM {table} WHERE entry_id {AMONG}", entry_ids)
    for table in ("wordings", "evidence"):
        ledger.run(f"DELETE FROM {table} WHERE core_id {AMONG}", core_ids)
    for core_id in neighbours:
        effects.retime(ledger, core_id)
        supported = ledger.column("SELECT quote FROM evidence WHERE core_id = ?", core_id)
        traces = Traces(affected.texts, [*supported, ledger.value("SELECT content FROM cores WHERE id = ?", core_id)])
        for version, words in ledger.all("SELECT version, content FROM wordings WHERE core_id = ?", core_id):
            if traces.found_in(words):
                ledger.run("DELETE FROM wordings WHERE core_id = ? AND version = ?", core_id, version)
                shared.forget_wording(ledger, core_id, words)
    for core_id in core_ids:
        effects.make_stale(ledger, core_id, "forgotten")
        # What it outdated stays history, of whatever outdated it in turn.
        successor = ledger.value("SELECT superseded_by FROM cores WHERE id = ?", core_id)
        if successor:
            ledger.run("UPDATE cores SET superseded_by = ? WHERE superseded_by = ?", successor, core_id)


def _unapproved_holders(ledger: Ledger, affected: Affected, traces: Traces, linked: set[str]) -> set[str]:
    """Those that took words along a link, and those that cite nothing and are an exact copy."""
    rows = ledger.all(
        "SELECT id, content, scope, id IN (SELECT operation_id FROM sources) AS cites FROM operations "
        "WHERE status != 'approved'"
    )
    forgotten = {spelling.key(statement) for statement in affected.statements}
    scoped = (f"SELECT scope FROM {table} WHERE flagged IS NOT NULL" for table in ("cores", "entries", "intents"))
    scopes = ledger.column(" UNION ".join(scoped))
    holders = set()
    for row in rows:
        is_copy = not row["cites"] and row["scope"] in scopes and spelling.key(row["content"]) in forgotten
        if is_copy or (row["id"] in linked and traces.found_in(row["content"])):
            holders.add(row["id"])
    return holders


def _drafts_of(ledger: Ledger, operation_ids: Iterable[str]) -> list[str]:
    return ledger.column(
        f"SELECT DISTINCT draft_id FROM operations WHERE draft_id IS NOT NULL AND id {AMONG}", sorted(operation_ids)
    )


def _delete_operations(ledger: Ledger, operation_ids: list[str]) -> None:
    held = f"SELECT entry_id FROM sources JOIN operations ON id = operation_id WHERE {OPEN} AND id {AMONG}"
    released = ledger.column(held, operation_ids)
    drafted_in = _drafts_of(ledger, operation_ids)
    ledger.run(f"DELETE FROM operations WHERE id {AMONG}", operation_ids)
    # A backup from before the approval knows the words by the operation's id alone.
    ledger.run(
        "INSERT OR IGNORE INTO tombstones SELECT value, 'operation', ?, ? FROM json_each(?)",
        _GONE,
        now(),
        operation_ids,
    )
    emptied = "NOT EXISTS (SELECT 1 FROM operations WHERE draft_id = drafts.id)"
    ledger.run(f"DELETE FROM drafts WHERE id {AMONG} AND {emptied}", drafted_in)
    entries.settle(ledger, released)


def _clean_operations(ledger: Ledger, affected: Affected, traces: Traces, operation_ids: set[str]) -> None:
    """These stay, without what was said about them. An approved one can still be undone."""
    for operation in drafts.operations(ledger, f"operations.id {AMONG}", sorted(operation_ids)):
        content, changed = operation.content, {*affected.cores, *affected.rewordings}
        if traces.found_in(content) or (operation.status == "approved" and operation.core_id in changed):
            content = ledger.value("SELECT content FROM cores WHERE id = ?", operation.core_id) or BLANK
        reworded = changed.intersection(operation.target_ids) or traces.found_in(operation.restated)
        ledger.update(
            "operations",
            operation.id,
            content=content,
            restated=None if reworded else operation.restated,
            rationale="Its rationale was removed, as it drew on a record that was purged.",
            warnings=[],
            dropped=[],
            critique=operation.critique if operation.awaits_redraft else operation.critique and BLANK,
            before_edit=dict.fromkeys(operation.before_edit, BLANK),
        )


def _drop_topics(ledger: Ledger, labels: list[str], operation_ids: set[str]) -> None:
    """A core or an operation only inherits its topic. It keeps one that an entry which stays has too."""
    inherited = f"topic {AMONG} AND topic NOT IN (SELECT topic FROM entries WHERE flagged IS NULL AND topic NOT NULL)"
    theirs = f"SELECT core_id FROM operations WHERE id {AMONG}"
    values = (labels, sorted(operation_ids))
    ledger.run(f"UPDATE cores SET topic = NULL WHERE {inherited} AND flagged IS NULL AND id IN ({theirs})", *values)
    ledger.run(f"UPDATE operations SET topic = NULL WHERE {inherited} AND id {AMONG}", *values)


def _delete_calls(ledger: Ledger, affected: Affected, quoting: set[str]) -> list[str]:
    whole = [json.dumps(text, ensure_ascii=False)[1:-1] for text in affected.statements]
    deleted: list[str] = ledger.column(
        f"SELECT id FROM calls WHERE id {AMONG} OR EXISTS "
        "(SELECT 1 FROM json_each(?) WHERE instr(prompt, value) OR instr(reply, value))",
        sorted(quoting),
        [text for text in whole if len(text) >= _SHORTEST_SOUGHT_IN_CALLS],
    )
    ledger.run(f"DELETE FROM calls WHERE id {AMONG}", deleted)
    return deleted


def _drop_links(ledger: Ledger, record_ids: list[str]) -> None:
    for table, *columns in (
        ("quotes", "owner_id", "record_id"),
        ("conflicts", "first_id", "second_id"),
        ("graph_edges", "first_id", "second_id"),
        ("graph_nodes", "id"),
    ):
        for column in columns:
            ledger.run(f"DELETE FROM {table} WHERE {column} {AMONG}", record_ids)


def redact(ledger: Ledger, affected: Affected) -> Traces:
    """Afterwards only the flagged rows themselves hold the words. Gives what to recognise those by."""
    siblings = _citing(ledger, affected, OPEN)
    affected.operations |= {i for i, words in siblings.items() if any(repeats(words, s) for s in affected.statements)}
    affected.operations |= set(_citing(ledger, affected, f"status != 'approved' AND NOT {OPEN}"))
    linked = _quoting(ledger, affected.records | affected.operations | set(affected.rewordings))
    parts = remainders.keep_other_facts(ledger, affected)
    _reword(ledger, affected)
    _unlink(ledger, affected)
    staying = [words for operation_id, words in siblings.items() if operation_id not in affected.operations]
    staying += ledger.column("SELECT DISTINCT topic FROM entries WHERE flagged IS NULL AND topic IS NOT NULL")
    staying += [words for _, _, words in kept_texts(ledger)]
    traces = Traces(affected.texts, [*staying, *side_text.ids_among(ledger, affected.texts)], affected.labels)
    affected.operations |= _unapproved_holders(ledger, affected, traces, linked)
    criticised = ledger.all("SELECT id, critique FROM operations WHERE critique IS NOT NULL")
    quoted_in_critique = {row["id"] for row in criticised if traces.found_in(row["critique"], Strength.COPY)}
    linked |= _quoting(ledger, affected.operations | quoted_in_critique)
    touched = linked | affected.operations
    cited = ledger.column(f"SELECT entry_id FROM sources WHERE operation_id {AMONG}", sorted(touched))
    near = {*touched, *affected.records, *cited, *_drafts_of(ledger, touched)}
    _delete_operations(ledger, sorted(affected.operations))
    _clean_operations(ledger, affected, traces, linked)
    _drop_topics(ledger, affected.labels, linked)
    affected.blanked = side_text.redact(ledger, traces, near)
    _drop_links(ledger, [*affected.records, *affected.operations, *_delete_calls(ledger, affected, linked)])
    entries.settle(ledger, parts)
    briefs.use_up(ledger)
    return traces
