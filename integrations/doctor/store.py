"""Checks of the home: its folder, the ledger, and what is derived from the ledger."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from ...memory.search import index, index_files
from ...memory.search.chroma import Chroma
from ...memory.search.vectors import Embedder
from ...memory.store import checking
from ...memory.store.ledger import Ledger
from .finding import Finding

RESTORE = "Run `nightcap restore FILE` on your latest backup; the automatic ones are in the home's backups folder."
_MEND = "Run `nightcap doctor --mend`, which makes it again from the ledger."
_LOW_BYTES = 200 * 2**20
_PROBED = 10
_SQLITE_FOR_CHROMA = (3, 35, 0)


def folder(home: Path) -> Iterator[Finding]:
    if os.name == "posix" and home.stat().st_mode & 0o077:
        yield Finding("home", "warning", f"Other users can look into {home}.", "Run `nightcap doctor --mend`.")
    else:
        yield Finding("home", "ok", f"It is {home}.")
    free = shutil.disk_usage(home).free
    if free < _LOW_BYTES:
        yield Finding("home", "warning", f"Only {free / 1e6:.0f} MB are free on its disk.", "Free some space.")


def integrity(ledger: Ledger) -> Finding:
    if checking.is_damaged(ledger):
        return Finding("ledger", "problem", f"SQLite finds {ledger.path} damaged.", RESTORE)
    orphans = checking.orphans(ledger)
    if orphans:
        return Finding("ledger", "problem", f"{orphans} of its rows refer to records that are gone.", RESTORE)
    return Finding("ledger", "ok", f"Format {checking.format_number(ledger)}, and sound.")


def search_table(ledger: Ledger) -> Finding:
    if not checking.search_table_matches(ledger):
        return Finding("search", "problem", "The search table is out of step with the records.", _MEND)
    return Finding("search", "ok", "The search table matches the records.")


def _answers(ledger: Ledger, place: Path, embedder: str) -> bool:
    """Whether Chroma finds neighbours on every shelf that it has been told of."""
    shelves = checking.indexed_shelves(ledger, embedder)
    with closing(Chroma(place)) as chroma:
        return all(
            len(chroma.nearest((shelf, scope), np.frombuffer(vector, np.float32)[None], _PROBED)[0])
            >= min(count, _PROBED)
            for shelf, scope, count, vector in shelves
        )


def vector_index(ledger: Ledger, home: Path, embedder: Embedder) -> Finding:
    if not embedder.knows_meaning:
        return Finding("index", "ok", "None is used without the embedder.")
    if sqlite3.sqlite_version_info < _SQLITE_FOR_CHROMA:
        detail = f"Chroma needs SQLite 3.35, and this Python has {sqlite3.sqlite_version}; every search compares all."
        return Finding("index", "warning", detail, "If that is slow, use a Python with a newer SQLite.")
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
        checking.rebuild_search_table(ledger)
    if vector_index(ledger, home, embedder).status != "ok":
        with index_files.locked(home):
            index_files.discard(home / index_files.FOLDER)
            checking.disown_index(ledger)
        rebuilt = index.Index(ledger, embedder)
        rebuilt.embed_missing()
        rebuilt.nearest(embedder.embed(["any question builds it"]), checking.shelves(ledger)[:1], 1)
