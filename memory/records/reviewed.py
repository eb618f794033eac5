"""What reviewers have decided, for those who learn from it or must not ask again."""

from ..store.ledger import Ledger
from . import Draft, Operation, drafts
from .entries import OPEN

_JUDGED = "decided_by = 'reviewer' AND status IN ('approved', 'denied', 'rejected', 'withdrawn', 'undone')"


def operation_ids(ledger: Ledger) -> set[str]:
    return set(ledger.column(f"SELECT id FROM operations WHERE {_JUDGED}"))


def drafts_of_sleeps(ledger: Ledger, limit: int | None) -> list[Draft]:
    """Those with at least one verdict, oldest first; with a limit, the latest so many."""
    has_verdict = f"id IN (SELECT draft_id FROM operations WHERE {_JUDGED})"
    return drafts.select(ledger, f"source = 'sleep' AND {has_verdict}", limit=limit)


def last_attempts(ledger: Ledger) -> list[Operation]:
    """The ends of chains that tell what should have been drafted. A rejection only tells that of a new core."""
    return drafts.operations(
        ledger,
        "source IN ('sleep', 'redraft') AND decided_by = 'reviewer' "
        "AND (status IN ('approved', 'withdrawn') OR (status = 'rejected' AND kind = 'new_core'))",
    )


def was_drafted_for(ledger: Ledger, source: str, state: str) -> bool:
    """Whether a draft from this source names this state in its details."""
    query = "SELECT 1 FROM drafts WHERE source = ? AND json_extract(extra, '$.state') = ?"
    return bool(ledger.value(query, source, state))


def already_asked(ledger: Ledger, source: str, scope: str) -> list[Operation]:
    """The scope's open operations, and all from this source that did not go stale."""
    return drafts.operations(ledger, f"scope = ? AND (source = ? AND status != 'stale' OR {OPEN})", scope, source)
