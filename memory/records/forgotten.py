"""What is flagged for purging is hidden at once, and with it whatever holds its words."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from ..store.ids import TABLES
from ..store.ledger import Ledger
from . import Core, Entry, Intent, Operation

R = TypeVar("R", bound=Entry | Intent | Core | Operation)

_FLAGGED_CORES = "SELECT id FROM cores WHERE flagged IS NOT NULL"
_RECORDS = f"""
    {_FLAGGED_CORES}
    UNION ALL SELECT id FROM entries WHERE flagged IS NOT NULL
    UNION ALL SELECT id FROM intents WHERE flagged IS NOT NULL
    UNION ALL SELECT entry_id FROM evidence WHERE core_id IN ({_FLAGGED_CORES})"""
SHOWN = f"""id NOT IN ({_RECORDS}
    UNION ALL SELECT owner_id FROM quotes WHERE record_id IN ({_RECORDS})
    UNION ALL SELECT id FROM operations WHERE core_id IN ({_FLAGGED_CORES}))"""
"""SQL: the entry, intent, core or operation may be shown."""


def shown(ledger: Ledger, records: Iterable[R]) -> tuple[R, ...]:
    by_id = {record.id: record for record in records}
    kept = set(ledger.column(f"SELECT id FROM (SELECT value AS id FROM json_each(?)) WHERE {SHOWN}", list(by_id)))
    return tuple(record for record in by_id.values() if record.id in kept)


def reason_for(ledger: Ledger, record_id: str) -> str | None:
    """Why an entry, an intent or a core was flagged, as that was stored. None if it is not flagged."""
    each = (f"SELECT flagged FROM {table} WHERE id = ?1" for table in ("entries", "intents", "cores"))
    reason: str | None = ledger.value(" UNION ALL ".join(each), record_id)
    return reason


def delete_if_unused(ledger: Ledger, kind: Literal["entry", "intent"], record_id: str) -> bool:
    """A record that nothing rests on needs no purge. Gives whether it is gone."""
    is_used = ledger.value(
        "SELECT 1 FROM sources WHERE entry_id = ?1 UNION ALL SELECT 1 FROM quotes WHERE record_id = ?1 "
        "UNION ALL SELECT 1 FROM graph_nodes WHERE id = ?1",
        record_id,
    )
    if not is_used:
        ledger.run(f"DELETE FROM {TABLES[kind]} WHERE id = ?", record_id)
    return not is_used
