"""What is flagged for purging is hidden at once, and with it whatever holds its words."""

from collections.abc import Iterable
from typing import TypeVar

from ...memory.records import Core, Entry, Intent, Operation
from ...memory.store.ledger import Ledger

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
