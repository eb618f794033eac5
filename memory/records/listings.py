"""Lists that may be long, to count or to read a page at a time. None holds what has been forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.times import now
from ..store.ledger import AMONG, Ledger
from . import Outcome
from .cores import CURRENT
from .drafts import POSTED
from .entries import OPEN
from .forgotten import SHOWN

Scopes = Sequence[str] | None
"""None is every scope."""
_IN_SCOPES = "(?1 IS NULL OR scope IN (SELECT value FROM json_each(?1)))"
_NEWEST_FIRST = "observed_at DESC, arrival DESC, rowid DESC"
_DUE_ON = "CASE trigger_type WHEN 'time' THEN julianday(trigger_value) WHEN 'always' THEN julianday('now') END"
_MOST_DUE_FIRST = f"status != 'open', {_DUE_ON} NULLS LAST, rowid DESC"


@dataclass(frozen=True)
class Listing:
    _rows: str
    _values: tuple[object, ...] = ()
    _order: str = "rowid DESC"

    def count(self, ledger: Ledger) -> int:
        return int(ledger.value(f"SELECT count(*) FROM {self._rows}", *self._values))

    def ids(self, ledger: Ledger, limit: int = -1, offset: int = 0) -> list[str]:
        query = f"SELECT id FROM {self._rows} ORDER BY {self._order} LIMIT ? OFFSET ?"
        return ledger.column(query, *self._values, limit, offset)


def short_term(scopes: Scopes = None, *, history: bool = False) -> Listing:
    rows = f"entries WHERE {_IN_SCOPES} AND (status = 'short' OR (? AND status = 'filed')) AND {SHOWN}"
    return Listing(rows, (scopes, history), _NEWEST_FIRST)


def latest_on_topic(scopes: Sequence[str], topic: str) -> Listing:
    """Short-term entries whose topic holds this text, the last to arrive first."""
    on_topic = "instr(lower(coalesce(topic, '')), lower(?))"
    rows = f"entries WHERE status = 'short' AND scope {AMONG} AND {on_topic} AND {SHOWN}"
    return Listing(rows, (scopes, topic), "arrival DESC")


def unslept() -> Listing:
    return Listing(f"entries WHERE status = 'short' AND outcome IS NULL AND {SHOWN}")


def failed() -> Listing:
    return Listing(f"entries WHERE status = 'short' AND outcome = 'failed' AND {SHOWN}")


def filed() -> Listing:
    return Listing(f"entries WHERE status = 'filed' AND {SHOWN}")


def evidence(core_id: str) -> Listing:
    rows = f"entries WHERE id IN (SELECT entry_id FROM evidence WHERE core_id = ?) AND {SHOWN}"
    return Listing(rows, (core_id,), _NEWEST_FIRST)


def decided(sleep_id: str, outcome: Outcome | None) -> Listing:
    """The entries that a sleep gave this outcome, or any."""
    decisions = "SELECT entry_id FROM decisions WHERE sleep_id = ? AND outcome = coalesce(?, outcome)"
    return Listing(f"entries WHERE id IN ({decisions}) AND {SHOWN}", (sleep_id, outcome), "observed_at, arrival")


def near_term(scopes: Scopes = None, *, history: bool = False) -> Listing:
    is_open = "status = 'open' AND (expires_at IS NULL OR expires_at > ?)"
    rows = f"intents WHERE {_IN_SCOPES} AND (? OR ({is_open})) AND {SHOWN}"
    return Listing(rows, (scopes, history, now()), _MOST_DUE_FIRST)


def long_term(scopes: Scopes = None, *, history: bool = False) -> Listing:
    kept = "flagged IS NULL" if history else CURRENT
    return Listing(f"cores WHERE {_IN_SCOPES} AND {kept}", (scopes,), _NEWEST_FIRST)


def briefs(scopes: Scopes = None, *, history: bool = False) -> Listing:
    return Listing(f"briefs WHERE {_IN_SCOPES} AND (? OR consumed_at IS NULL)", (scopes, history))


def sleeps() -> Listing:
    return Listing("sleeps")


def drafts() -> Listing:
    return Listing("drafts")


def operations(draft_id: str) -> Listing:
    return Listing(f"operations WHERE draft_id = ? AND {SHOWN}", (draft_id,), "position")


def pending() -> Listing:
    return Listing(f"operations WHERE {OPEN} AND status = 'pending' AND {SHOWN}", (), "rowid")


def awaiting_redraft(*, posted: bool = True) -> Listing:
    """Without `posted`, leaves out what another consolidator must redraft."""
    elsewhere = f"EXISTS (SELECT 1 FROM drafts WHERE drafts.id = draft_id AND {POSTED})"
    return Listing(f"operations WHERE {OPEN} AND awaits_redraft AND (? OR NOT {elsewhere})", (posted,))
