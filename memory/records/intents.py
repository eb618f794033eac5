"""Near-term memory: things to do later."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args

from ...base.errors import InvalidInput, NotFound, Refused
from ...base.times import aware, now, parse_future, parse_time
from ..store import ids
from ..store.admission import admit, admit_data, admit_optional
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import Intent, TriggerType


def select(ledger: Ledger, where: str, *values: object) -> list[Intent]:
    def intent(row: Any) -> Intent:
        lapsed = row["status"] == "open" and (row["expires_at"] or float("inf")) <= now().timestamp()
        status = "expired" if lapsed else row["status"]
        trigger = row["trigger_type"]
        reached = trigger == "always" or (trigger == "time" and parse_time(row["trigger_value"]) <= now())
        return load(Intent, row, status=status, due=status == "open" and reached)

    return [intent(row) for row in ledger.all(f"SELECT * FROM intents WHERE {where} ORDER BY rowid", *values)]


def get(ledger: Ledger, intent_id: str) -> Intent:
    for intent in select(ledger, "id = ?", intent_id):
        return intent
    raise NotFound(f"No intent has the id {intent_id}.")


def add(
    ledger: Ledger,
    content: str,
    *,
    scope: str,
    topic: str | None = None,
    trigger_type: str = "always",
    trigger_value: str | None = None,
    expires_at: datetime | None = None,
    source: str = "user",
    intent_id: str | None = None,
    extra: dict[str, Any] | None = None,
) -> Intent:
    if trigger_type not in get_args(TriggerType):
        raise InvalidInput(f"The trigger must be always, time or event, not {trigger_type!r}.")
    value = None if trigger_type == "always" else admit(trigger_value or "", f"trigger's {trigger_type}")
    admit_data([intent_id, source, extra], "intent's id or details")
    intent_id = ids.checked(intent_id or ids.new_id())
    with ledger.transaction():
        kind = ids.kind_of(ledger, intent_id)
        if kind is None:
            ledger.insert(
                "intents",
                id=intent_id,
                content=admit(content, "intent"),
                topic=admit_optional(topic, "topic"),
                scope=scope,
                source=source,
                trigger_type=trigger_type,
                trigger_value=parse_future(value).isoformat() if value and trigger_type == "time" else value,
                expires_at=expires_at and aware(expires_at),
                created_at=now(),
                extra=extra or {},
            )
        elif kind == "tombstone":
            raise Refused(f"The id {intent_id} was purged, and cannot be used again.")
        elif kind != "intent":
            raise InvalidInput(f"The id {intent_id} already belongs to another record.")
        return get(ledger, intent_id)


def complete(ledger: Ledger, intent_id: str) -> Intent:
    with ledger.transaction():
        intent = get(ledger, intent_id)
        if intent.flagged:
            raise Refused(f"Intent {ids.short(intent_id)} is flagged for purging.")
        if intent.completed_at:
            raise Refused(f"Intent {ids.short(intent_id)} is already completed.")
        ledger.update("intents", intent_id, status="completed", completed_at=now())
        return get(ledger, intent_id)


def expire(ledger: Ledger) -> int:
    """One that was expired by a clock that ran ahead is open again."""
    ledger.run("UPDATE intents SET status = 'open' WHERE status = 'expired' AND expires_at > ?", now())
    return ledger.run("UPDATE intents SET status = 'expired' WHERE status = 'open' AND expires_at <= ?", now())


def is_completed_text(ledger: Ledger, text: str) -> bool:
    """Whether this is the topic of a completed intent, its words, or the record made of them."""
    done = ledger.all("SELECT content, topic FROM intents WHERE status = 'completed'")
    said = re.sub(r"^Done on [\d-]{10}: ", "", text)
    return any(said == content or text == topic for content, topic in done)


def by_ids(ledger: Ledger, intent_ids: Sequence[str]) -> list[Intent]:
    return select(ledger, f"id {AMONG} AND flagged IS NULL", intent_ids)


def in_scopes(ledger: Ledger, scopes: Sequence[str], *, history: bool = False) -> list[Intent]:
    """Oldest first. `history` adds the completed and the expired."""
    found = select(ledger, f"scope {AMONG} AND flagged IS NULL AND (? OR status = 'open')", scopes, history)
    return [intent for intent in found if history or intent.status == "open"]


def set_completed(ledger: Ledger, intent_id: str, at: datetime) -> None:
    """For one that was completed elsewhere. One that is no longer open stays as it is."""
    completing = "UPDATE intents SET status = 'completed', completed_at = ? WHERE id = ? AND status = 'open'"
    ledger.run(completing, at, intent_id)


def set_recorded(ledger: Ledger, intent_id: str) -> None:
    ledger.update("intents", intent_id, status="recorded", failure=None)


def set_failure(ledger: Ledger, intent_id: str, failure: str) -> None:
    ledger.update("intents", intent_id, failure=failure)


def failures(ledger: Ledger) -> list[tuple[str, str]]:
    """The id of each completed intent that a sleep could not record, and why."""
    rows = ledger.all("SELECT id, failure FROM intents WHERE failure IS NOT NULL AND flagged IS NULL ORDER BY rowid")
    return [(intent_id, failure) for intent_id, failure in rows]
