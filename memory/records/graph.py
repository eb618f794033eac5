"""Reading the topic graph that the latest sleep with entries left."""

from collections.abc import Sequence

from ..store.ledger import AMONG, Ledger
from .forgotten import SHOWN

_LIVE = f"""graph_nodes WHERE {SHOWN} AND (
    EXISTS (SELECT 1 FROM entries WHERE entries.id = graph_nodes.id AND status != 'aged')
    OR EXISTS (SELECT 1 FROM cores WHERE cores.id = graph_nodes.id))"""


def topics(ledger: Ledger) -> dict[str, int]:
    """The number of each entry's and core's topic, by id."""
    return {row["id"]: row["topic"] for row in ledger.all(f"SELECT id, topic FROM {_LIVE} ORDER BY rowid")}


def edges(ledger: Ledger, record_ids: Sequence[str]) -> list[tuple[str, str, float]]:
    """Among these records. Of several between two records, the heaviest."""
    rows = ledger.all(
        f"SELECT first_id, second_id, max(weight) FROM graph_edges WHERE first_id {AMONG} AND second_id {AMONG} "
        "AND first_id != second_id GROUP BY 1, 2",
        record_ids,
        record_ids,
    )
    return [(first, second, weight) for first, second, weight in rows]
