"""Reading and replacing files that are the user's, so that every byte left alone stays as it was."""

import codecs
import errno
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput
from ...base.files import replacing

MOST_BYTES = 8_000_000
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _bytes_at(path: Path) -> bytes | None:
    if path.is_symlink():
        raise InvalidInput("it has become a symbolic link")
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise InvalidInput("it is not a text file of under 8 MB")
    return path.read_bytes()


def remove_scraps(folder: Path, names: str) -> None:
    """A process killed in mid-write leaves its scratch file, which a purge would otherwise miss."""
    for scrap in folder.glob(f".{names}.{'[0-9a-f]' * 8}.tmp"):
        scrap.unlink()


@dataclass
class TextFile:
    path: Path
    raw: bytes | None

    @classmethod
    def at(cls, path: Path) -> "TextFile":
        return cls(path, _bytes_at(path))

    @property
    def _codec(self) -> tuple[str, str]:
        wide = _WIDE.get((self.raw or b"")[:2])
        return (wide, "surrogatepass") if wide else ("utf-8", "surrogateescape")

    @property
    def text(self) -> str | None:
        """With its byte order mark, and with a stand-in for each byte that is not UTF-8."""
        try:
            text = None if self.raw is None else self.raw.decode(*self._codec)
        except UnicodeDecodeError:
            text = "\0"
        if text and "\0" in text:
            raise InvalidInput("it is not text; save it as UTF-8")
        return text

    def replace(self, text: str | None, *, private: bool) -> None:
        """None deletes the file."""
        raw = None if text is None else text.encode(*self._codec)
        if raw == self.raw:
            return
        if self.raw is not None and not os.access(self.path, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        if raw is None:
            self._check_unchanged()
            self.path.unlink()
        else:
            for folder in reversed([folder for folder in self.path.parents if not folder.exists()]):
                folder.mkdir(mode=0o700 if private else 0o777, exist_ok=True)
            with replacing(self.path) as scratch:
                scratch.touch(mode=0o600 if private else 0o666)
                with scratch.open("wb") as file:
                    if self.raw is not None:
                        shutil.copymode(self.path, scratch)
                    file.write(raw)
                    file.flush()
                    os.fsync(file.fileno())
                self._check_unchanged()
        self.raw = raw

    def _check_unchanged(self) -> None:
        if _bytes_at(self.path) != self.raw:
            raise InvalidInput("another program was saving it at that moment")


class RehearsedFile(TextFile):
    """What is written to it stays in memory."""

    def replace(self, text: str | None, *, private: bool) -> None:
        self.raw = None if text is None else text.encode(*self._codec)
