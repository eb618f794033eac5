"""Reading a user's text file, and replacing a file so that a crash leaves the old one or the new."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from json import detect_encoding
from pathlib import Path

from .errors import InvalidInput


def decode(raw: bytes, errors: str = "strict") -> str:
    """UTF-8, or UTF-16 as Windows PowerShell writes it. Only an import pays for loading chardet."""
    return raw.decode(detect_encoding(raw), errors)


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
