"""What SQLite and the system report, as sentences that say what is wrong and how to mend it."""

import errno
import sqlite3
from pathlib import Path

from ...base.errors import Busy, NightcapError, StorageError

FULL = "its disk is full, or a limit on size was reached; free some space"
READ_ONLY = "it is read-only; make the folder and its files writable, or copy it to a disk that is"

_BY_ERRNO = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), FULL),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), READ_ONLY),
}
# Only a short write is reported as "full". A quota, or no room for the log's shared memory, is an "I/O error".
_NO_ROOM = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_TRUNCATE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
)


class Damaged(StorageError):
    def __init__(self, path: Path | None) -> None:
        super().__init__(f"The ledger {path} is damaged; `nightcap restore BACKUP` sets it aside and replaces it.")


class Lost(Damaged):
    def __init__(self, path: Path) -> None:
        state = "empty" if path.exists() else "missing"
        StorageError.__init__(
            self,
            f"The ledger {path} is {state}, so this home is damaged. Put the file back, or run "
            "`nightcap restore BACKUP`. To start with no memory, move the home's folder away.",
        )


class Unwritable(StorageError):
    def __init__(self, home: Path | None, why: str) -> None:
        super().__init__(f"Cannot write to the home {home}: {why}.")
        self.why = why


def explained(error: sqlite3.DatabaseError | OSError, ledger: Path | None) -> NightcapError:
    home = ledger.parent if ledger else None
    if isinstance(error, OSError):
        if error.errno in _BY_ERRNO:
            return Unwritable(home, _BY_ERRNO[error.errno])
        return StorageError(f"Cannot use {error.filename or home}: {error.strerror}.")
    exact = getattr(error, "sqlite_errorcode", 0)
    code = exact & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return Busy(f"Another process is holding {ledger}; try again.")
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return Damaged(ledger)
    if exact in _NO_ROOM:
        return Unwritable(home, FULL)
    if code == sqlite3.SQLITE_READONLY:
        return Unwritable(home, READ_ONLY)
    if code == sqlite3.SQLITE_CANTOPEN and ledger and ledger.is_file():
        return Unwritable(home, "SQLite cannot open its files; see to their permissions, and to room on the disk")
    return StorageError(f"Cannot use the ledger {ledger}: {error}.")
