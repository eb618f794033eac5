"""Cores that hold for a limited time. One whose end has come is history, with no successor."""

from ...base.times import now
from ..store.ledger import Ledger

_DUE = "SELECT id FROM cores WHERE status = 'current' AND ends_at <= ?"


def end_due(ledger: Ledger) -> int:
    """Gives how many ended. When none is due it only reads, so every reader can afford it."""
    due: list[str] = []
    while ledger.value(_DUE, now()):
        from . import effects

        with ledger.caching():
            due = ledger.column(_DUE, now())
            for core_id in due:
                effects.end(ledger, core_id)
    return len(due)
