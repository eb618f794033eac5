"""Connecting to a home's ledger, or to a copy of it in memory where the home cannot be written to."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from ...base.errors import StorageError
from ..backup import backups
from ..search import index_files
from . import failures, migrations
from .migrations import FILE_NAME

WAIT_SECONDS = 60
OLDEST_SQLITE = (3, 34, 0)
FORGOTTEN_IDS = "forgotten-ids.txt"
"""Made once the ledger is, so it also tells a home that lost its ledger from a new one."""

_SMALLEST_PAGE = 512


def _connect(address: Path | str, *, uri: bool = False) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}; run Nightcap with one that has 3.34 or later."
        )
    connection = sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=uri)
    connection.row_factory = sqlite3.Row
    return connection


def _configure(connection: sqlite3.Connection) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _had_a_ledger(home: Path) -> bool:
    """A home of format 1 has no list of forgotten ids, but may have an index or backups."""
    signs = (home / FORGOTTEN_IDS, home / index_files.FOLDER / index_files.STAMP)
    return any(path.exists() for path in signs) or bool(backups.listed(home))


def _make_private(home: Path) -> None:
    """For a home that was made by hand or copied in. A folder with the user's other files keeps its mode."""
    if os.name != "posix" or not (home.stat().st_mode | (home / FILE_NAME).stat().st_mode) & 0o077:
        return
    own = (FILE_NAME, FORGOTTEN_IDS, "settings.toml", "index", "backups", "sleep.lock")
    # A journal may vanish meanwhile, and the folder may be someone else's.
    with suppress(OSError):
        if all(path.name.startswith(own) for path in home.iterdir()):
            home.chmod(0o700)
    for path in home.glob(f"{FILE_NAME}*"):
        with suppress(OSError):
            path.chmod(0o600)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # The switch does not wait for a lock as other statements do.
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def in_memory(format_number: int | None = None, source: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """An empty ledger, or a copy of the source."""
    connection = _connect(":memory:")
    try:
        if source:
            source.backup(connection)
        _configure(connection)
        migrations.migrate(connection, None, format_number)
    except BaseException:
        connection.close()
        raise
    return connection


def on_disk(home: Path, format_number: int | None = None) -> sqlite3.Connection:
    path = home / FILE_NAME
    # Asked first, as another process may be making the home. And before connecting, which drops an empty file's log.
    is_old = _had_a_ledger(home)
    if is_old and _size(path) < _SMALLEST_PAGE:
        raise failures.Lost(path)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # SQLite gives its journals this file's mode. Closing any handle on a file drops the
    # process's locks on it, so one that exists is left alone.
    if not path.exists():
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    as_we_are = os.access in os.supports_effective_ids
    if not all(os.access(each, os.W_OK, effective_ids=as_we_are) for each in (home, path)):
        raise failures.Unwritable(home, failures.READ_ONLY)
    connection = _connect(path)
    try:
        _configure(connection)
        if is_old and not connection.execute("PRAGMA user_version").fetchone()[0]:
            raise failures.Lost(path)
        migrations.migrate(connection, home, format_number)
        _use_write_ahead_log(connection)
        _make_private(home)
    except BaseException:
        connection.close()
        raise
    return connection


def fingerprint(home: Path) -> tuple[int, int]:
    """It changes when another process writes to the ledger."""
    return (home / FILE_NAME).stat().st_mtime_ns, _size(home / f"{FILE_NAME}-wal")


def copied_from_disk(home: Path) -> sqlite3.Connection:
    """The ledger in memory, read without making a file, though SQLite's usual way to read a log needs one."""
    path = home / FILE_NAME
    if not _size(home / f"{FILE_NAME}-wal") and not _size(home / f"{FILE_NAME}-journal"):
        how = "immutable=1"
    elif (home / f"{FILE_NAME}-shm").exists():
        how = "mode=ro&readonly_shm=1"
    else:
        how = "mode=ro&vfs=" + ("win32-none" if os.name == "nt" else "unix-none")
    with closing(_connect(f"{path.resolve().as_uri()}?{how}", uri=True)) as source:
        if "vfs" in how:  # This keeps the log's index in the process's own memory.
            source.execute("PRAGMA locking_mode = EXCLUSIVE")
        return in_memory(source=source)
