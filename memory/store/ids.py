"""Making ids, and finding a record from any unique prefix of one."""

import os
import re

from ...base.errors import InvalidInput, NotFound
from .ledger import Ledger

TABLES = {
    "entry": "entries",
    "intent": "intents",
    "core": "cores",
    "draft": "drafts",
    "operation": "operations",
    "brief": "briefs",
    "conflict": "conflicts",
}
SHORT = 8
_STARTING = "WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 4"
_WELL_FORMED = re.compile(r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,200}")


def new_id() -> str:
    return os.urandom(8).hex()


def short(record_id: str) -> str:
    """Enough of one of Nightcap's own ids to name it; other ids stay whole."""
    return record_id[:SHORT] if re.fullmatch("[0-9a-f]{16}", record_id) else record_id


def checked(given: str) -> str:
    if not _WELL_FORMED.fullmatch(given):
        raise InvalidInput(f"{given[:40]!r} is not an id: an id is 1 to 200 characters with no spaces.")
    return given


def kind_of(ledger: Ledger, record_id: str) -> str | None:
    """What has exactly this id: a key of `TABLES`, "tombstone" or nothing."""
    tables = TABLES | {"tombstone": "tombstones"}
    query = " UNION ALL ".join(f"SELECT '{kind}' FROM {table} WHERE id = ?1" for kind, table in tables.items())
    found: str | None = ledger.value(query, record_id)
    return found


def starting(ledger: Ledger, prefix: str, *kinds: str) -> list[tuple[str, str]]:
    """The kind and the id of the first few records of each kind whose id starts so."""
    return [(k, i) for k in kinds for i in ledger.column(f"SELECT id FROM {TABLES[k]} {_STARTING}", prefix)]


def was_purged(ledger: Ledger, prefix: str) -> bool:
    """Whether the prefix starts a tombstone's id, and no other record's."""
    if not _WELL_FORMED.fullmatch(prefix) or starting(ledger, prefix, *TABLES):
        return False
    return bool(ledger.value(f"SELECT id FROM tombstones {_STARTING}", prefix))


def resolve(ledger: Ledger, prefix: str, *kinds: str) -> tuple[str, str]:
    """The kind and the id of the one record of these kinds whose id starts so."""
    prefix, kinds = checked(prefix.strip()), kinds or tuple(TABLES)
    found = starting(ledger, prefix, *kinds)
    exact = [match for match in found if match[1] == prefix]
    if exact or len(found) == 1:
        return (exact or found)[0]
    if found:
        raise InvalidInput(f"The id {prefix} is ambiguous: it starts {', '.join(i for _, i in found[:4])}.")
    if was_purged(ledger, prefix):
        raise NotFound(f"{prefix} was purged; only its tombstone is left.")
    wanted = " or ".join(kinds) if len(kinds) < len(TABLES) else "record"
    others = [kind for kind, _ in starting(ledger, prefix, *TABLES)]
    instead = f" The record with that id is of the kind {others[0]}." if len(others) == 1 else ""
    raise NotFound(f"No {wanted} has the id {prefix}.{instead}")


def none_taken(ledger: Ledger) -> bool:
    """Whether the ledger holds no record, and no tombstone of one."""
    return not any(ledger.value(f"SELECT 1 FROM {table} LIMIT 1") for table in (*TABLES.values(), "tombstones"))
