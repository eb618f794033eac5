"""The index's folder, handled without loading Chroma."""

import os
import re
import shutil
import zlib
from contextlib import AbstractContextManager
from pathlib import Path

FOLDER = "index"
STAMP = "stamp"
_OWN = re.compile(r"chroma\.sqlite3(-\w+)?|\.?stamp(\.\w+\.tmp)?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def locked(home: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(home / f"{FOLDER}.lock", mode=0o600)


def discard(folder: Path) -> None:
    """Delete what Chroma and the index wrote, and nothing else. The caller holds the lock."""
    (folder / STAMP).unlink(missing_ok=True)
    for path in folder.glob("*"):
        if _OWN.fullmatch(path.name):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def fingerprint(folder: Path) -> str:
    """Of the saved graphs. Chroma trusts them: given garbled ones it answers wrongly, or crashes the process."""
    saved = sorted(file for marker in folder.glob("*/index_metadata.pickle") for file in marker.parent.iterdir())
    listing = [(file.parent.name, file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in saved]
    return f"{zlib.crc32(repr(listing).encode()):08x}"


def is_untouched(folder: Path, stamp: str) -> bool:
    return stamp.endswith(f" {fingerprint(folder)}")


def make_private(folder: Path) -> None:
    if os.name == "posix":
        for path in folder.rglob("*"):
            if _OWN.fullmatch(path.relative_to(folder).parts[0]) and not path.is_symlink():
                path.chmod(0o700 if path.is_dir() else 0o600)
