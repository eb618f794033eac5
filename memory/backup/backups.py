"""The files in the home's backups folder, and writing a copy of a ledger."""

import os
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from ...base.files import replacing
from ...base.times import now

FOLDER = "backups"
BY_HAND, DAMAGED = "backup", "damaged"
_AUTOMATIC_KEPT = 3
# The name ends in a checksum of its start, so that no file of the user's passes for one of these.
_NAME = re.compile(r"\.?(?P<stem>(?P<why>[a-z-]+)-\d{8}-\d{6}-\d{6})-(?P<sum>[0-9a-f]{8})\.sqlite3(?P<rest>.*)")
_SCRATCH_OR_JOURNAL = re.compile(r"\.[0-9a-f]{8}\.tmp(-journal)?|-wal")


def _checksum(stem: str) -> str:
    return f"{zlib.crc32(stem.encode()):08x}"


def new_name(why: str) -> str:
    stem = f"{why}-{now():%Y%m%d-%H%M%S-%f}"
    return f"{stem}-{_checksum(stem)}.sqlite3"


def new_path(home: Path, why: str) -> Path:
    (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
    return home / FOLDER / new_name(why)


def _own(home: Path) -> list[tuple[Path, re.Match[str]]]:
    files = [path for path in sorted((home / FOLDER).glob("*")) if path.is_file() and not path.is_symlink()]
    named = [(path, _NAME.fullmatch(path.name)) for path in files]
    return [(path, name) for path, name in named if name and name["sum"] == _checksum(name["stem"])]


def listed(home: Path) -> list[Path]:
    """The backups that Nightcap made in this home, oldest first."""
    whole = [path for path, name in _own(home) if not name["rest"] and name["why"] != DAMAGED]
    return sorted(whole, key=lambda path: path.name.split("-")[-4:])


def debris(home: Path) -> list[Path]:
    """Backups that a crash cut short, and damaged ledgers that a restore set aside."""
    return [
        path
        for path, name in _own(home)
        if _SCRATCH_OR_JOURNAL.fullmatch(name["rest"]) or (name["why"] == DAMAGED and not name["rest"])
    ]


def locked(home: Path) -> AbstractContextManager[object]:
    """Held while copies are made or rewritten, so that a purge misses none. Take it before the ledger's lock."""
    from filelock import FileLock

    return FileLock(home / f"{FOLDER}.lock", mode=0o600)


@contextmanager
def private_replacement(path: Path) -> Iterator[Path]:
    """An empty file for its owner alone, which takes the place of `path` once it is safely on disk."""
    with replacing(path) as scratch:
        scratch.touch(mode=0o600)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())


def write(connection: sqlite3.Connection, path: Path) -> None:
    """A copy of one moment, with no free pages."""
    with private_replacement(path) as scratch:
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(scratch)])


def automatic(ledger_file: Path, why: str) -> Path:
    """Back up what is committed. It reads by a connection of its own, as the caller holds the write lock."""
    home = ledger_file.parent
    path = new_path(home, why)
    with closing(sqlite3.connect(ledger_file, isolation_level=None)) as connection:
        write(connection, path)
    # This one is the newest, even if a clock that ran ahead has dated others after it.
    earlier = [each for each in listed(home) if each.name.startswith(why) and each != path]
    for old in earlier[: 1 - _AUTOMATIC_KEPT]:
        old.unlink()
    return path
