"""Which cores have been of use. Reading memory must never wait for a writer, so a count may be lost."""

from collections.abc import Sequence
from datetime import timedelta

from ...base.times import now
from ..store.ledger import AMONG, Ledger
from . import Core, cores

_FADE = 0.9


def count(ledger: Ledger, core_ids: Sequence[str]) -> None:
    if core_ids:
        with ledger.unless_busy():
            ledger.run(
                f"INSERT INTO uses (core_id, recent, used_at) SELECT id, 1, ? FROM cores WHERE id {AMONG} "
                "ON CONFLICT DO UPDATE SET recent = recent + 1, used_at = excluded.used_at",
                now(),
                list(core_ids),
            )


def take_stock(ledger: Ledger) -> None:
    """At a sleep. Old uses fade only as new ones come, so a holiday changes nothing."""
    with ledger.transaction():
        if ledger.value("SELECT 1 FROM uses WHERE recent"):
            ledger.run("UPDATE uses SET total = total * ? + recent, recent = 0", _FADE)
        ledger.run("UPDATE uses SET priority = 0 WHERE priority > 0")


def put_first(ledger: Ledger, core_ids: Sequence[str]) -> None:
    """Until the next sleep, unless a person has put it last."""
    ledger.run(
        "INSERT INTO uses (core_id, priority) SELECT value, 1 FROM json_each(?) WHERE 1 "
        "ON CONFLICT DO UPDATE SET priority = 1 WHERE priority = 0",
        core_ids,
    )


def put_last(ledger: Ledger, core_id: str, is_last: bool) -> None:
    query = "INSERT INTO uses (core_id, priority) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET priority = ?2"
    ledger.run(query, core_id, -1 if is_last else 0)


def lately(ledger: Ledger, span: timedelta, most: int) -> list[Core]:
    """The cores that any process has lately handed to an assistant."""
    latest = "SELECT core_id FROM uses WHERE used_at > ? ORDER BY used_at DESC LIMIT ?"
    return cores.select(ledger, f"id IN ({latest}) AND flagged IS NULL", now() - span, most)
