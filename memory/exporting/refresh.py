"""Bringing one link's files and memory into step. The ledger's write lock keeps other processes out meanwhile."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...base.errors import InvalidInput, Refused
from ...base.settings import Settings
from ..records import Core
from ..records.scopes import GLOBAL, USER
from ..store.ledger import Ledger
from . import budgets, formats, hand_edits, links, markdown, places
from .adopted import stated
from .branches import Checkout
from .disk import TextFile, remove_scraps
from .formats import Document
from .links import FileRecord, Link
from .markdown import Piece
from .marks import Mark, erase, forgotten, key, moved
from .report import Export, trying

_CODEX_READS_BYTES = 32 * 1024


@dataclass
class _Open:
    file: TextFile
    document: Document
    record: FileRecord
    lost_track: bool = False


def _patched(document: Document, wanted: Sequence[Piece], *, add: bool) -> Document:
    """Only items come and go, so the user's order, headings and comments stay."""
    missing = {key(piece): piece for piece in wanted}
    kept: list[Piece] = []
    for piece in document.pieces:
        stays = not piece.text or missing.pop(key(piece), None) is not None
        kept += [piece] if stays else markdown.comments_in(piece, document.newline)
    after: dict[str | None, list[Piece]] = defaultdict(list)
    previous = None
    for name in dict.fromkeys(map(key, wanted)) if add else ():
        if name in missing:
            after[previous].append(replace(missing[name], raw=missing[name].raw.replace("\n", document.newline)))
        else:
            previous = name
    pieces: list[Piece] = []
    due: list[Piece] = []
    for piece in kept:
        if piece.text:
            pieces += [*due, *after.pop(None, []), piece]
            due = after[key(piece)]
        elif piece.raw[0].isspace() and piece.raw.strip():  # An indented comment stays under its item.
            pieces.append(piece)
        else:
            pieces += [*due, piece]
            due = []
    pieces += [*due, *after.pop(None, [])]
    ended = [p if p.raw.endswith(("\n", "\r")) else replace(p, raw=p.raw + document.newline) for p in pieces[:-1]]
    unended = bool(pieces) and document.head.endswith("---")
    return replace(document, head=document.head + document.newline * unended, pieces=(*ended, *pieces[-1:]))


def _comments_apart(document: Document, gone: Mark, kept: set[str]) -> Document:
    """So that they outlast the item that is about to be erased."""
    pieces: list[Piece] = []
    for piece in document.pieces:
        goes = "<!--" in piece.raw and piece.text and gone.has_words_of(piece) and key(piece) not in kept
        pieces += [piece, *markdown.comments_in(piece, document.newline)] if goes else [piece]
    return replace(document, pieces=tuple(pieces))


class _Refresh:
    def __init__(self, ledger: Ledger, settings: Settings, link: Link) -> None:
        self.ledger = ledger
        self.settings = settings
        self.link = link
        self.export = Export(link=link)
        self.records = links.records(ledger, link.id)
        self.private = link.scope in (USER, GLOBAL) or places.is_in_home(ledger, link.path)

    def _write(self, file: TextFile, document: Document) -> None:
        empty = not any(piece.raw.strip() for piece in document.pieces)
        if not (empty and document.blank and self.link.target != "memory"):
            file.replace(None if empty and self.link.is_folder else document.text, private=self.private)

    def _erase(self, opened: _Open, *, may_write: bool) -> None:
        """Take forgotten and moved cores out, whatever else stops the file being refreshed."""
        record, document = opened.record, opened.document
        hand_edits.note_forgotten(self.ledger, record)
        lost = forgotten(self.ledger, record.marks)
        gone = lost + [mark for mark in moved(self.ledger, record.marks, self.link.scope) if mark not in lost]
        if not gone:
            return
        living = [mark for mark in record.marks if mark not in gone]
        kept = {mark.key for mark in living}
        left = []
        found = set()
        for mark in gone:
            before = document
            document, whole = erase(_comments_apart(document, mark, kept), mark, kept)
            left += [mark] * (document != before)
            found |= {mark.core_id} if whole or mark.key in kept else set()
        opened.lost_track = any(mark.core_id not in found for mark in lost)
        if left and may_write:
            self._write(opened.file, document)
            opened.document = document if opened.file.raw is not None else Document(blank=True)
        elif left:
            why = "forgotten or undone" if any(mark in lost for mark in left) else "moved to another scope"
            self.export.leftovers.append(
                f"{opened.file.path} still holds a memory that was {why}. It is "
                f"{'not linked' if record.origin == 'made' else 'not a file that Nightcap made'}, so edit it yourself."
            )
        record.marks = living if may_write else living + left

    def _open(self, name: str, *, may_write: bool) -> _Open:
        file = TextFile.at(self.link.path / name)
        record = self.records.get(name)
        record = replace(record, marks=list(record.marks), edits=dict(record.edits)) if record else None
        text = file.text
        try:
            document = formats.parse(self.link.target, self.link.scope, text)
        except InvalidInput:
            if record:  # The markers are broken, but a forgotten memory must go all the same.
                self._erase(_Open(file, formats.unmarked(text or ""), record), may_write=may_write)
            raise
        if record and record.marks and document.blank and formats.has_marker(self.link.scope, text or ""):
            # Either a stray fence hides the block, or the block was deleted and the markers are a quotation.
            whole = formats.unmarked(text or "")
            known = {mark.key for mark in record.marks}
            self._erase(_Open(file, whole, record), may_write=may_write)
            if any(key(piece) in known for piece in whole.items):
                raise InvalidInput("its markers are inside a code block; close the fence above them")
            document = formats.parse(self.link.target, self.link.scope, file.text)
        # A marked block is Nightcap's whoever made the file.
        ours = document.blank or self.link.target == "agents"
        opened = _Open(file, document, record or FileRecord("made" if ours else "added"))
        hand_edits.note_approvals(self.ledger, opened.record, document)
        self._erase(opened, may_write=may_write and opened.record.origin == "made")
        return opened

    def _save(self, name: str, opened: _Open) -> None:
        record = opened.record
        kept = record if not opened.document.blank or record.marks or record.edits else None
        if kept != self.records.get(name):
            links.save_record(self.ledger, self.link.id, name, kept)

    def _is_as_git_left_it(self, opened: _Open, wanted: Sequence[tuple[Core, Piece]]) -> bool:
        """Until memory changes: a file that differs from its branch would stand in the way of the next checkout."""
        marks = opened.record.marks
        edits = opened.record.edits.values()
        changed = any(mark.away for mark in marks) or any(edit.obstacle == hand_edits.ELSEWHERE for edit in edits)
        return changed and {mark.key for mark in marks} == {key(piece) for _, piece in wanted}

    def _keys_in(self, text: str) -> set[str]:
        return {key(piece) for piece in formats.parse(self.link.target, self.link.scope, text).items}

    def _leave_out_adopted(self, chosen: Iterable[Core], *, anew: bool) -> list[Core]:
        adopted = stated.beside(self.ledger, self.link)
        if adopted and anew:
            names = ", ".join(sorted({path.name for path in adopted.values()}))
            self.export.notices.append(f"The rules in {names} are not exported again: that assistant reads them there.")
        return [core for core in chosen if core.id not in adopted]

    def _update(self, opened: _Open, wanted: Sequence[tuple[Core, Piece]], barred: str | None) -> None:
        link = self.link
        document = opened.document
        pieces = [piece for _, piece in wanted]
        if opened.record.origin == "added" and wanted:
            # The same items under the same name: it was written just before a crash.
            if {key(piece) for piece in document.items} - set(map(key, pieces)) or not document.items:
                raise Refused("a file that Nightcap did not make has that name; move it away")
            opened.record.origin = "made"
        if opened.record.origin != "made":
            return
        if link.is_folder and wanted and (document.blank or document.paths != pieces[0].paths):
            head = formats.front_matter(link.target, wanted[0][0].paths)
            document = replace(document, head=head.replace("\n", document.newline))
        patched = _patched(document, pieces, add=True)
        if link.target == "memory":
            before, after = (len(each.text.lstrip("\ufeff").replace("\r\n", "\n")) for each in (document, patched))
            if after > max(before, getattr(self.settings, budgets.setting_for(link.scope))):
                barred = barred or "with your own headings and spacing it would be over its budget"
        smaller = _patched(document, pieces, add=False) if barred else patched
        if smaller != patched:
            self.export.notices.append(f"Nothing is added to {opened.file.path}: {barred}.")
            patched = smaller
        self._write(opened.file, patched)
        opened.document = formats.parse(link.target, link.scope, opened.file.text)
        written = {key(piece) for piece in opened.document.items}
        opened.record = FileRecord("made", [Mark.of(core, piece) for core, piece in wanted if key(piece) in written])
        if link.target == "agents" and len(opened.file.raw or b"") > _CODEX_READS_BYTES:
            self.export.notices.append(f"{opened.file.path} is over 32 KiB, which is all that Codex reads by default.")

    def _check_place(self, *, anew: bool) -> None:
        link = self.link
        folder = link.path if link.is_folder else link.path.parent
        if link.path.resolve() != link.path:
            raise Refused("it now lies behind a symbolic link; `export` again, or `unlink` it")
        if places.is_displaced(self.ledger, link):
            raise Refused("its project's checkout is no longer there; `export` from where it is now, or `unlink` it")
        if folder.is_dir():
            return remove_scraps(folder, "*" + formats.SUFFIXES[link.target] if link.is_folder else link.path.name)
        # An unmounted disk, a moved checkout or another branch is no wish to retire every memory.
        used = any(record.marks for record in self.records.values())
        if not anew and (used or not (self.private or places.checkout_around(folder))):
            raise Refused("its folder is gone; `export` again, or `unlink` it")
        for name, record in self.records.items():
            hand_edits.withdraw_all(self.ledger, record)
            links.save_record(self.ledger, self.link.id, name, None)
        self.records = {}

    def run(self, *, anew: bool) -> None:
        link, ledger = self.link, self.ledger
        self._check_place(anew=anew)
        current = budgets.current(ledger, link.scope)
        written = {core.id: formats.piece_of(link.target, core) for core in current.values()}
        wanted: dict[str, list[tuple[Core, Piece]]] = defaultdict(list)
        if link.target == "memory":
            chosen = list(budgets.fill(ledger, self.settings, link.scope).holds)
        else:
            chosen = self._leave_out_adopted(budgets.standing(ledger, link.scope), anew=anew)
        for core in chosen:
            wanted[formats.file_name(link.target, core)].append((core, written[core.id]))
        files: dict[str, _Open] = {}
        for name in sorted({*self.records, *places.file_names(link), *wanted}):
            if name in wanted or self.records.get(name, FileRecord("added")).origin != "before":
                with trying(self.export, name):
                    files[name] = self._open(name, may_write=True)
        present = {key(piece) for opened in files.values() for piece in opened.document.items}
        checkout = Checkout(ledger, link, self._keys_in)
        by_key = {key(piece): current[core_id] for core_id, piece in written.items()}
        reader = hand_edits.Reader(ledger, link, current, by_key, present, checkout)
        is_settled, is_behind = True, False
        barred = places.exposure(ledger, link.scope, link.path, is_folder=link.is_folder)
        for name, opened in files.items():
            if opened.record.origin != "made":
                opened.record.origin = "made" if opened.document.blank and wanted[name] else "added"
                opened.record.marks = [] if opened.document.blank else opened.record.marks
            with trying(self.export, name):
                reader.take_in(name, opened.record, opened.document, lost_track=opened.lost_track)
                if reader.is_old_export(name, opened.record):
                    opened.record.origin = "made"
                if hand_edits.holds_back(ledger, opened.record, opened.file.path, self.export):
                    is_settled = False
                elif not anew and self._is_as_git_left_it(opened, wanted[name]):
                    is_behind = True
                else:
                    self._update(opened, wanted[name], barred)
            self._save(name, opened)
            if opened.record.origin == "made" and not opened.document.blank:
                self.export.files.append(opened.file.path)
                held = {mark.core_id for mark in opened.record.marks if not mark.away}
                self.export.cores += len(held & current.keys())
        checkout.note(settled=is_settled)
        if is_behind:
            self.export.notices.append(
                f"{link.path} is behind memory since git changed it, and nothing is retired for that. "
                f"`nightcap export {link.target}` writes it now."
            )

    def look_for_leftovers(self) -> None:
        """An unlinked file is left alone, unless it is in the home, where a purge must leave nothing."""
        for name, record in self.records.items():
            if not (forgotten(self.ledger, record.marks) or moved(self.ledger, record.marks, self.link.scope)):
                continue
            with trying(self.export, name):
                self._save(name, self._open(name, may_write=places.is_in_home(self.ledger, self.link.path)))


def refresh(ledger: Ledger, settings: Settings, link: Link, *, anew: bool = False) -> Export:
    """No fault of a file is raised. `anew` is an export that the user asked for, which may make its folder again."""
    with ledger.transaction():
        if link.target == "adopted":
            from .adopted.refresh import refresh as refresh_adopted

            return refresh_adopted(ledger, link, catch_up=anew)
        refreshing = _Refresh(ledger, settings, link)
        with trying(refreshing.export):
            if link.active or anew:
                refreshing.run(anew=anew)
            else:
                refreshing.look_for_leftovers()
        return refreshing.export
