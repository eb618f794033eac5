"""Whole copies of a ledger, as a backup or as JSON Lines: making, reading and rewriting them."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from ...base import settings
from ...base.errors import Busy, InvalidInput, Refused, StorageError
from ..forget import purge
from ..records import Tombstone, briefs, cores, drafts, entries, intents, sleeps
from ..store import migrations, tables
from ..store.failures import Unwritable
from ..store.ledger import FILE_NAME, Ledger
from ..store.opening import FORGOTTEN_IDS
from . import backups

_SQLITE = b"SQLite format 3\0"
_MADE = f"{tables.LOCAL}copy "
_LONGEST_FIRST_LINE = 1000
_MALFORMED = (ValueError, TypeError, KeyError, OverflowError, AttributeError, sqlite3.Error)
_HELD = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
# Every other code of SQLite's speaks of the moment or the machine, not of what the file holds.
_BAD_CONTENT = (
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_TOOBIG,
)


class Unsound(InvalidInput):
    """The file was read, and what it holds cannot be restored."""


def _is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _is_ledger_of(home: Path | None, path: Path) -> bool:
    """Such a file must not be opened: closing it would drop this process's locks on it."""
    files = [home / f"{FILE_NAME}{suffix}" for suffix in ("", "-wal", "-shm")] if home else []
    return path.exists() and any(file.exists() and file.samefile(path) for file in files)


def _checked_format(path: Path, number: object) -> int:
    if type(number) is not int or number < 1:
        raise Unsound(f"{path} is neither a Nightcap backup nor a whole export.")
    if number > migrations.FORMAT:
        raise Refused(f"{path} has format {number}, newer than this Nightcap knows; upgrade Nightcap.")
    return number


def _format_named(first_line: str) -> object:
    try:
        return json.loads(first_line)[tables.MARK]
    except (ValueError, TypeError, KeyError):
        return None


@contextmanager
def reading(path: Path) -> Iterator[tuple[int, Iterator[tables.Row]]]:
    """A copy's format and rows. Whatever is wrong with them, in the block too, is Unsound; failing to read is not."""
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(f"{path} is not a file.")
        if _is_backup(path):
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
                connection.execute("BEGIN")
                number = connection.execute("PRAGMA user_version").fetchone()[0]
                ours = {"cores", "tombstones"} <= set(tables.names(connection))
                yield _checked_format(path, ours and number), tables.rows(connection)
        else:
            with path.open("rb") as raw:
                wide = raw.read(2) in (b"\xff\xfe", b"\xfe\xff")  # As Windows PowerShell redirects.
            with path.open(encoding="utf-16" if wide else "utf-8-sig") as file:
                yield _checked_format(path, _format_named(file.readline(_LONGEST_FIRST_LINE))), tables.read_lines(file)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise Unsound(f"{path} is not a sound Nightcap backup or whole export: it is not UTF-8.") from error
    except _MALFORMED as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in _HELD:
            raise Busy(f"Another process is holding {path}.") from error
        if code not in _BAD_CONTENT:
            raise InvalidInput(f"Cannot read {path}: {error}.") from error
        raise Unsound(f"{path} is not a sound Nightcap backup or whole export: {error}.") from error


@contextmanager
def loaded(path: Path, home: Path | None = None) -> Iterator[Ledger]:
    """The copy as a ledger in memory, in today's format. Only rows are taken from it, never its schema."""
    if _is_ledger_of(home, path):
        raise InvalidInput(f"{path} is this home's own ledger; name a backup or a whole export.")
    staged = None
    try:
        with reading(path) as (number, rows):
            staged = Ledger(None, format_number=number)
            with staged.connection:
                staged.connection.execute("BEGIN")
                tables.insert(staged.connection, rows)
            migrations.migrate(staged.connection, None)
            # A row that no record can be made from would break every listing afterwards.
            for select in (entries.select, intents.select, cores.select, briefs.select, drafts.select, sleeps.select):
                select(staged, "1")
            drafts.operations(staged, "draft_id IS NULL")
            purge.tombstones(staged, "1")
        yield staged
    finally:
        if staged:
            staged.close()


@contextmanager
def _without_flagged(ledger: Ledger) -> Iterator[Ledger]:
    # The stand-in for an unwritable ledger refuses even to be copied to a file.
    if not purge.flagged(ledger) and not ledger.unwritable:
        yield ledger
        return
    with closing(Ledger(None)) as copy:
        with ledger.exclusively() as connection:
            connection.backup(copy.connection)
        purge.honour(copy, purge.flagged(copy))
        yield copy


def write_export(ledger: Ledger, file: TextIO) -> int:
    with _without_flagged(ledger) as shown, shown.snapshot():
        return tables.write_lines(file, migrations.FORMAT, tables.rows(shown.connection))


def _export_to(ledger: Ledger, path: Path) -> int:
    with backups.private_replacement(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        return write_export(ledger, file)


def _back_up_to(ledger: Ledger, path: Path) -> None:
    with _without_flagged(ledger) as shown, shown.exclusively() as connection:
        try:
            backups.write(connection, path)
        except (sqlite3.OperationalError, OSError) as error:  # It is the copy's disk that failed, not the ledger's.
            raise StorageError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error


def _claim(ledger: Ledger, path: Path) -> None:
    """Refuse to replace a file of the user's, and note the path so that a purge can reach it or name it."""
    if path.name.startswith(FILE_NAME) or _is_ledger_of(ledger.home, path):
        raise Refused(f"{path} would be taken for a home's ledger; choose another name.")
    if ledger.home and path in (ledger.home.resolve() / name for name in (FORGOTTEN_IDS, settings.FILE_NAME)):
        raise Refused(f"{path} is one of the home's own files; choose another name.")
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            with reading(path):
                pass
        except InvalidInput as error:
            raise Refused(f"{path} exists and is not a copy that Nightcap made, so it is not replaced.") from error
    with suppress(Unwritable):  # A home on a full disk is in most need of a copy elsewhere.
        ledger.set_meta(_MADE + json.dumps(str(path)), "")


@contextmanager
def _locked_if_writable(home: Path) -> Iterator[None]:
    """Where not even the lock can be made, no purge is running either."""
    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(backups.locked(home))
        yield


def export(ledger: Ledger, home: Path, path: Path) -> int:
    with _locked_if_writable(home):
        _claim(ledger, path)
        return _export_to(ledger, path)


def back_up(ledger: Ledger, home: Path, path: Path | None) -> Path:
    with _locked_if_writable(home):
        if path is None:
            path = backups.new_path(home, backups.BY_HAND)
        else:
            path = path / backups.new_name(backups.BY_HAND) if path.is_dir() else path
            _claim(ledger, path)
        _back_up_to(ledger, path)
        return path


def asked_for(ledger: Ledger) -> list[Path]:
    """Where copies were asked for by path."""
    keys = ledger.column("SELECT key FROM meta WHERE instr(key, ?) = 1 ORDER BY key", _MADE)
    return [Path(json.loads(key.removeprefix(_MADE))) for key in keys]


def made_on_request(ledger: Ledger) -> list[Path]:
    return [path for path in asked_for(ledger) if path.is_file() and not path.is_symlink()]


def purge_from(path: Path, stones: list[Tombstone]) -> None:
    """Rewrite the copy without these records, if it has any, so that it can still be restored."""
    purged = {stone.id for stone in stones}
    with reading(path) as (_, rows):
        if not any(table != "tombstones" and row.get("id") in purged for table, row in rows):
            return
    with loaded(path) as staged:
        purge.honour(staged, stones)
        (_back_up_to if _is_backup(path) else _export_to)(staged, path)
