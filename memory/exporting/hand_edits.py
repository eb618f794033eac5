"""What the user changed in an exported file, as operations to review."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...base.errors import InvalidInput, Unsafe
from ...base.text.terms import words
from ..records import Core, Operation, Proposal, cores, drafts
from ..review import verdicts
from ..store.admission import admit, admit_optional, objections
from ..store.ledger import Ledger
from . import formats
from .branches import Checkout
from .formats import Document
from .links import Edit, FileRecord, Link
from .markdown import Piece
from .marks import Mark, digest, key
from .report import Export

SOURCE = "file"
_SAME_MEMORY = 0.5
_MOST_CHANGES = 500
_ASKED_AGAIN = ("stale", "withdrawn")
FORGOTTEN = "a line that was rewritten by hand may still say what was forgotten, so delete or reword it"
LEFT, ELSEWHERE = "left", "elsewhere"
"""These hold no file back: a rule that is no part of memory, and an item that came with another branch."""


@dataclass(frozen=True)
class Change:
    """An item that was added, a core whose item was deleted, or both: an item that was reworded."""

    piece: Piece | None
    core: Core | None

    @property
    def name(self) -> str:
        return key(self.piece) if self.piece else digest("deleted", self.core and self.core.id)


def _likeness(piece: Piece, core: Core) -> float:
    return difflib.SequenceMatcher(None, words(core.content), words(piece.text)).ratio()


def _paired(added: Sequence[Piece], deleted: Sequence[Core], *, one_memory: bool) -> list[Change]:
    if len(added) > _MOST_CHANGES:
        raise InvalidInput(f"it has over {_MOST_CHANGES} new items; bring them in with `import`, then take them out")
    scored = sorted((-_likeness(p, c), i, j) for i, p in enumerate(added) for j, c in enumerate(deleted))
    pairs: dict[int, int] = {}
    for score, i, j in scored:
        if (one_memory or -score >= _SAME_MEMORY) and i not in pairs and j not in pairs.values():
            pairs[i] = j
    changes = [Change(piece, deleted[pairs[i]] if i in pairs else None) for i, piece in enumerate(added)]
    return changes + [Change(None, core) for j, core in enumerate(deleted) if j not in pairs.values()]


def _latest(ledger: Ledger, operation_id: str | None) -> Operation | None:
    """A stale operation may have been drafted again."""
    successor = ledger.value("SELECT id FROM operations WHERE previous_id = ?", operation_id)
    return _latest(ledger, successor) if successor else drafts.find(ledger, operation_id)


def _withdraw(ledger: Ledger, operation: Operation | None) -> None:
    if operation and (operation.status == "pending" or operation.awaits_redraft):
        verdicts.close(ledger, operation, "withdrawn", "The file has changed since.")


def note_approvals(ledger: Ledger, record: FileRecord, document: Document) -> None:
    """An approved item states its core from then on, so a purge of that core finds it."""
    for piece in document.items if record.edits else ():
        operation = _latest(ledger, record.edits.get(key(piece), Edit()).operation_id)
        if operation and operation.status == "approved":
            del record.edits[key(piece)]
            record.marks += [Mark.of(core, piece) for core in cores.by_ids(ledger, [str(operation.core_id)])]


def note_forgotten(ledger: Ledger, record: FileRecord) -> None:
    """Old words that came with another branch get a mark once their core is forgotten, so that they go too."""
    old = {name: edit.target_id for name, edit in record.edits.items() if edit.obstacle == ELSEWHERE and edit.target_id}
    living = {core.id for core in cores.by_ids(ledger, old.values())} if old else set()
    for name, core_id in old.items():
        if core_id not in living:
            del record.edits[name]
            record.marks.append(Mark(core_id, 0, name, []))


@dataclass
class Reader:
    """Reads the files of one link."""

    ledger: Ledger
    link: Link
    current: Mapping[str, Core]
    stated: Mapping[str, Core]
    """The current core that each item's key stands for."""
    present: Collection[str]
    """The keys of the items in all of the link's files."""
    checkout: Checkout

    @cached_property
    def _outdated(self) -> dict[str, Core]:
        """What memory once said, by key."""
        history = cores.select(self.ledger, "scope = ? AND flagged IS NULL", self.link.scope)
        said = [core for core in history if core.id not in self.current]
        for core in history:
            earlier = cores.wordings(self.ledger, core.id) if core.version > 1 else []
            said += [replace(core, content=wording.content) for wording in earlier]
        return {key(formats.piece_of(self.link.target, core)): core for core in said}

    def is_old_export(self, name: str, record: FileRecord) -> bool:
        """Whether git has brought back a file that Nightcap wrote, and later removed."""
        if not record.edits or any(edit.obstacle != ELSEWHERE for edit in record.edits.values()):
            return False
        return all(formats.file_name(self.link.target, self._outdated[item]) == name for item in record.edits)

    def _is_from_elsewhere(self, path: Path, name: str, edit: Edit | None) -> bool:
        """An export is rewritten whole, so there only old words of its own can be passed over without loss."""
        if edit and edit.obstacle != ELSEWHERE:
            return False
        is_outdated = name in self._outdated
        if self.checkout.is_by_hand(path, name, present=True, news=edit is None, once_written=is_outdated):
            return False
        return is_outdated or self.link.target == "adopted"

    def _added(self, path: Path, record: FileRecord, document: Document) -> tuple[list[Piece], dict[str, Edit]]:
        """The items that a person added, and those that are passed over."""
        known = {mark.key for mark in record.marks}
        added, passed = {}, {}
        for piece in document.items:
            name = key(piece)
            edit = record.edits.get(name)
            if name in known:
                continue
            if name in self.stated:
                record.marks.append(Mark.of(self.stated[name], piece, own=self.link.target == "adopted"))
            elif edit and edit.obstacle == LEFT:
                passed[name] = edit
            elif self._is_from_elsewhere(path, name, edit):
                outdated = self._outdated.get(name)
                passed[name] = Edit(obstacle=ELSEWHERE, target_id=outdated.id if outdated else None)
            else:
                added[name] = piece
        return list(added.values()), passed

    def _deleted(self, path: Path, record: FileRecord, document: Document) -> list[Core]:
        """The cores whose items a person took out. The marks of those that git took out are set `away`."""
        here = {key(piece) for piece in document.items}
        intact = {mark.core_id for mark in record.marks if mark.key in here}
        reworded = {edit.target_id for name, edit in record.edits.items() if name in here}
        deleted = {}
        for number, mark in enumerate(record.marks):
            core = self.current.get(mark.core_id)
            away = False
            # An item that was moved to another file has not been deleted.
            if mark.key not in self.present and mark.core_id not in intact:
                is_asked = mark.core_id in reworded or Change(None, core).name in record.edits
                away = not (is_asked or self.checkout.is_by_hand(path, mark.key, present=False, news=not mark.away))
                if core and not away:
                    deleted[core.id] = core
            record.marks[number] = replace(mark, away=away)
        return list(deleted.values())

    def _proposal(self, change: Change, where: str, record: FileRecord) -> Proposal:
        piece, core = change.piece, change.core
        base = Proposal(kind="new_core", content="", scope=self.link.scope, worded_by="own words")
        if core:
            base = replace(base, content=core.content, paths=core.paths, topic=core.topic, target_ids=(core.id,))
        if piece is None:
            return replace(base, kind="retire", rationale=f"It was deleted by hand from {where}.")
        if not core and not objections(piece.topic or ""):
            base = replace(base, topic=piece.topic)
        same_paths = core and formats.piece_of(self.link.target, core).paths == piece.paths
        paths = base.paths if same_paths else admit_optional(piece.paths, "paths glob")
        said = f"It was {'edited' if core else 'added'} by hand in {where}."
        if core and not same_paths:
            said += f" It now applies to {paths or 'every file'}, instead of {core.paths or 'every file'}."
        if record.origin != "made":
            said += " That file is yours and stays; delete it after approval, or the memory loads twice."
        if re.search("[\udc80-\udcff]", piece.text):
            raise InvalidInput("It is not UTF-8; save the file as UTF-8.")
        content = admit(piece.text, "edit")
        return replace(base, kind="supersede" if core else "new_core", content=content, paths=paths, rationale=said)

    def _submit(self, proposals: Mapping[str, Proposal]) -> dict[str, Edit]:
        """They are the user's own words, so no model redrafts them, and the reviewer may edit them."""
        if not proposals:
            return {}
        draft = drafts.submit(self.ledger, list(proposals.values()), source=SOURCE, terminal=True)
        return {
            name: Edit(operation.id, target_id=operation.target_id)
            for name, operation in zip(proposals, draft.operations, strict=True)
        }

    def take_in(self, name: str, record: FileRecord, document: Document, *, lost_track: bool) -> None:
        """Queue what is new, and withdraw what the file no longer asks for.

        `lost_track` says that a forgotten core's words were not found, so a new item may be their rewording.
        """
        path = self.link.path / name
        added, edits = self._added(path, record, document)
        changes = _paired(added, self._deleted(path, record, document), one_memory=self.link.target == "copilot")
        proposals = {}
        # Nothing is deleted from a file that was never ours.
        for change in (change for change in changes if change.piece or record.origin == "made"):
            edit = record.edits.get(change.name)
            edit = None if edit and edit.obstacle == ELSEWHERE else edit
            operation = _latest(self.ledger, edit.operation_id) if edit else None
            if edit and operation and operation.status not in _ASKED_AGAIN:
                edits[change.name] = edit
            elif change.piece and (self._is_forgotten(edit, operation) if edit else lost_track and not change.core):
                edits[change.name] = Edit(obstacle=FORGOTTEN)
            else:
                try:
                    proposals[change.name] = self._proposal(change, path.name, record)
                except (Unsafe, InvalidInput) as error:
                    said = str(error).rstrip(".")
                    edits[change.name] = Edit(obstacle=f"an edit was refused, so change it or take it out. {said}")
        for change_name, edit in record.edits.items():
            if edits.get(change_name) != edit:
                _withdraw(self.ledger, _latest(self.ledger, edit.operation_id))
        record.edits = edits | self._submit(proposals)

    def _is_forgotten(self, edit: Edit, operation: Operation | None) -> bool:
        """Whether a purge took the edit's operation, or the core that it reworded."""
        if edit.obstacle:
            return edit.obstacle == FORGOTTEN
        return operation is None or bool(edit.target_id and not cores.by_ids(self.ledger, [edit.target_id]))


def _undecided(ledger: Ledger, record: FileRecord) -> int:
    found = (_latest(ledger, edit.operation_id) for edit in record.edits.values())
    return sum(operation is not None and operation.status == "pending" for operation in found)


def holds_back(ledger: Ledger, record: FileRecord, path: Path, export: Export) -> bool:
    """Whether the file must stay as it is. If so, the report says why."""
    obstacles = {edit.obstacle for edit in record.edits.values() if edit.obstacle} - {LEFT, ELSEWHERE}
    for obstacle in sorted(obstacles):
        said = export.leftovers if obstacle == FORGOTTEN else export.notices
        said.append(f"{path} is left as it is: {obstacle}.")
    waiting = _undecided(ledger, record)
    if waiting:
        export.notices.append(
            f"{path} was changed by hand, and is left as it is until you approve or reject "
            f"{'that change' if waiting == 1 else f'the {waiting} changes'}; see `nightcap diff all`."
        )
    return bool(waiting or obstacles)


def withdraw_all(ledger: Ledger, record: FileRecord) -> None:
    for edit in record.edits.values():
        _withdraw(ledger, _latest(ledger, edit.operation_id))
