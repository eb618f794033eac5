"""Reading the topic graph that the latest sleep with entries left."""

from collections.abc import Sequence
from datetime import datetime

from ..store.ledger import AMONG, Ledger
from . import sleeps
from .forgotten import SHOWN

_LIVE = f"""graph_nodes WHERE {SHOWN} AND (
    EXISTS (SELECT 1 FROM entries WHERE entries.id = graph_nodes.id AND status != 'aged')
    OR EXISTS (SELECT 1 FROM cores WHERE cores.id = graph_nodes.id))"""


def topics(ledger: Ledger) -> dict[str, int]:
    """The number of each entry's and core's topic, by id."""
    return {row["id"]: row["topic"] for row in ledger.all(f"SELECT id, topic FROM {_LIVE} ORDER BY rowid")}


def topics_with_entries(ledger: Ledger) -> list[int]:
    return ledger.column(f"SELECT DISTINCT topic FROM {_LIVE} AND id IN (SELECT id FROM entries)")


def drawn_at(ledger: Ledger) -> datetime | None:
    """When the sleep that drew it began."""
    decided = "SELECT sleep_id FROM decisions WHERE entry_id IN (SELECT id FROM graph_nodes)"
    found = sleeps.select(ledger, f"id IN ({decided})", limit=1)
    return found[0].started_at if found else None


def edges(ledger: Ledger, record_ids: Sequence[str]) -> list[tuple[str, str, float]]:
    """Among these records. Of several between two records, the heaviest."""
    rows = ledger.all(
        f"SELECT first_id, second_id, max(weight) FROM graph_edges WHERE first_id {AMONG} AND second_id {AMONG} "
        "AND first_id != second_id GROUP BY 1, 2",
        record_ids,
        record_ids,
    )
    return [(first, second, weight) for first, second, weight in rows]
