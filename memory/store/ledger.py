"""The SQLite file that holds every record."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...base.errors import Busy, StorageError
from . import migrations
from .rows import stored

FILE_NAME = migrations.FILE_NAME
_WAIT_SECONDS = 60
# A checkpoint holds writers up while it waits for readers, so it waits in short turns.
_CHECKPOINT_TURNS, _CHECKPOINT_TURN_MS = 20, 250


class Damaged(StorageError):
    def __init__(self, path: Path | None) -> None:
        super().__init__(f"The ledger {path} is damaged; `nightcap restore BACKUP` sets it aside and replaces it.")


def _make_private(home: Path) -> None:
    """For a home that was made by hand or copied in. A folder with the user's other files keeps its mode."""
    if os.name != "posix" or not (home.stat().st_mode | (home / FILE_NAME).stat().st_mode) & 0o077:
        return
    own = (FILE_NAME, "settings.toml", "index", "backups", "sleep.lock")
    # A journal may vanish meanwhile, and the folder may be someone else's.
    with suppress(OSError):
        if all(path.name.startswith(own) for path in home.iterdir()):
            home.chmod(0o700)
    for path in home.glob(f"{FILE_NAME}*"):
        with suppress(OSError):
            path.chmod(0o600)


class Ledger:
    """Safe to share between threads and processes. With no home, it lives in memory and leaves no trace."""

    def __init__(self, home: Path | None, *, format_number: int | None = None) -> None:
        self.home = home
        self.path = home / FILE_NAME if home else None
        self._lock = threading.RLock()
        with self._reporting():
            if home:
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                # SQLite gives its journals this file's mode. Closing any handle on a file drops the
                # process's locks on it, so one that exists is left alone.
                with suppress(FileExistsError):
                    (home / FILE_NAME).touch(mode=0o600, exist_ok=False)
            self.connection = sqlite3.connect(
                self.path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(format_number)
                if home:
                    _make_private(home)
            except BaseException:
                self.connection.close()
                raise

    def _prepare(self, format_number: int | None) -> None:
        self.connection.row_factory = sqlite3.Row
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY"):
            self.connection.execute(f"PRAGMA {pragma}")
        migrations.migrate(self.connection, self.home, format_number)
        # Switching to WAL does not wait for a lock as other statements do.
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            try:
                self.connection.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise Busy(f"Another process is holding {self.path}; try again.") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(self.path) from error
            raise StorageError(f"Cannot use the ledger {self.path}: {error}.") from error
        except OSError as error:
            raise StorageError(f"Cannot use {error.filename or self.home}: {error.strerror}.") from error

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self._reporting():
            nested = self.connection.in_transaction
            self.connection.execute("SAVEPOINT part" if nested else begin)
            try:
                yield
                self.connection.execute("RELEASE part" if nested else "COMMIT")
            except BaseException:
                if self.connection.in_transaction:
                    for undo in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                        self.connection.execute(undo)
                raise

    def transaction(self) -> AbstractContextManager[None]:
        """All of the block's writes happen, or none. Blocks may nest. Never ask a model inside one."""
        return self._within("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """The block's reads all see one moment."""
        return self._within("BEGIN")

    @contextmanager
    def exclusively(self) -> Iterator[sqlite3.Connection]:
        """The connection to this thread alone, for what cannot run inside a transaction."""
        with self._reporting():
            yield self.connection

    def empty_log(self) -> bool:
        """Move the write-ahead log into the ledger and truncate it. False if a reader prevents that."""
        with self._reporting():
            self.run(f"PRAGMA busy_timeout = {_CHECKPOINT_TURN_MS}")
            try:
                for _ in range(_CHECKPOINT_TURNS):
                    if not self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                        return True
                    time.sleep(_CHECKPOINT_TURN_MS / 5000)
                return False
            finally:
                self.run(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def all(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Lists and tuples go in as JSON, for `IN (SELECT value FROM json_each(?))`."""
        with self._reporting():
            return self.connection.execute(sql, [stored(value) for value in values]).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.all(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> int:
        """Gives the number of rows changed."""
        with self._reporting():
            return self.connection.execute(sql, [stored(value) for value in values]).rowcount

    def insert(self, table: str, verb: str = "INSERT", /, **columns: object) -> None:
        slots = ", ".join("?" * len(columns))
        self.run(f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({slots})", *columns.values())

    def update(self, table: str, record_id: str, /, **columns: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.run(f"UPDATE {table} SET {changes} WHERE id = ?", *columns.values(), record_id)

    def meta(self, key: str) -> str | None:
        found: str | None = self.value("SELECT value FROM meta WHERE key = ?", key)
        return found

    def set_meta(self, key: str, value: str) -> None:
        self.insert("meta", "REPLACE", key=key, value=value)

    def close(self) -> None:
        with self._lock:
            self.connection.close()


AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL for membership of a list that is passed as one value."""
