"""What a reader should know of a core before acting on it."""

from collections import defaultdict
from collections.abc import Sequence

from ..records import cores
from ..store.ledger import AMONG, Ledger


def rivals(ledger: Ledger, core_ids: Sequence[str]) -> dict[str, list[str]]:
    """For each of these cores that is in an open conflict, the cores on its other side."""
    rows = ledger.all(
        f"SELECT first_id, second_id, resolved_at FROM conflicts WHERE first_id {AMONG} OR second_id {AMONG}",
        core_ids,
        core_ids,
    )
    settled = {frozenset(row[:2]) for row in rows if row["resolved_at"]}
    found = defaultdict(list)
    for pair in sorted({frozenset(row[:2]) for row in rows} - settled, key=sorted):
        sides = [core for core in cores.by_ids(ledger, pair) if core.status == "current"]
        if len(sides) == 2 and sides[0].scope == sides[1].scope:
            found[sides[0].id].append(sides[1].id)
            found[sides[1].id].append(sides[0].id)
    return {core_id: found[core_id] for core_id in core_ids if core_id in found}


def unreviewed(ledger: Ledger, core_ids: Sequence[str]) -> set[str]:
    """Those that only the setting auto_approve has approved."""
    query = (
        f"SELECT core_id FROM operations WHERE core_id {AMONG} AND status = 'approved' "
        "GROUP BY core_id HAVING min(decided_by IS 'auto')"
    )
    return set(ledger.column(query, core_ids))
