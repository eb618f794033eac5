"""Running a past sleep or redraft again, on a scratch copy of memory as it then stood."""

import time
from collections.abc import Sequence

from ...base.errors import Refused
from ...memory.records import Draft, Operation, drafts, sleeps
from ...memory.store import ids
from ...memory.store.ledger import AMONG, Ledger
from ..night import Night
from ..redraft.run import redraft
from ..sleep.run import sleep
from .reports import Difference, Replay
from .scenarios import scratch


def _copy(home: Ledger, copy: Ledger, table: str, where: str, *values: object, **changes: object) -> None:
    for row in home.all(f"SELECT * FROM {table} WHERE {where} ORDER BY rowid", *values):
        copy.insert(table, "INSERT OR IGNORE", **dict(row) | changes)


def _copy_cores(home: Ledger, copy: Ledger, draft: Draft, moment: object) -> None:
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


def _rerun_sleep(home: Ledger, trial: Night, draft: Draft) -> list[Operation]:
    started = sleeps.select(home, "id = ?", draft.sleep_id)[0].started_at
    _copy_cores(home, trial.ledger, draft, started)
    gathered = [decision.entry_id for decision in sleeps.decisions(home, "sleep_id = ?", draft.sleep_id)]
    _copy_entries(home, trial.ledger, gathered + [source.entry_id for op in draft.operations for source in op.sources])
    in_force = "created_at <= ?1 AND coalesce(consumed_at > ?1, 1)"
    _copy(home, trial.ledger, "briefs", in_force, started, chain_id=None, consumed_at=None)
    return [operation for again in sleep(trial).drafts for operation in again.operations]


def _rerun_redraft(home: Ledger, trial: Night, draft: Draft) -> list[Operation]:
    _copy_cores(home, trial.ledger, draft, draft.created_at)
    earlier = [attempt for operation in draft.operations for attempt in drafts.earlier_attempts(home, operation)]
    _copy_entries(home, trial.ledger, [source.entry_id for attempt in earlier for source in attempt.sources])
    line, cited = [attempt.id for attempt in earlier], trial.ledger.column("SELECT id FROM entries")
    _copy(home, trial.ledger, "drafts", f"id {AMONG}", [attempt.draft_id for attempt in earlier])
    _copy(home, trial.ledger, "operations", f"id {AMONG}", line)
    _copy(home, trial.ledger, "targets", f"operation_id {AMONG}", line)
    _copy(home, trial.ledger, "sources", f"operation_id {AMONG} AND entry_id {AMONG}", line, cited)
    trial.ledger.run(
        f"UPDATE operations SET awaits_redraft = 1 WHERE id {AMONG}", [op.previous_id for op in draft.operations]
    )
    return [operation for again in redraft(trial).drafts for operation in again.operations]


def _differences(before: Sequence[Operation], after: Sequence[Operation]) -> list[Difference]:
    """Two operations are matched by the words that they rest on."""

    def shared(old: Operation, new: Operation) -> tuple[int, int]:
        return len(set(old.sources) & set(new.sources)), len(set(old.source_ids) & set(new.source_ids))

    found, unmatched = [], list(after)
    for old in before:
        new = max(unmatched, key=lambda new: shared(old, new), default=None)
        if new is None or not any(shared(old, new)):
            found.append(Difference(before=old, after=None, change="gone"))
            continue
        unmatched.remove(new)
        drafted = {
            name: old.before_edit.get(name, getattr(old, name))
            for name in ("kind", "target_ids", "content", "restated")
        }
        if (drafted["kind"], tuple(drafted["target_ids"]), set(old.source_ids)) != (
            new.kind,
            new.target_ids,
            set(new.source_ids),
        ):
            found.append(Difference(before=old, after=new, change="changed"))
        else:
            same = (drafted["content"], drafted["restated"]) == (new.content, new.restated)
            found.append(Difference(before=old, after=new, change="same" if same else "reworded"))
    return found + [Difference(before=None, after=new, change="new") for new in unmatched]


def replay(night: Night, draft: Draft) -> Replay:
    rerun = {"sleep": _rerun_sleep, "redraft": _rerun_redraft}.get(draft.source)
    if rerun is None:
        raise Refused(f"Draft {ids.short(draft.id)} did not come from a sleep or a redraft, so it cannot be replayed.")
    started = time.monotonic()
    with scratch(night) as trial:
        trial.progress = night.progress
        again = rerun(night.ledger, trial, draft)
    return Replay(
        draft_id=draft.id,
        model=night.model,
        prompt_version=night.prompt_version,
        differences=tuple(_differences(draft.operations, again)),
        seconds=round(time.monotonic() - started, 2),
    )
