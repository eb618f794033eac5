"""Which files to read, and with which reader."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from ...base.errors import InvalidInput
from ..store.admission import MAX_CHARACTERS
from . import mem0_markdown, objects, plain, stores, tables
from .row import Malformed, Record

Format = Literal["jsonl", "json", "csv", "tsv", "markdown", "text", "claude-memory", "basic-memory", "cline", "serena"]

MAX_BYTES = 50_000_000
MAX_LINES = 1_000_000
MAX_MARKDOWN_CHARACTERS = 5_000_000

_SUFFIXES: dict[str, Format | None] = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv",
    ".md": "markdown", ".markdown": "markdown", ".mdc": "markdown", ".txt": None, ".text": None,
}  # fmt: skip
_NOT_NOTES = re.compile(r"(?i)\..*|~\$.*|node_modules|__pycache__|__MACOSX|venv|(?:licen[cs]es?|copying)(?:\.\w+)?")
_FENCED = re.compile(r"(?i)\s*+```(?:jsonl?|ndjson|[ct]sv)?[ \t]*\n")


def files_in(folder: Path) -> list[Path]:
    """In name order. Links to folders are not followed."""

    def refuse(error: OSError) -> None:
        raise InvalidInput(f"Cannot read {error.filename}: {error.strerror}.") from error

    found = []
    for root, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _NOT_NOTES.fullmatch(name))
        found += [Path(root, name) for name in sorted(names) if not _NOT_NOTES.fullmatch(name)]
    readable = [path for path in found if path.suffix.lower() in _SUFFIXES and path.is_file()]
    others = len(found) - len(readable)
    if others:
        logging.getLogger("nightcap").warning("Files of other kinds in %s were passed over: %d.", folder, others)
    return readable


def bytes_of(source: Path | BinaryIO, name: str) -> bytes:
    """Reads no further than the limit, so that an endless pipe is refused too."""
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                return bytes_of(file, name)
        raw = source.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {name}: {error.strerror}.") from error
    if len(raw) > MAX_BYTES:
        raise InvalidInput(f"{name} is over the limit of {MAX_BYTES // 1_000_000} MB; split it.")
    return raw


def _unfenced(text: str) -> str:
    """Data copied from a chat comes in a code fence. Line numbers stay as they are."""
    opening, body = _FENCED.match(text), text.rstrip()
    if opening and body.endswith("\n```") and "\n```" not in body[opening.end() : -4]:
        return "\n" * opening[0].count("\n") + body[opening.end() : -3]
    return text


def _sniffed(text: str) -> Format:
    head = _unfenced(text)[:100_000]
    if re.match(r"\s*+(?://.*+\s*+)*+(?:\{\s*+[\"}]|\[\s*+(?:[{\"\[]|\]\s*+$))", head):
        return "json"
    header = tables.header_of(head)
    if (
        header
        and header.separator != "|"
        and (len(header.fields) > 1 or (header.line, header.names[0]) == (1, "content"))
    ):
        return "csv"
    return "markdown" if re.search(r"(?m)^(?:#{1,6} \S|```|\|[ :]*+---)|\A---\n", head) else "text"


def _check_size(text: str, chosen: Format) -> None:
    """Before parsing, so that the refusal is quick."""
    if chosen == "markdown" and len(text) > MAX_MARKDOWN_CHARACTERS:
        raise Malformed(
            1, f"The file is over the limit for Markdown, {MAX_MARKDOWN_CHARACTERS:,} characters; split it."
        )
    long = re.search(rf"(?m)^.{{{MAX_CHARACTERS + 100}}}", text)
    if long:
        line = text.count("\n", 0, long.start()) + 1
        raise Malformed(line, f"The note is over the limit of {MAX_CHARACTERS:,} characters.")


def included(file: Path | None, name: str) -> Path | None:
    """Only a file beside or below the one that names it, since a cloned repository could name any."""
    if file:
        found = (file.parent / name).resolve()
        if found.is_relative_to(file.parent.resolve()) and found.is_file():
            return found
    logging.getLogger("nightcap").warning("@%s was not followed; import that file by its own name.", name)
    return None


def records(text: str, file: Path | None, chosen: Format | None) -> Iterator[Record]:
    if chosen is not None and chosen not in get_args(Format):
        raise InvalidInput(f"The format must be one of {', '.join(get_args(Format))}, not {chosen!r}.")
    if text.count("\n") > MAX_LINES:
        raise Malformed(MAX_LINES + 1, f"The file is over the limit of {MAX_LINES:,} lines; split it.")
    if not text.strip():
        return
    kind = chosen or _SUFFIXES.get(file.suffix.lower() if file else "") or _sniffed(text)
    if kind in ("jsonl", "json"):
        yield from stores.as_notes(objects.read(_unfenced(text)), file)
    elif kind in ("csv", "tsv"):
        yield from tables.read(_unfenced(text))
    elif kind == "text":
        _check_size(text, kind)
        yield from plain.read(text)
    elif not chosen and mem0_markdown.is_one(text):
        yield from mem0_markdown.read(text)
    else:
        from . import markdown, memory_folders

        _check_size(text, "markdown")
        dialect = chosen or memory_folders.dialect_of(text, file)
        yield from markdown.read(text) if dialect == "markdown" else memory_folders.read(text, file, dialect)
