"""Bringing in notes from files."""

import hashlib
import json
import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ..base.errors import InvalidInput, NotFound, Unsafe
from ..base.files import decode
from ..base.text.phrases import encodable, first_few
from ..base.times import DateOrder, now
from ..memory.records import entries, scopes
from ..memory.records.entries import Note
from ..memory.store import admission, ids
from ..memory.store.ledger import Ledger
from ..memory.store.tables import MARK
from . import branches
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..memory.importing.row import Row
    from ..memory.importing.sources import Format

MAX_NOTES = 100_000
_LINES_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class SkippedRow:
    """A row that the scanner refused. The reason never quotes it."""

    file: str
    line: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class ImportedNote:
    file: str
    line: int
    id: str
    content: str
    topic: str | None


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    added: tuple[str, ...]
    """The new entries' ids; in a dry run, those that they would have."""
    known: int
    skipped: tuple[SkippedRow, ...]
    dry_run: bool
    preview: tuple[ImportedNote, ...]
    """In a dry run, the notes that would be added."""


def starts_whole_export(head: bytes) -> bool:
    first = decode(head, "ignore").lstrip().partition("\n")[0]
    try:
        read = json.loads(first)
        return isinstance(read, dict) and MARK in read
    except (ValueError, RecursionError):
        return False


def _malformed(name: str, faults: list[tuple[int, str]]) -> InvalidInput:
    line, reason = faults[0]
    others = list(dict.fromkeys(number for number, _ in faults if number != line))
    also = f" (also at fault: line {first_few(others, _LINES_NAMED)})" if others else ""
    return InvalidInput(f"Nothing was imported: {name}, line {line}{also}: {reason}")


@dataclass
class _Batch:
    """Every file is read and checked before the first write, so that the ledger is locked only briefly."""

    ledger: Ledger
    place: Callable[[str | None], str]
    chosen: "Format | None"
    encoding: str | None
    dates: DateOrder | None
    notes: dict[str, tuple[str, int, Note]] = field(default_factory=dict)
    unordered: set[str | None] = field(default_factory=set)
    """The ids of the notes that are to share one moment."""
    known: int = 0
    skipped: list[SkippedRow] = field(default_factory=list)
    to_read: deque[Path | BinaryIO] = field(default_factory=deque)
    files: set[Path] = field(default_factory=set)

    def _id(self, row: "Row", words: str, seen: Counter[str]) -> str:
        """With no id given, a note is known again by its words, and by how often the file has said them."""
        identity = json.dumps(
            [self.place(row.scope), words, row.observed_at and row.observed_at.timestamp(), row.paths]
        )
        seen[identity] += 1
        return row.id or hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:16]

    def _note(self, row: "Row", seen: Counter[str]) -> Note:
        note = Note(
            id=self._id(row, row.content, seen),
            content=row.content,
            topic=row.topic,
            scope=self.place(row.scope),
            paths=row.paths,
            verbatim=row.verbatim,
            observed_at=row.observed_at or row.file_date,
            ends_at=row.ends_at,
            extra=row.details,
        )
        if row.first_read_as != row.content:
            # An earlier release may have stored it in fewer words. If it was purged since, it must stay away.
            earlier = replace(note, id=self._id(row, row.first_read_as, seen), content=row.first_read_as)
            with suppress(InvalidInput):
                if entries.is_known(self.ledger, earlier):
                    return earlier
        return note

    def _take(self, name: str, line: int, note: Note, given_id: str | None) -> None:
        if given_id and not ids.kind_of(self.ledger, encodable(given_id)):
            admission.admit(given_id, "id")
        earlier = self.notes.get(str(note.id))
        if earlier:
            if earlier[2].content != note.content:
                raise InvalidInput(f"The id {note.id} is already that of {earlier[0]}, line {earlier[1]}.")
            self.known += 1
        elif entries.is_known(self.ledger, note):
            self.known += 1
            if entries.is_purged(self.ledger, str(note.id)):
                logging.getLogger("nightcap").warning("%s, line %d was skipped because its id was purged.", name, line)
        else:
            for text, what in ((note.content, "note"), (note.topic, "topic"), (note.paths, "paths glob")):
                admission.admit_optional(text, what)
            admission.admit_data(note.extra, "note's details")
            self.notes[str(note.id)] = name, line, note

    def read(self, source: Path | BinaryIO) -> None:
        from ..memory.importing import decoding, row, sources

        name, file = (str(source), source) if isinstance(source, Path) else ("stdin", None)
        if file:
            if file.resolve() in self.files:
                return
            self.files.add(file.resolve())
        raw = sources.bytes_of(source, name)
        seen = Counter[str]()
        if starts_whole_export(raw[:1000]):
            raise InvalidInput(f"{name} is a whole export; bring it back from a file with `nightcap restore`.")
        faults: list[tuple[int, str]] = []
        included: list[Path | None] = []
        try:
            found = sources.records(decoding.decode(raw, name, self.encoding), file, self.chosen)
            for line, given in self._within_limit(name, found):
                if isinstance(given, row.Included):
                    included.append(sources.included(file, given.name))
                    continue
                try:
                    read = row.row_of(given, self.dates)
                    note = self._note(read, seen)
                    self._take(name, line, note, read.id)
                    if read.is_unordered:
                        self.unordered.add(note.id)
                except Unsafe as error:
                    self.skipped.append(SkippedRow(file=name, line=line, reason=str(error)))
                except (InvalidInput, NotFound) as error:
                    faults.append((line, str(error)))
                    if len(faults) > _LINES_NAMED + 1:
                        break
        except row.Malformed as error:
            faults.append((error.line, str(error)))
        if faults:
            raise _malformed(name, faults)
        self.to_read += filter(None, included)

    def _within_limit(self, name: str, found: Iterator[tuple[int, object]]) -> Iterator[tuple[int, object]]:
        """Counts before any row is scanned. A reader's fault comes after the rows above it."""
        room = MAX_NOTES - len(self.notes)
        rows = []
        try:
            for record in islice(found, room + 1):
                rows.append(record)
        except InvalidInput:
            yield from rows
            raise
        if len(rows) > room:
            raise InvalidInput(f"Nothing was imported: {name} goes over the limit of {MAX_NOTES:,} notes; split it.")
        yield from rows


def import_notes(
    workspace: Workspace,
    source: PathLike | BinaryIO,
    scope: str | None,
    format: "Format | None",
    encoding: str | None,
    dates: DateOrder | None,
    strict: bool,
    dry_run: bool,
) -> ImportReport:
    from ..memory.importing.sources import files_in

    if dates not in (None, "day-first", "month-first"):
        raise InvalidInput(f"Dates are day-first or month-first, not {dates!r}.")
    place = cache(lambda given: _place(workspace, scope or given, dry_run))
    place(None)
    batch = _Batch(workspace.ledger, place, format, encoding, dates)
    given = Path(source).expanduser() if isinstance(source, str | os.PathLike) else source
    batch.to_read += files_in(given) if isinstance(given, Path) and given.is_dir() else [given]
    while batch.to_read:
        batch.read(batch.to_read.popleft())
    if strict and batch.skipped:
        named = (f"{row.file}, line {row.line}: {row.reason}" for row in batch.skipped)
        raise Unsafe("Nothing was imported: " + "\n".join(named))
    added = tuple(batch.notes) if dry_run else _add_checked(workspace, batch)
    return ImportReport(
        added=added,
        known=batch.known + len(batch.notes) - len(added),
        skipped=tuple(batch.skipped),
        dry_run=dry_run,
        preview=tuple(
            ImportedNote(file=name, line=line, id=note_id, content=note.content, topic=note.topic)
            for note_id, (name, line, note) in (batch.notes.items() if dry_run else ())
        ),
    )


def _place(workspace: Workspace, scope: str | None, dry_run: bool) -> str:
    """A dry run must not give a checkout its id, as a write does."""
    if dry_run and scope in (None, "project"):
        project = scopes.find_project(workspace.ledger, workspace.project, create=False)
        if project:
            return project.scope
        if scopes.root_above(Path(workspace.project or ".")):
            return "project:new"
    return workspace.writing_scope(scope)


def _add_checked(workspace: Workspace, batch: _Batch) -> tuple[str, ...]:
    notes = [note for _, _, note in batch.notes.values()]
    checked = {text for note in notes for text in (note.id, note.content, note.topic, note.paths, note.source)}
    # A note with a date of its own was written elsewhere, on whatever branch.
    position = cache(partial(branches.position, workspace))
    notes = [note if note.observed_at else replace(note, position=position(note.scope)) for note in notes]
    moment = now().astimezone()
    notes = [replace(note, observed_at=moment) if note.id in batch.unordered else note for note in notes]
    with workspace.ledger.transaction(), admission.vouching(checked.__contains__):
        # Another process may have imported the same file meanwhile.
        return tuple(
            entries.add(workspace.ledger, note) for note in notes if not entries.is_known(workspace.ledger, note)
        )
