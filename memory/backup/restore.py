"""Putting a backup or a whole export in the place of what a home holds."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ...base.times import now
from ..forget import lookup, purge, register
from ..records import Tombstone, cores
from ..store import ids, tables
from ..store.ledger import FILE_NAME, Damaged, Ledger
from ..store.rows import load
from . import backups, copies


@dataclass(frozen=True, kw_only=True)
class RestoreReport:
    entries: int
    intents: int
    cores: int
    """Those three count what `status` does."""
    kept_out: int
    """Records in the copy that this home has forgotten since."""
    unlinked: int
    """The copy's linked exports, which are not refreshed until they are exported again."""
    previous: Path | None
    """A backup of what the home held before, unless it was empty."""


def _carry_over_files(ledger: Ledger, staged: Ledger) -> int:
    """Keep the home's own links, or its files would read as edited by hand. Gives how many are switched off.

    The copy's links are never active, since looking into an old backup must not rewrite today's files.
    """
    theirs = staged.run("UPDATE links SET active = 0 WHERE active")
    staged.run("DELETE FROM skill_files WHERE skill_id IS NULL")
    if ledger.value("SELECT 1 FROM links"):
        staged.run("DELETE FROM links")
        theirs = 0
    for table in tables.ABOUT_FILES:
        for row in map(dict, ledger.all(f"SELECT * FROM {table}")):
            if row.get("skill_id"):
                row["skill_id"] = staged.value("SELECT id FROM skills WHERE id = ?", row["skill_id"])
            staged.insert(table, "REPLACE", **row)
    return theirs


def _replace_rows(ledger: Ledger, staged: Ledger) -> None:
    vectors = ledger.all("SELECT embedder, vector, id, content FROM documents WHERE vector IS NOT NULL")
    ledger.run("PRAGMA defer_foreign_keys = ON")
    for table in tables.names(ledger.connection)[::-1]:
        if table != "meta":
            ledger.run(f"DELETE FROM {tables.quoted(table)}")
    for key in ledger.column("SELECT key FROM meta"):
        if not tables.is_local(key):
            ledger.run("DELETE FROM meta WHERE key = ?", key)
    tables.insert(ledger.connection, tables.rows(staged.connection))
    for row in vectors:
        ledger.run("UPDATE documents SET embedder = ?, vector = ? WHERE id = ? AND content = ?", *row)


def restore(ledger: Ledger, home: Path, path: Path) -> RestoreReport:
    """One transaction, so other processes see the old home or the new, and a crash leaves one of them."""
    with copies.loaded(path, home) as staged, backups.locked(home):
        if ledger.value("PRAGMA quick_check(1)") != "ok":
            raise Damaged(ledger.path)
        with ledger.transaction():
            waiting, known = purge.flagged(ledger), purge.tombstones(ledger, "1")
            kept_out = purge.honour(staged, [*register.read(home), *known, *waiting])
            held = any(ledger.value(f"SELECT 1 FROM {table} LIMIT 1") for table in ids.TABLES.values())
            previous = backups.automatic(home / FILE_NAME, "before-restore") if held else None
            unlinked = _carry_over_files(ledger, staged)
            _replace_rows(ledger, staged)
            # What was flagged here, or purged where the copy came from, has now gone as rows but not as bytes.
            if held and (waiting or len(purge.tombstones(ledger, "1")) > len(known)):
                ledger.run("INSERT INTO terms (terms) VALUES ('rebuild')")
                ledger.set_meta(purge.UNFINISHED, ids.new_id())
        return RestoreReport(
            entries=staged.value("SELECT count(*) FROM entries WHERE status = 'short'"),
            intents=staged.value("SELECT count(*) FROM intents WHERE status = 'open'"),
            cores=staged.value(f"SELECT count(*) FROM cores WHERE {cores.CURRENT}"),
            kept_out=kept_out,
            unlinked=unlinked,
            previous=previous,
        )


def _legible(file: Path, query: str) -> list[Tombstone]:
    """As far as the damage lets the rows be read."""
    found = []
    with suppress(sqlite3.Error, ValueError, TypeError), closing(sqlite3.connect(file)) as connection:
        connection.row_factory = sqlite3.Row
        for row in connection.execute(query):
            found.append(load(Tombstone, row))
    return found


def _legible_flags(files: list[Path]) -> list[Tombstone]:
    found = []
    for file, kind in product(files, purge.KINDS):
        columns = f"id, '{kind}' AS kind, flagged AS reason, {now().timestamp()} AS purged_at"
        found += _legible(file, f"SELECT {columns} FROM {ids.TABLES[kind]} WHERE flagged IS NOT NULL")
    return found


def _holds_any(backup: Path, stones: list[Tombstone]) -> bool:
    return not {stone.id for stone in stones}.isdisjoint(memory.id for memory in lookup.in_copy(backup))


def set_damaged_ledger_aside(home: Path, replacement: Path) -> Path | None:
    """Leave an empty ledger with every tombstone that can still be read, if the replacement is sound.

    Gives where the damaged one went, unless it was missing.
    """
    file = home / FILE_NAME
    with copies.loaded(replacement, home), backups.locked(home), closing(Ledger(None)) as fresh:
        # SQLite deletes the log of an empty file that it opens.
        readable = [file] if file.is_file() and file.stat().st_size else []
        files = [*backups.listed(home), *readable]
        flags, stones = _legible_flags(files), register.read(home)
        for each in files:
            stones += _legible(each, "SELECT * FROM tombstones")
        stones += flags
        register.add(home, stones)
        purge.honour(fresh, stones)
        # The purge that was due has lost its flags with the ledger.
        if flags or any(_holds_any(backup, stones) for backup in backups.listed(home)):
            fresh.set_meta(purge.UNFINISHED, ids.new_id())
        aside = backups.new_path(home, backups.DAMAGED)
        with suppress(FileNotFoundError):
            Path(f"{file}-wal").replace(f"{aside}-wal")
        Path(f"{file}-shm").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            file.replace(aside)
        backups.write(fresh.connection, file)
        return aside if aside.exists() else None
