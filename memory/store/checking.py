"""Whether the ledger is sound, and whether its search table is in step with it."""

from .ledger import Damaged, Ledger

_COLUMNS = "id, shelf, scope, content, topic"
_SEARCHABLE = """
    SELECT id, 'short', scope, content, topic FROM entries WHERE status = 'short' AND flagged IS NULL
    UNION ALL SELECT id, 'near', scope, content, topic FROM intents WHERE status = 'open' AND flagged IS NULL
    UNION ALL SELECT id, status, scope, content, topic FROM cores WHERE flagged IS NULL"""


def is_damaged(ledger: Ledger) -> bool:
    # Faults of the full-text table are not the ledger's: that table can be made again.
    return any(fault != "ok" and "FTS5" not in fault for fault in ledger.column("PRAGMA integrity_check"))


def orphans(ledger: Ledger) -> int:
    """How many rows refer to records that are gone."""
    return len(ledger.all("PRAGMA foreign_key_check"))


def format_number(ledger: Ledger) -> int:
    return int(ledger.value("PRAGMA user_version"))


def search_table_matches(ledger: Ledger) -> bool:
    wanted = f"SELECT * FROM ({_SEARCHABLE})"
    held = f"SELECT {_COLUMNS} FROM documents"
    if ledger.value(f"SELECT EXISTS ({wanted} EXCEPT {held}) OR EXISTS ({held} EXCEPT {wanted})"):
        return False
    try:
        ledger.run("INSERT INTO terms (terms, rank) VALUES ('integrity-check', 1)")
    except Damaged:
        return False
    return True


def rebuild_search_table(ledger: Ledger) -> None:
    with ledger.transaction():
        ledger.run("INSERT INTO terms (terms) VALUES ('rebuild')")
        ledger.run("DELETE FROM documents")
        ledger.run(f"INSERT INTO documents ({_COLUMNS}) {_SEARCHABLE}")


def shelves(ledger: Ledger) -> list[tuple[str, str]]:
    """Each shelf and scope that holds something to search."""
    return [(shelf, scope) for shelf, scope in ledger.all("SELECT DISTINCT shelf, scope FROM documents")]


def indexed_shelves(ledger: Ledger, embedder: str) -> list[tuple[str, str, int, bytes]]:
    """Each shelf and scope that the index has been told of, with its size and one of its vectors."""
    rows = ledger.all(
        "SELECT shelf, scope, count(*), vector FROM documents "
        "WHERE embedder = ? AND id NOT IN (SELECT id FROM changes) GROUP BY shelf, scope",
        embedder,
    )
    return [tuple(row) for row in rows]


def disown_index(ledger: Ledger) -> None:
    ledger.run("DELETE FROM meta WHERE key = 'index'")
