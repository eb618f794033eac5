"""Which cores an assistant most needs to be told unasked: by evidence, use and recency."""

import math
from typing import NamedTuple

from ..store.ledger import Ledger

# Twice the evidence, twice the use and being this much newer are each worth one point.
_RECENCY_SECONDS = 90 * 86_400
_ENTRIES = "(SELECT count(*) FROM evidence WHERE core_id = {}.id AND NOT carried)"


class Ranked(NamedTuple):
    id: str
    length: int
    pinned: bool
    priority: int
    support: float
    """From evidence and use."""
    worth: float
    """With recency added."""


def _inherited(ledger: Ledger, scope: str) -> dict[str, tuple[int, float]]:
    """The entries and uses of all the cores that each current one outdates."""
    rows = ledger.all(
        "WITH RECURSIVE line(head, id) AS (SELECT superseded_by, id FROM cores AS old WHERE scope = ? "
        "AND status = 'superseded' AND (SELECT status FROM cores WHERE id = old.superseded_by) = 'current' "
        "UNION SELECT head, cores.id FROM line CROSS JOIN cores ON superseded_by = line.id) "
        f"SELECT head, sum({_ENTRIES.format('line')}), total(total) FROM line LEFT JOIN uses ON core_id = line.id "
        "GROUP BY head",
        scope,
    )
    return {head: (entries, used) for head, entries, used in rows}


def ranked(ledger: Ledger, scope: str, where: str) -> list[Ranked]:
    """In no order. The clock plays no part, so the same memory always ranks the same."""
    inherited = _inherited(ledger, scope)
    rows = ledger.all(
        f"SELECT id, length(content), pinned, coalesce(priority, 0), {_ENTRIES.format('cores')}, coalesce(total, 0), "
        f"observed_at FROM cores LEFT JOIN uses ON core_id = cores.id WHERE scope = ? AND {where}",
        scope,
    )
    found = []
    for core_id, length, pinned, priority, entries, used, observed_at in rows:
        earlier_entries, earlier_uses = inherited.get(core_id, (0, 0.0))
        support = math.log2(max(entries + earlier_entries, 1)) + math.log2(1 + used + earlier_uses)
        found.append(Ranked(core_id, length, pinned, priority, support, support + observed_at / _RECENCY_SECONDS))
    return found
