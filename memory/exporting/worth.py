"""Which cores an assistant most needs to be told unasked: by evidence, use and recency."""

import math
from collections import Counter
from typing import NamedTuple

from ..records import cores
from ..store.ledger import Ledger

# Twice the evidence, twice the use and being this much newer are each worth one point.
_RECENCY_SECONDS = 90 * 86_400


class Ranked(NamedTuple):
    priority: int
    worth: float
    id: str
    length: int


def _inherited(own: dict[str, float], successors: dict[str, str]) -> Counter[str]:
    """What was said for a core, or done with it, counts for the one that has taken its place."""
    totals: Counter[str] = Counter()
    heads: dict[str, str] = {}
    for core_id, amount in own.items():
        line = {core_id}
        head = core_id
        while head in successors and head not in heads and successors[head] not in line:
            head = successors[head]
            line.add(head)
        head = heads.get(head, head)
        heads.update(dict.fromkeys(line, head))
        totals[head] += amount
    return totals


def ranked(ledger: Ledger, scope: str) -> list[Ranked]:
    """The scope's standing cores, in no order. The clock plays no part, so the same memory ranks the same."""
    rows = ledger.all(
        "SELECT id, superseded_by, observed_at, length(content) AS length, coalesce(priority, 0) AS priority, "
        "(SELECT count(*) FROM evidence WHERE core_id = cores.id AND NOT carried) AS entries, "
        f"coalesce(total, 0) AS used, {cores.STANDING} AS standing "
        "FROM cores LEFT JOIN uses ON uses.core_id = cores.id WHERE scope = ?",
        scope,
    )
    successors = {row["id"]: row["superseded_by"] for row in rows if row["superseded_by"]}
    entries = _inherited({row["id"]: row["entries"] for row in rows}, successors)
    used = _inherited({row["id"]: row["used"] for row in rows if row["used"]}, successors)
    found = []
    for core_id, _, observed_at, length, priority, *_, standing in rows:
        if standing:
            support = math.log2(max(entries[core_id], 1)) + math.log2(1 + used[core_id])
            found.append(Ranked(priority, support + observed_at / _RECENCY_SECONDS, core_id, length))
    return found
