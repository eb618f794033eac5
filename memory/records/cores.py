"""Long-term memory, read. Only `effects`, `undo`, `acts.move` and the purge write it."""

from collections.abc import Iterable, Sequence

from ...base.errors import NotFound, Refused
from ..store import ids
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import Core, Source, Wording

CURRENT = "status = 'current' AND flagged IS NULL"
_RECORDS_OF_INTENTS = (
    "SELECT core_id FROM entries INDEXED BY records_of_intents CROSS JOIN evidence ON entry_id = entries.id "
    "WHERE json_extract(extra, '$.intent_id') IS NOT NULL AND NOT carried"
)
STANDING = f"{CURRENT} AND (pinned OR cores.id NOT IN ({_RECORDS_OF_INTENTS}))"
"""SQL: an assistant is told it unasked. That an intent was done is only found by asking."""


def select(ledger: Ledger, where: str, *values: object) -> list[Core]:
    rows = ledger.all(
        "SELECT *, (SELECT json_group_array(entry_id) FROM evidence WHERE core_id = cores.id) AS source_ids "
        f"FROM cores WHERE {where} ORDER BY observed_at, arrival, rowid",
        *values,
    )
    return [load(Core, row) for row in rows]


def by_ids(ledger: Ledger, core_ids: Iterable[str]) -> list[Core]:
    """Those that are not flagged."""
    return select(ledger, f"id {AMONG} AND flagged IS NULL", list(core_ids))


def get(ledger: Ledger, core_id: str) -> Core:
    for core in select(ledger, "id = ?", core_id):
        return core
    raise NotFound(f"No core has the id {core_id}.")


def current(ledger: Ledger, core_id: str) -> Core:
    """The core, if it may still be changed."""
    core = get(ledger, core_id)
    if core.flagged:
        raise Refused(f"Core {ids.short(core_id)} is flagged for purging.")
    if core.status != "current":
        fate = f"superseded by {ids.short(core.superseded_by)}" if core.superseded_by else "retired or superseded"
        raise Refused(f"Core {ids.short(core_id)} has been {fate}.")
    return core


def evidence(ledger: Ledger, core_id: str) -> list[Source]:
    rows = ledger.all("SELECT entry_id, quote FROM evidence WHERE core_id = ? ORDER BY rowid", core_id)
    return [Source(*row) for row in rows]


def wordings(ledger: Ledger, core_id: str) -> list[Wording]:
    rows = ledger.all("SELECT * FROM wordings WHERE core_id = ? ORDER BY version", core_id)
    return [load(Wording, row) for row in rows]


def predecessors(ledger: Ledger, core_id: str) -> list[Core]:
    """Every core that this one outdates, directly or not."""
    return select(
        ledger,
        "flagged IS NULL AND id IN (WITH RECURSIVE line(id) AS (SELECT id FROM cores WHERE superseded_by = ? "
        "UNION SELECT cores.id FROM cores JOIN line ON superseded_by = line.id) SELECT id FROM line)",
        core_id,
    )


def with_successors(ledger: Ledger, core_ids: Iterable[str]) -> list[str]:
    """These cores, and every core that outdates one of them."""
    return ledger.column(
        f"WITH RECURSIVE later(id) AS (SELECT id FROM cores WHERE id {AMONG} "
        "UNION SELECT superseded_by FROM later JOIN cores USING (id)) SELECT id FROM later WHERE id IS NOT NULL",
        list(core_ids),
    )


def any_current(ledger: Ledger, scope: str) -> bool:
    return bool(ledger.value(f"SELECT 1 FROM cores WHERE {CURRENT} AND scope = ? LIMIT 1", scope))


def in_scopes(ledger: Ledger, scopes: Sequence[str], *, history: bool = False) -> list[Core]:
    """Oldest first. `history` adds the superseded."""
    return select(ledger, f"scope {AMONG} AND {'flagged IS NULL' if history else CURRENT}", scopes)


def ids_under(ledger: Ledger, scope: str, paths: str) -> list[str]:
    """Of the current cores with just this glob."""
    return ledger.column(f"SELECT id FROM cores WHERE scope = ? AND paths = ? AND {CURRENT}", scope, paths)


def supported_by(ledger: Ledger, entry_id: str) -> list[Core]:
    return select(ledger, "flagged IS NULL AND id IN (SELECT core_id FROM evidence WHERE entry_id = ?)", entry_id)


def add_evidence(ledger: Ledger, core_id: str, entry_id: str, quote: str) -> bool:
    """For an import, which has no operation. Gives whether it is new."""
    link = "INSERT OR IGNORE INTO evidence (core_id, entry_id, quote) VALUES (?, ?, ?)"
    return bool(ledger.run(link, core_id, entry_id, quote))


def line_from(ledger: Ledger, core_id: str) -> list[Core]:
    """The core, and then each core that took the last one's place."""
    line: dict[str, Core] = {}
    found = by_ids(ledger, [core_id])
    while found and found[0].id not in line:
        line[found[0].id] = found[0]
        found = by_ids(ledger, [str(found[0].superseded_by)])
    return list(line.values())
