"""The SQLite file that holds every record."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...base.errors import Busy, StorageError
from . import failures, migrations, opening
from .failures import Damaged as Damaged
from .failures import Unwritable
from .rows import stored

FILE_NAME = migrations.FILE_NAME
# A checkpoint holds writers up while it waits for readers, so it waits in short turns.
_CHECKPOINT_TURNS, _CHECKPOINT_TURN_MS = 20, 250


class Ledger:
    """Safe to share between threads and processes. With no home, it lives in memory and leaves no trace.

    On a full disk or in a read-only home it reads from a copy in memory, and each write tries the disk again.
    """

    connection: sqlite3.Connection

    def __init__(self, home: Path | None, *, format_number: int | None = None) -> None:
        self.home = home
        self.path = home / FILE_NAME if home else None
        self.unwritable: str | None = None
        """Why the home cannot be written to, while a copy is being read."""
        self._copied_at: object = None
        self._lock = threading.RLock()
        try:
            with self._explaining():
                self.connection = opening.on_disk(home, format_number) if home else opening.in_memory(format_number)
        except Unwritable as error:
            if not self.path or not self.path.is_file():
                raise
            self.connection = self._copy(error.why)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            failure = failures.explained(error, self.path)
            if self.unwritable and getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_READONLY:
                failure = Unwritable(self.home, self.unwritable)
            raise failure from error

    def _copy(self, why: str, source: sqlite3.Connection | None = None) -> sqlite3.Connection:
        assert self.home is not None
        with self._explaining():
            copied_at = opening.fingerprint(self.home)
            copy = opening.in_memory(source=source) if source else opening.copied_from_disk(self.home)
            copy.execute("PRAGMA query_only = ON")
        self.unwritable, self._copied_at = why, copied_at
        return copy

    def _switch_to(self, connection: sqlite3.Connection) -> None:
        self.connection.close()
        self.connection = connection

    def _leave_the_copy(self, *, to_write: bool) -> None:
        """Go back to the disk if that works now. If not, copy it anew once another process has changed it."""
        assert self.home is not None
        is_outdated = self._copied_at != opening.fingerprint(self.home)
        if not to_write and not is_outdated:
            return
        try:
            with self._explaining():
                self._switch_to(opening.on_disk(self.home))
            self.unwritable = None
        except Unwritable as error:
            if is_outdated:
                self._switch_to(self._copy(error.why))

    @contextmanager
    def _reporting(self, *, to_write: bool = False) -> Iterator[None]:
        with self._explaining():
            if self.unwritable and not self.connection.in_transaction:
                self._leave_the_copy(to_write=to_write)
            yield

    @contextmanager
    def caching(self) -> Iterator[None]:
        """A transaction for what can be made again, such as vectors. It never fails for want of a writable home.

        If the disk refuses it, the block is abandoned, and the caller's next try is kept in memory.
        """
        with self._reporting():
            if self.unwritable:
                self.connection.execute("PRAGMA query_only = OFF")
                try:
                    with self._within("BEGIN"):
                        yield
                finally:
                    self.connection.execute("PRAGMA query_only = ON")
                return
            nested = self.connection.in_transaction
            try:
                with self.transaction():
                    yield
            except Unwritable as error:
                if nested:
                    raise
                self._switch_to(self._copy(error.why, self.connection))

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self._reporting(to_write=begin != "BEGIN"):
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

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """The block sees its own writes, and none of them is kept. So it works in an unwritable home too."""
        on_the_copy = self.unwritable and not self.connection.in_transaction
        with self.caching() if on_the_copy else self.transaction():
            self.run("SAVEPOINT rehearsal")
            yield
            self.run("ROLLBACK TO rehearsal")

    @contextmanager
    def unless_busy(self) -> Iterator[None]:
        """A transaction that is abandoned at once if it cannot be written, for what a reader notes in passing."""
        with self._reporting():
            self.run("PRAGMA busy_timeout = 0")
            try:
                with suppress(Busy, StorageError), self._within("BEGIN"):
                    yield
            finally:
                self.run(f"PRAGMA busy_timeout = {opening.WAIT_SECONDS * 1000}")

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
                self.run(f"PRAGMA busy_timeout = {opening.WAIT_SECONDS * 1000}")

    def all(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Lists and tuples go in as JSON, for `IN (SELECT value FROM json_each(?))`."""
        with self._reporting():
            return self.connection.execute(sql, [stored(value) for value in values]).fetchall()

    def batches(self, size: int, sql: str, *values: object) -> Iterator[list[sqlite3.Row]]:
        """As `all`, for more than is worth holding at once."""
        with self._reporting():
            cursor = self.connection.execute(sql, [stored(value) for value in values])
            yield from iter(lambda: cursor.fetchmany(size), [])

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.all(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> int:
        """Gives the number of rows changed."""
        with self._reporting(to_write=True):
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
