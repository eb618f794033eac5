"""Memory as it stood before a draft, copied into a scratch ledger. What has been forgotten since stays behind."""

from collections.abc import Sequence
from datetime import datetime

from ..store.ledger import AMONG, Ledger
from . import Draft, drafts, sleeps


def _copy(home: Ledger, copy: Ledger, table: str, where: str, *values: object, **changes: object) -> None:
    for row in home.all(f"SELECT * FROM {table} WHERE {where} ORDER BY rowid", *values):
        copy.insert(table, "INSERT OR IGNORE", **dict(row) | changes)


def _copy_cores(home: Ledger, copy: Ledger, draft: Draft, moment: datetime) -> None:
    stood = f"scope {AMONG} AND flagged IS NULL AND created_at <= ?2 AND coalesce(superseded_at > ?2, 1)"
    for row in home.all(
        f"SELECT * FROM cores WHERE {stood} ORDER BY rowid", [op.scope for op in draft.operations], moment
    ):
        said = home.value(
            "SELECT content FROM wordings WHERE core_id = ? AND replaced_at > ? ORDER BY version", row["id"], moment
        )
        newest = home.all(
            "SELECT observed_at, arrival FROM evidence JOIN entries ON entries.id = entry_id "
            "JOIN operations ON operations.id = operation_id WHERE evidence.core_id = ? AND decided_at <= ? "
            "ORDER BY observed_at DESC, arrival DESC LIMIT 1",
            row["id"],
            moment,
        )
        then = {"content": said or row["content"], "status": "current", "superseded_at": None, "superseded_by": None}
        copy.insert("cores", **dict(row) | then | (dict(newest[0]) if newest else {}))
        for embedded in home.all("SELECT embedder, vector, id, content FROM documents WHERE id = ?", row["id"]):
            copy.run("UPDATE documents SET (embedder, vector) = (?, ?) WHERE id = ? AND content = ?", *embedded)


def _copy_entries(home: Ledger, copy: Ledger, entry_ids: Sequence[str]) -> None:
    kept = f"id {AMONG} AND status != 'aged' AND flagged IS NULL"
    _copy(home, copy, "entries", kept, entry_ids, status="short", outcome=None, reason=None)


def copy_before_sleep(home: Ledger, copy: Ledger, draft: Draft) -> None:
    """The cores, entries and briefs that the draft's sleep began with."""
    started = sleeps.get(home, str(draft.sleep_id)).started_at
    _copy_cores(home, copy, draft, started)
    gathered = [decision.entry_id for decision in sleeps.decisions(home, "sleep_id = ?", draft.sleep_id)]
    _copy_entries(home, copy, gathered + [source.entry_id for op in draft.operations for source in op.sources])
    in_force = "created_at <= ?1 AND coalesce(consumed_at > ?1, 1)"
    _copy(home, copy, "briefs", in_force, started, chain_id=None, consumed_at=None)


def copy_before_redraft(home: Ledger, copy: Ledger, draft: Draft) -> None:
    """The cores, and the draft's earlier attempts, the last of which await their redraft again."""
    _copy_cores(home, copy, draft, draft.created_at)
    earlier = [attempt for operation in draft.operations for attempt in drafts.earlier_attempts(home, operation)]
    _copy_entries(home, copy, [source.entry_id for attempt in earlier for source in attempt.sources])
    line = [attempt.id for attempt in earlier]
    cited = copy.column("SELECT id FROM entries")
    _copy(home, copy, "drafts", f"id {AMONG}", [attempt.draft_id for attempt in earlier])
    _copy(home, copy, "operations", f"id {AMONG}", line)
    _copy(home, copy, "targets", f"operation_id {AMONG}", line)
    _copy(home, copy, "sources", f"operation_id {AMONG} AND entry_id {AMONG}", line, cited)
    denied = [operation.previous_id for operation in draft.operations]
    copy.run(f"UPDATE operations SET awaits_redraft = 1 WHERE id {AMONG}", denied)
