"""Narrowing a search by time and topic. Times are when things were observed, not when they were approved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from ...base.errors import InvalidInput
from ...base.times import aware, now, parse_past, through_the_day
from ..store.ledger import AMONG, Ledger

_OWN_ENTRIES = "evidence JOIN entries AS own ON own.id = entry_id WHERE core_id = {0}.id AND NOT carried"
_BEGAN = f"coalesce((SELECT min(own.observed_at) FROM {_OWN_ENTRIES}), {{0}}.observed_at)"
_RETRACTED = (
    "SELECT max(observed_at) FROM operations JOIN sources ON operation_id = operations.id "
    "JOIN entries ON entries.id = entry_id "
    "WHERE core_id = cores.id AND kind = 'retire' AND operations.status = 'approved' AND value = 0"
)
_REPLACED = f"SELECT {_BEGAN.format('next')} FROM cores AS next WHERE next.id = cores.superseded_by"
_OUTDATED = f"iif(status = 'current', NULL, coalesce(({_REPLACED}), ({_RETRACTED}), ends_at, superseded_at, 0))"


@dataclass(frozen=True, kw_only=True)
class Filters:
    since: datetime | None = None
    until: datetime | None = None
    topic: str | None = None
    as_of: datetime | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and aware(self.since) > aware(self.until):
            raise InvalidInput("The time `since` is later than the time `until`.")

    @classmethod
    def from_words(cls, *, since: str | None, until: str | None, topic: str | None, as_of: str | None) -> Self:
        """Each time is a time, a date, which includes its whole day, or a span before now such as 2w."""
        return cls(
            since=parse_past(since) if since else None,
            until=through_the_day(parse_past(until), until) if until else None,
            topic=topic,
            as_of=through_the_day(parse_past(as_of), as_of) if as_of else None,
        )

    def __bool__(self) -> bool:
        return bool(self.since or self.until or self.topic or self.as_of)


def _seconds(moment: datetime | None, otherwise: float) -> float:
    return aware(moment).timestamp() if moment else otherwise


def _spellings(ledger: Ledger, topic: str) -> list[str]:
    """SQLite folds the case of ASCII alone."""
    known = ledger.column("SELECT topic FROM cores UNION SELECT topic FROM entries UNION SELECT topic FROM intents")
    return [each for each in known if each and each.casefold() == topic.strip().casefold()]


def _cores(ledger: Ledger, filters: Filters, scopes: Sequence[str], history: bool) -> list[str]:
    """A core has the times and topics of all of its own evidence."""
    evidence = f"SELECT 1 FROM {_OWN_ENTRIES.format('cores')}"
    conditions = [f"scope {AMONG}"]
    values: list[object] = [scopes]
    if filters.since or filters.until:
        conditions.append(f"(observed_at BETWEEN ? AND ? OR EXISTS ({evidence} AND own.observed_at BETWEEN ? AND ?))")
        values += [_seconds(filters.since, -math.inf), _seconds(filters.until, math.inf)] * 2
    if filters.topic:
        conditions.append(f"(topic {AMONG} OR EXISTS ({evidence} AND own.topic {AMONG}))")
        values += [_spellings(ledger, filters.topic)] * 2
    if filters.as_of:
        conditions.append(f"{_BEGAN.format('cores')} <= ?")
        values.append(aware(filters.as_of))
    if filters.as_of and not history:
        conditions.append(f"coalesce({_OUTDATED} > ?, 1) AND coalesce(ends_at > ?, 1)")
        values += [aware(filters.as_of)] * 2
    elif not history:
        conditions.append("status = 'current'")
    return ledger.column(f"SELECT id FROM cores WHERE {' AND '.join(conditions)}", *values)


def passing(ledger: Ledger, filters: Filters, scopes: Sequence[str], *, history: bool) -> set[str]:
    """The ids of the cores, short-term entries and open intents that the filters let through."""
    found = set(_cores(ledger, filters, scopes, history))
    earliest = _seconds(filters.since, -math.inf)
    latest = min(_seconds(filters.until, math.inf), _seconds(filters.as_of, math.inf))
    topics = _spellings(ledger, filters.topic) if filters.topic else []
    for table, status, time in (("entries", "short", "observed_at"), ("intents", "open", "created_at")):
        query = (
            f"SELECT id FROM {table} WHERE status = ? AND scope {AMONG} AND {time} BETWEEN ? AND ? "
            f"AND (? OR topic {AMONG})"
        )
        found.update(ledger.column(query, status, scopes, earliest, latest, not filters.topic, topics))
    return found


def has_ended(ends_at: datetime | None, filters: Filters) -> bool:
    return ends_at is not None and ends_at <= aware(filters.as_of or now())
