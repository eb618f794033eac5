"""Getting erased rows out of the home's files. Each step can be repeated, so a crash only delays it."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...base.errors import Busy, NightcapError, StorageError
from ..backup import backups, copies
from ..search import index_files
from ..store.ledger import FILE_NAME, Ledger
from . import purge
from .traces import Strength, Traces

_LARGEST_FILE_READ = 20_000_000
_MOST_FILES_READ = 2000


def _is_inside(home: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(home.resolve())


def _as_one(obstacles: list[Exception], sentence: str = "{}") -> NightcapError:
    kind = Busy if all(isinstance(error, Busy) for error in obstacles) else StorageError
    return kind(sentence.format("; ".join(str(error).rstrip(".") for error in obstacles)))


def _purge_copies(ledger: Ledger, home: Path) -> None:
    stones, own, obstacles = purge.tombstones(ledger, "1"), backups.listed(home), list[Exception]()
    for path in backups.debris(home):
        path.unlink()
    for path in sorted({*own, *(path for path in copies.made_on_request(ledger) if _is_inside(home, path))}):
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


def _discard_index(ledger: Ledger, home: Path) -> None:
    """Chroma keeps deleted vectors. A process that has it open finds the stamp gone, and builds it anew."""
    with index_files.locked(home):
        index_files.discard(home / index_files.FOLDER)


def _rewrite_ledger(ledger: Ledger, home: Path) -> None:
    # secure_delete misses the copies of a row that rebalancing leaves in a page's unused space.
    ledger.run("VACUUM")
    if not ledger.empty_log():
        raise Busy("another process is reading the ledger, so its write-ahead log still holds the text")


def finish(ledger: Ledger, home: Path) -> None:
    """Raises unless every file is clean. One step's failure does not hold up the others."""
    with backups.locked(home):
        token, obstacles = ledger.meta(purge.UNFINISHED), list[Exception]()
        if token is None:
            return
        for step in (_discard_index, _purge_copies, _rewrite_ledger):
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


def _has_a_twin(backup: Path, traces: Traces) -> bool:
    """A backup may hold a record that the home no longer has, such as the same note taken twice."""
    with suppress(NightcapError), copies.reading(backup) as (_, rows):
        return any(traces.found_in(row.get("content"), Strength.CODE) for _, row in rows)
    return False


def out_of_reach(ledger: Ledger, home: Path, traces: Traces) -> list[str]:
    """Sentences on where the text may still be."""
    found = [
        f"{path} is a copy outside the home, which was left as it is."
        for path in copies.made_on_request(ledger)
        if not _is_inside(home, path)
    ]
    found += [
        f"{path} has some of the text in another record; delete that backup to be rid of it."
        for path in backups.listed(home)
        if _has_a_twin(path, traces)
    ]
    for path in islice(_other_files(home), _MOST_FILES_READ):
        try:
            readable = path.is_file() and not path.is_symlink() and path.stat().st_size <= _LARGEST_FILE_READ
            if readable and traces.found_in(path.read_bytes().decode(errors="replace"), Strength.CODE):
                found.append(f"{path} still holds some of the text; it was left, as it is not Nightcap's to delete.")
        except OSError as error:
            found.append(f"{path} could not be checked: {error.strerror}.")
    return [*found, "Git history, assistants' conversations and copies made elsewhere are out of Nightcap's reach."]
