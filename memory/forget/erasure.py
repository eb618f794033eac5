"""Getting erased rows out of the home's files. Each step can be repeated, so a crash only delays it."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...base.errors import Busy, NightcapError, StorageError
from ..backup import backups, copies
from ..exporting import links
from ..search import index_files
from ..store import ids
from ..store.ledger import FILE_NAME, Ledger
from . import lookup, purge, register
from .traces import Strength, Traces

_LARGEST_FILE_READ = 20_000_000
_MOST_FILES_READ = 2000
# What `replacing` leaves when its process is killed, with SQLite's journal if it was a backup.
_SCRATCH = re.compile(r"\.(?P<name>.+)\.[0-9a-f]{8}\.tmp(-journal)?")


def _is_inside(home: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(home.resolve())


def _as_one(obstacles: list[Exception], sentence: str = "{}") -> NightcapError:
    kind = Busy if all(isinstance(error, Busy) for error in obstacles) else StorageError
    return kind(sentence.format("; ".join(str(error).rstrip(".") for error in obstacles)))


def own_copies(ledger: Ledger, home: Path) -> list[Path]:
    """The backups and whole exports that a purge rewrites."""
    asked_for = [path for path in copies.made_on_request(ledger) if _is_inside(home, path)]
    return sorted({*backups.listed(home), *asked_for})


def _purge_copies(ledger: Ledger, home: Path) -> None:
    stones, own, obstacles = purge.tombstones(ledger, "1"), backups.listed(home), list[Exception]()
    for path in backups.debris(home):
        path.unlink()
    for path in own_copies(ledger, home):
        try:
            copies.purge_from(path, stones)
        except copies.Unsound:
            # It could not be restored either. Under a name that the user chose, it may be their file by now.
            if path in own:
                path.unlink()
                logging.getLogger("nightcap").warning("The backup %s was corrupt, so the purge deleted it.", path)
        except (NightcapError, OSError) as error:
            obstacles.append(error)
    if obstacles:
        raise _as_one(obstacles)
    # A folder that cannot be listed would pass for one with no backups.
    with suppress(FileNotFoundError, NotADirectoryError):
        os.scandir(home / backups.FOLDER).close()


def _scraps(folder: Path, name: str | None) -> list[Path]:
    """Of the file of this name, or of any."""
    found = []
    for path in folder.glob(".*.tmp*"):
        scrap = _SCRATCH.fullmatch(path.name)
        if scrap and name in (None, scrap["name"]) and path.is_file():
            found.append(path)
    return found


def _remove_scraps(ledger: Ledger, home: Path) -> None:
    """No writer is at work: copies are written under the backups' lock, and exports under the ledger's."""
    with ledger.transaction():
        places: list[tuple[Path, str | None]] = [(path.parent, path.name) for path in copies.asked_for(ledger)]
        for link in links.select(ledger):
            places.append((link.path, None) if link.is_folder else (link.path.parent, link.path.name))
        for folder, name in places:
            for path in _scraps(folder, name):
                path.unlink()


def _discard_index(ledger: Ledger, home: Path) -> None:
    """Chroma keeps deleted vectors. A process that has it open finds the stamp gone, and builds it anew."""
    with index_files.locked(home):
        index_files.discard(home / index_files.FOLDER)


def _rewrite_ledger(ledger: Ledger, home: Path) -> None:
    # secure_delete misses the copies of a row that rebalancing leaves in a page's unused space.
    ledger.run("VACUUM")
    if not ledger.empty_log():
        raise Busy("another process is reading the ledger, so its write-ahead log still holds the text")


def note_forgotten(ledger: Ledger, home: Path) -> None:
    register.add(home, [*purge.tombstones(ledger, "1"), *purge.flagged(ledger)])


def finish(ledger: Ledger, home: Path) -> None:
    """Raises unless every file is clean. One step's failure does not hold up the others."""
    with backups.locked(home):
        token, obstacles = ledger.meta(purge.UNFINISHED), list[Exception]()
        if token is None:
            return
        for step in (note_forgotten, _discard_index, _remove_scraps, _purge_copies, _rewrite_ledger):
            try:
                step(ledger, home)
            except (NightcapError, OSError) as error:
                obstacles.append(error)
        if obstacles:
            said = "Not erased yet: {}. It is hidden, and `nightcap purge` or the next sleep tries again."
            raise _as_one(obstacles, said)
        ledger.run("DELETE FROM meta WHERE key = ? AND value = ?", purge.UNFINISHED, token)


def _other_files(home: Path) -> Iterator[Path]:
    own = set(backups.listed(home))
    for folder, _, names in os.walk(home):
        for path in (Path(folder, name) for name in names):
            if path not in own and not (path.parent == home and path.name.startswith(FILE_NAME)):
                yield path


def _quoting_in(backup: Path, traces: Traces) -> list[str]:
    """A backup may hold a record that the home no longer has, such as the same note taken twice."""
    found = [memory for memory in lookup.in_copy(backup) if traces.found_in(memory.content, Strength.COPY)]
    return [ids.short(memory.id) for memory in found]


def _left_in(path: Path, traces: Traces) -> str | None:
    try:
        readable = path.is_file() and not path.is_symlink() and path.stat().st_size <= _LARGEST_FILE_READ
        if not readable or not traces.found_in(path.read_bytes().decode(errors="replace"), Strength.COPY):
            return None
        if _SCRATCH.fullmatch(path.name):  # An export that was killed before its link was recorded.
            path.unlink()
            return None
    except OSError as error:
        return f"{path} could not be checked: {error.strerror}."
    return f"{path} still holds some of the text; it was left, as it is not Nightcap's to delete."


def out_of_reach(ledger: Ledger, home: Path, traces: Traces) -> list[str]:
    """Sentences on where the text may still be."""
    found = [
        f"{path} is a copy outside the home, which was left as it is."
        for path in copies.made_on_request(ledger)
        if not _is_inside(home, path)
    ]
    for path in own_copies(ledger, home) if traces else ():
        quoting = _quoting_in(path, traces)
        if quoting:
            found.append(f"{path} has some of the text in {', '.join(quoting[:10])}, which `forget` can erase too.")
    for path in islice(_other_files(home), _MOST_FILES_READ) if traces else ():
        found += filter(None, [_left_in(path, traces)])
    return [*found, "Git history, assistants' conversations and copies made elsewhere are out of Nightcap's reach."]
