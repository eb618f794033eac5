"""The index's folder, handled without loading Chroma."""

import os
import re
import struct
import zlib
from contextlib import AbstractContextManager
from pathlib import Path

FOLDER = "index"
STAMP = "stamp"
_OWN = re.compile(r"chroma\.sqlite3(-\w+)?|\.?stamp(\.\w+\.tmp)?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_GRAPH_FILES = ("header.bin", "data_level0.bin", "length.bin", "link_lists.bin", "index_metadata.pickle")
# A version, an offset and the capacity, then the slots in use and the bytes of one.
_HEADER = struct.Struct("=i2Q2Q")
_BYTES_OF_A_LENGTH = 4


def locked(home: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(home / f"{FOLDER}.lock", mode=0o600)


def discard(folder: Path) -> None:
    """Delete what Chroma and the index wrote, and nothing else. The caller holds the lock."""
    (folder / STAMP).unlink(missing_ok=True)
    for path in folder.glob("*"):
        if not _OWN.fullmatch(path.name):
            continue
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            continue
        for name in _GRAPH_FILES:
            (path / name).unlink(missing_ok=True)
        if not any(path.iterdir()):
            path.rmdir()


def cut_unused_slots(folder: Path) -> None:
    """hnswlib fills a new graph's files from memory that it never cleared, which may hold any text or vector.

    It does so again at each opening until the graph is first saved. It reads a short file without complaint.
    """
    for header in folder.glob("*/header.bin"):
        *_, used, slot_bytes = _HEADER.unpack_from(header.read_bytes().ljust(_HEADER.size, b"\0"))
        for name, size in (("data_level0.bin", used * slot_bytes), ("length.bin", used * _BYTES_OF_A_LENGTH)):
            file = header.with_name(name)
            if file.is_file() and file.stat().st_size > size:
                os.truncate(file, size)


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
