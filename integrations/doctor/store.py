"""Checks of the home: its folder, the ledger, and what is derived from the ledger."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...memory.search import index, index_files
from ...memory.search.chroma import Chroma
from ...memory.search.vectors import Embedder
from ...memory.store.ledger import Damaged, Ledger
from .finding import Finding

RESTORE = "Run `nightcap restore FILE` on your latest backup; the automatic ones are in the home's backups folder."
_MEND = "Run `nightcap doctor --mend`, which makes it again from the ledger."
_LOW_BYTES = 200 * 2**20
_PROBED = 10
_COLUMNS = "id, shelf, scope, content, topic"
_SEARCHABLE = """
    SELECT id, 'short', scope, content, topic FROM entries WHERE status = 'short' AND flagged IS NULL
    UNION ALL SELECT id, 'near', scope, content, topic FROM intents WHERE status = 'open' AND flagged IS NULL
    UNION ALL SELECT id, status, scope, content, topic FROM cores WHERE flagged IS NULL"""


def folder(home: Path) -> Iterator[Finding]:
    if os.name == "posix" and home.stat().st_mode & 0o077:
        yield Finding("home", "warning", f"Other users can look into {home}.", "Run `nightcap doctor --mend`.")
    else:
        yield Finding("home", "ok", f"It is {home}.")
    if (free := shutil.disk_usage(home).free) < _LOW_BYTES:
        yield Finding("home", "warning", f"Only {free / 1e6:.0f} MB are free on its disk.", "Free some space.")


def integrity(ledger: Ledger) -> Finding:
    # Faults of the full-text table are not the ledger's: that table can be made again.
    faults = [fault for fault in ledger.column("PRAGMA integrity_check") if fault != "ok" and "FTS5" not in fault]
    if faults:
        return Finding("ledger", "problem", f"SQLite finds {ledger.path} damaged.", RESTORE)
    if orphans := ledger.all("PRAGMA foreign_key_check"):
        return Finding("ledger", "problem", f"{len(orphans)} of its rows refer to records that are gone.", RESTORE)
    return Finding("ledger", "ok", f"Format {ledger.value('PRAGMA user_version')}, and sound.")


def _words_are_whole(ledger: Ledger) -> bool:
    try:
        ledger.run("INSERT INTO terms (terms, rank) VALUES ('integrity-check', 1)")
    except Damaged:
        return False
    return True


def search_table(ledger: Ledger) -> Finding:
    wanted, held = f"SELECT * FROM ({_SEARCHABLE})", f"SELECT {_COLUMNS} FROM documents"
    differs = ledger.value(f"SELECT EXISTS ({wanted} EXCEPT {held}) OR EXISTS ({held} EXCEPT {wanted})")
    if differs or not _words_are_whole(ledger):
        return Finding("search", "problem", "The search table is out of step with the records.", _MEND)
    return Finding("search", "ok", "The search table matches the records.")


def _answers(ledger: Ledger, place: Path, embedder: str) -> bool:
    """Whether Chroma finds neighbours on every shelf that it has been told of."""
    shelves = ledger.all(
        "SELECT shelf, scope, count(*), vector FROM documents "
        "WHERE embedder = ? AND id NOT IN (SELECT id FROM changes) GROUP BY shelf, scope",
        embedder,
    )
    chroma = Chroma(place)
    try:
        return all(
            len(chroma.nearest((shelf, scope), np.frombuffer(vector, np.float32)[None], _PROBED)[0])
            >= min(count, _PROBED)
            for shelf, scope, count, vector in shelves
        )
    finally:
        chroma.close()


def vector_index(ledger: Ledger, home: Path, embedder: Embedder) -> Finding:
    if not embedder.knows_meaning:
        return Finding("index", "ok", "None is used without the embedder.")
    place = home / index_files.FOLDER
    with index_files.locked(home):
        built = ledger.meta("index")
        if not built or built.split(" ")[0] != embedder.name:
            return Finding("index", "ok", "The next search or sleep builds it.")
        stamp = place / index_files.STAMP
        if not stamp.is_file() or stamp.read_text("utf-8", "replace") != built:
            return Finding("index", "warning", "It is missing or out of date; the next search rebuilds it.", _MEND)
        try:
            works = index_files.is_untouched(place, built) and _answers(ledger, place, embedder.name)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001  (a damaged index fails in many ways, Rust panics among them)
            works = False
    return Finding("index", "ok", "It answers.") if works else Finding("index", "problem", "It is damaged.", _MEND)


def mend(ledger: Ledger, home: Path, embedder: Embedder) -> None:
    """Make again what is derived. No record is touched."""
    if os.name == "posix":
        home.chmod(0o700)
    if search_table(ledger).status != "ok":
        with ledger.transaction():
            ledger.run("INSERT INTO terms (terms) VALUES ('rebuild')")
            ledger.run("DELETE FROM documents")
            ledger.run(f"INSERT INTO documents ({_COLUMNS}) {_SEARCHABLE}")
    if vector_index(ledger, home, embedder).status != "ok":
        with index_files.locked(home):
            index_files.discard(home / index_files.FOLDER)
            ledger.run("DELETE FROM meta WHERE key = 'index'")
        rebuilt = index.Index(ledger, embedder)
        rebuilt.embed_missing()
        first = ledger.all("SELECT shelf, scope FROM documents LIMIT 1")
        rebuilt.nearest(embedder.embed(["any question builds it"]), [(shelf, scope) for shelf, scope in first], 1)
