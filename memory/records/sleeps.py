"""The record of each sleep: its outcome, its decisions, its graph and its model calls."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from ...base.times import now
from ..store import ids
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import Call, Decision, Sleep
from .drafts import link_quotes
from .forgotten import SHOWN

_CLOCK_DRIFT = timedelta(hours=1)


def begin(ledger: Ledger, model: str) -> str:
    """The caller holds the sleep lock, so any sleep still marked as running has died."""
    sleep_id = ids.new_id()
    with ledger.transaction():
        ledger.run("UPDATE sleeps SET status = 'interrupted' WHERE status = 'running'")
        ledger.insert("sleeps", id=sleep_id, model=model, status="running", started_at=now())
    return sleep_id


def finish(ledger: Ledger, sleep_id: str, status: str, counts: Mapping[str, float], error: str | None = None) -> Sleep:
    ledger.update("sleeps", sleep_id, status=status, counts=dict(counts), error=error, finished_at=now())
    return select(ledger, "id = ?", sleep_id)[0]


def select(ledger: Ledger, where: str, *values: object, limit: int = -1) -> list[Sleep]:
    """Newest first."""
    rows = ledger.all(f"SELECT * FROM sleeps WHERE {where} ORDER BY rowid DESC LIMIT ?", *values, limit)
    return [load(Sleep, row) for row in rows]


def decide(ledger: Ledger, sleep_id: str, decision: Decision) -> None:
    """An entry that was forgotten, promoted or removed while the sleep ran is passed over."""
    if ledger.run(
        "UPDATE entries SET outcome = ?, reason = ? WHERE id = ? AND status = 'short' AND flagged IS NULL",
        decision.outcome,
        decision.reason,
        decision.entry_id,
    ):
        ledger.insert("decisions", "REPLACE", sleep_id=sleep_id, **vars(decision))


def decisions(ledger: Ledger, where: str, *values: object) -> list[Decision]:
    return [load(Decision, row) for row in ledger.all(f"SELECT * FROM decisions WHERE {where} ORDER BY rowid", *values)]


def save_graph(ledger: Ledger, topics: Mapping[str, int], edges: Iterable[tuple[str, str, float]]) -> None:
    ledger.run("DELETE FROM graph_nodes")
    ledger.run("DELETE FROM graph_edges")
    for record_id, topic in topics.items():
        ledger.insert("graph_nodes", id=record_id, topic=topic)
    for first, second, weight in edges:
        ledger.insert("graph_edges", first_id=first, second_id=second, weight=weight)


def calls(ledger: Ledger, where: str, *values: object) -> list[Call]:
    return [load(Call, row) for row in ledger.all(f"SELECT * FROM calls WHERE {where} ORDER BY rowid", *values)]


def recall_reply(ledger: Ledger, call_id: str, quoted: Iterable[str]) -> str | None:
    """The reply on record. It is linked to these records too, so that purging any of them takes it along."""
    reply: str | None = ledger.value("SELECT reply FROM calls WHERE id = ?", call_id)
    if reply is not None:
        link_quotes(ledger, call_id, quoted)
    return reply


def record_call(ledger: Ledger, call: Call, quoted: Iterable[str]) -> None:
    """A call that quotes a record forgotten in the meantime is not kept."""
    quoted = list(quoted)
    with ledger.transaction():
        gone = ("tombstones WHERE", "entries WHERE flagged IS NOT NULL AND", "cores WHERE flagged IS NOT NULL AND")
        if not any(ledger.value(f"SELECT 1 FROM {rows} id {AMONG}", quoted) for rows in gone):
            ledger.insert("calls", "REPLACE", **vars(call))
            link_quotes(ledger, call.id, quoted)


def expire_calls(ledger: Ledger, days: float) -> int:
    with ledger.transaction():
        old = ledger.column("SELECT id FROM calls WHERE created_at < ?", now() - timedelta(days=days))
        ledger.run(f"DELETE FROM calls WHERE id {AMONG}", old)
        ledger.run(f"DELETE FROM quotes WHERE owner_id {AMONG}", old)
    return len(old)


def latest(ledger: Ledger) -> Sleep | None:
    return next(iter(select(ledger, "1", limit=1)), None)


def get(ledger: Ledger, sleep_id: str) -> Sleep:
    return select(ledger, "id = ?", sleep_id)[0]


def any_since(ledger: Ledger, moment: datetime) -> bool:
    """One that began in the future was timed by a wrong clock, and does not count."""
    return bool(select(ledger, "started_at BETWEEN ? AND ?", moment, max(moment, now()) + _CLOCK_DRIFT, limit=1))


def set_counts(ledger: Ledger, sleep_id: str, counts: Mapping[str, float]) -> None:
    ledger.update("sleeps", sleep_id, counts=dict(counts))


def decisions_on(ledger: Ledger, sleep_id: str, entry_ids: Sequence[str]) -> list[Decision]:
    return decisions(ledger, f"sleep_id = ? AND entry_id {AMONG}", sleep_id, entry_ids)


def calls_of(ledger: Ledger, sleep_id: str | None) -> list[Call]:
    """By default, of the latest sleep that made any. Those that quote a forgotten record are left out."""
    sleep_id = sleep_id or ledger.value("SELECT sleep_id FROM calls ORDER BY created_at DESC")
    return calls(ledger, f"sleep_id IS ? AND {SHOWN}", sleep_id)


def replies(ledger: Ledger) -> list[tuple[str, str, list[str]]]:
    """Of each call that quotes a record: its id, its reply and the ids that it quotes."""
    query = "SELECT id, reply, json_group_array(record_id) FROM calls JOIN quotes ON owner_id = id GROUP BY id"
    return [(call_id, reply, json.loads(quoted)) for call_id, reply, quoted in ledger.all(query)]
