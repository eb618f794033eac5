"""Bringing an adopted file and memory into step. The caller holds the transaction."""

from dataclasses import replace

from ....base.errors import Refused
from ...records import Core, cores
from ...records.scopes import GLOBAL, USER
from ...store.ledger import Ledger
from .. import budgets, formats, hand_edits, links, places
from ..branches import Checkout
from ..disk import RehearsedFile, TextFile, remove_scraps
from ..formats import Document
from ..links import Edit, FileRecord, Link
from ..marks import Mark, forgotten, key, moved, on_record, successors, words_digest
from ..report import Export, trying
from . import records, rules
from .arrivals import arrivals
from .rewriting import Rewriter


class _Refresh:
    def __init__(self, ledger: Ledger, link: Link, kind: type[TextFile] = TextFile) -> None:
        self.kind = kind
        self.ledger = ledger
        self.link = link
        self.export = Export(link=link)
        self.record = links.records(ledger, link.id).get("") or FileRecord("made")
        self.current = budgets.current(ledger, link.scope)
        self.successors = successors(ledger, [mark.core_id for mark in self.record.marks])
        self.folder_paths = records.terms(ledger, link.id).folder_paths
        self.paths = self.folder_paths
        self.text = ""
        self.found: list[rules.Rule] = []

    @property
    def known(self) -> set[str]:
        return {mark.words for mark in self.record.marks}

    def _rules_in(self, text: str) -> list[rules.Rule]:
        return rules.read(text, formats.heading_matter(text)[1] or self.folder_paths, self.known)

    def _keys_in(self, text: str) -> set[str]:
        return {key(rule) for rule in self._rules_in(text) if rule.text}

    def _open(self) -> None:
        link = self.link
        if link.path.resolve() != link.path:
            raise Refused("it now lies behind a symbolic link; `adopt` the file where it is, and `unlink` this one")
        if places.is_displaced(self.ledger, link):
            raise Refused("its project's checkout is no longer there; `adopt` it where it is now, or `unlink` it")
        self.file = self.kind.at(link.path)
        if self.file.text is None:
            # It has more often been renamed, or is on another branch, than have all its rules been withdrawn.
            hand_edits.withdraw_all(self.ledger, self.record)
            self.record.marks = [replace(mark, away=True) for mark in self.record.marks]
            raise Refused("it is gone, which retires nothing; bring it back, or `unlink` it")
        remove_scraps(link.path.parent, link.path.name)
        self._read()

    def _read(self) -> None:
        """A last line with no end gets one while it is worked on."""
        text = self.file.text or ""
        self.unended = bool(text.strip("\ufeff")) and not text.endswith(("\n", "\r"))
        self.text = text + formats.newline_of(text) * self.unended
        self.paths = formats.heading_matter(text)[1] or self.folder_paths
        self.found = self._rules_in(self.text)

    def _rewriter(self) -> Rewriter:
        rewriter = Rewriter(self.ledger, self.text, self.paths, self.found, self.record)
        rewriter.note_layouts(self.current)
        return rewriter

    def _write(self, rewriter: Rewriter, absent: list[Mark], *, must: bool) -> None:
        text, marks = rewriter.finish(self.current, self.known, must=must)
        is_changed = text != self.text
        if is_changed:
            ending = formats.newline_of(self.text) if self.unended else ""
            self.file.replace(text.removesuffix(ending), private=self.link.scope in (USER, GLOBAL))
        self.record.marks = marks + absent
        if is_changed:
            self._read()
            self._rewriter()

    def _fits(self, core: Core) -> bool:
        return self.paths in (None, core.paths)

    def _now(self, mark: Mark) -> tuple[Core | None, Mark]:
        """The core that has taken this one's place, by an approval or an undo, and its mark."""
        core_id = self.successors.get(mark.core_id, mark.core_id)
        earlier = list(mark.earlier)
        if core_id not in self.current:
            core_id = next((each for each in reversed(earlier) if each in self.current), "")
            earlier = earlier[: earlier.index(core_id)] if core_id else []
        elif core_id != mark.core_id:
            earlier.append(mark.core_id)
        core = self.current.get(core_id)
        if core is None or not self._fits(core):
            return None, mark
        return core, replace(mark, core_id=core.id, version=core.version, earlier=earlier)

    def _moved(self) -> list[Mark]:
        return moved(self.ledger, self.record.marks, self.link.scope)

    def _release(self, lost: list[Mark]) -> list[Mark]:
        """A rule of the user's stays in the file when an undo or a restore takes its core. Gives the other marks."""
        named = [core_id for mark in lost for core_id in (mark.core_id, *mark.earlier)]
        remembered = on_record(self.ledger, named)
        released = [mark for mark in lost if mark.own and remembered.isdisjoint((mark.core_id, *mark.earlier))]
        for mark in released:
            self.record.marks.remove(mark)
            self.record.edits[mark.key] = Edit(obstacle=hand_edits.LEFT)
        return [mark for mark in lost if mark not in released]

    def erase(self, *, may_write: bool) -> bool:
        """Take forgotten and moved cores out, whatever else holds the file back. Gives whether some were not found."""
        hand_edits.note_forgotten(self.ledger, self.record)
        lost = self._release(forgotten(self.ledger, self.record.marks))
        gone = lost + [mark for mark in self._moved() if mark not in lost]
        living = cores.by_ids(self.ledger, {layout.core_id for layout in self.record.layouts})
        kept = {core.id for core in living}
        self.record.layouts = [layout for layout in self.record.layouts if layout.core_id in kept]
        if not gone:
            return False
        rewriter = self._rewriter()
        absent = [mark for mark in self.record.marks if mark.key not in rewriter.parts and mark not in gone]
        held = {mark.core_id for mark in self.record.marks if mark not in gone}
        lost_track = False
        for mark in gone:
            part = rewriter.parts.get(mark.key)
            core, next_mark = self._now(mark)
            if part is None:
                lost_track |= not rewriter.cut(mark) and not mark.away and mark in lost
                absent += [replace(next_mark, key="", spans=[], away=True)] if core else []
            elif core and core.id not in held:
                rewriter.rewrite(part, core, next_mark)
            else:
                rewriter.remove(part)
        if may_write:
            self._write(rewriter, absent, must=True)
        elif rewriter.finish(self.current, self.known, must=True)[0] != self.text:
            self.export.leftovers.append(
                f"{self.link.path} still holds a memory that was forgotten, undone or moved. "
                "It is not linked, so edit it yourself."
            )
        else:
            self.record.marks = [mark for mark in self.record.marks if mark not in gone]
        return lost_track

    def _outdated_part(self, rewriter: Rewriter, core: Core) -> rules.Rule | None:
        """The words that another branch has for this rule, if they are ones that memory once had."""
        earlier = [each.content for each in cores.predecessors(self.ledger, core.id)]
        earlier += [each.content for each in cores.wordings(self.ledger, core.id)]
        said = {words_digest(text) for text in (*earlier, core.content)}
        for part in rewriter.parts.values():
            if part.rule and not part.mark and words_digest(part.rule.text) in said:
                return part.rule
        return None

    def _take_back_rejected(self, rewriter: Rewriter) -> dict[str, str]:
        """Gives the key of each rule that reworded a core, by that core."""
        reworded = {}
        for name, edit in list(self.record.edits.items()):
            if edit.obstacle:
                continue
            del self.record.edits[name]
            if name in rewriter.parts and not rewriter.parts[name].mark:
                core = self.current.get(str(edit.target_id))
                if core is None:
                    rewriter.remove(rewriter.parts[name])
                elif self._fits(core):
                    reworded[core.id] = name
                else:  # The front matter was changed, and that is never written.
                    self.record.edits[name] = Edit(obstacle=hand_edits.LEFT)
        return reworded

    def _update(self, *, catch_up: bool) -> None:
        rewriter = self._rewriter()
        reworded = self._take_back_rejected(rewriter)
        held = {mark.core_id for mark in self.record.marks if mark.key in rewriter.parts}
        away, returning = [], []
        for mark in self.record.marks:
            core, next_mark = self._now(mark)
            part = rewriter.parts.get(mark.key)
            is_same = core is not None and (core.id, core.version) == (mark.core_id, mark.version)
            if part is None and core and core.id not in held:
                part = rewriter.parts.get(reworded.get(core.id, ""))
                if part is None and mark.away and (catch_up or not is_same):
                    outdated = self._outdated_part(rewriter, core)
                    part = rewriter.parts[key(outdated)] if outdated else None
                if part is None and mark.away and not catch_up:
                    away.append(mark)
                elif part is None:
                    returning.append((core, next_mark))
                else:
                    rewriter.rewrite(part, core, next_mark)
            elif part and core and (core.id == mark.core_id or core.id not in held):
                rewriter.rewrite(part, core, next_mark)
            elif part:
                rewriter.remove(part)
            held |= {core.id} if core else set()
        for layout in self.record.layouts:
            core = self.current.get(layout.core_id)
            if core and core.id not in held and self._fits(core):
                returning.append((core, Mark(core.id, core.version, "", [], own=True)))
                held.add(core.id)
        standing = {core.id: core for core in budgets.standing(self.ledger, self.link.scope)}
        for core in arrivals(self.ledger, self.link, standing, held):
            returning.append((core, Mark(core.id, core.version, "", [])))
        barred = places.exposure(self.ledger, self.link.scope, self.link.path, is_folder=False) if returning else None
        if barred:
            self.export.notices.append(f"Nothing is added to {self.link.path}: {barred}.")
        else:
            rewriter.add(returning)
        self._write(rewriter, away, must=False)
        if away:
            self.export.notices.append(
                f"{self.link.path} lacks {len(away)} of its rules since git changed it, and nothing is retired for "
                "that. A merge may bring them; `adopt --catch-up` writes them now."
            )

    def run(self, *, catch_up: bool) -> None:
        self._open()
        link, record = self.link, self.record
        records.set_paths(self.ledger, link.id, self.paths)
        hand_edits.note_approvals(self.ledger, record, Document(pieces=tuple(self.found)))
        self.successors = successors(self.ledger, [mark.core_id for mark in record.marks])
        lost_track = self.erase(may_write=True)
        document = Document(pieces=tuple(self.found))
        checkout = Checkout(self.ledger, link, self._keys_in)
        stated = {key(formats.piece_of("adopted", core)): core for core in self.current.values()}
        reader = hand_edits.Reader(self.ledger, link, self.current, stated, set(map(key, document.items)), checkout)
        reader.take_in("", record, document, lost_track=lost_track)
        is_held_back = hand_edits.holds_back(self.ledger, record, link.path, self.export)
        checkout.note(settled=not is_held_back)
        if not is_held_back:
            self._update(catch_up=catch_up)
        self.export.files.append(link.path)
        self.export.cores = len({mark.core_id for mark in record.marks if not mark.away} & self.current.keys())

    def look_for_leftovers(self) -> None:
        marks = self.record.marks
        if self.link.path.is_file() and (forgotten(self.ledger, marks) or self._moved()):
            self._open()
            self.erase(may_write=False)


def rehearse(ledger: Ledger, link: Link) -> str | None:
    """The text that a refresh would leave in the file, which is not touched. The caller rolls back."""
    refreshing = _Refresh(ledger, link, RehearsedFile)
    with trying(refreshing.export):
        refreshing.run(catch_up=False)
        return refreshing.file.text
    return None


def refresh(ledger: Ledger, link: Link, *, catch_up: bool = False) -> Export:
    """`catch_up` also writes the rules that a change of branch took out of the file."""
    refreshing = _Refresh(ledger, link)
    with trying(refreshing.export):
        if link.active:
            refreshing.run(catch_up=catch_up)
        else:
            refreshing.look_for_leftovers()
    if refreshing.record != links.records(ledger, link.id).get(""):
        links.save_record(ledger, link.id, "", refreshing.record)
    return refreshing.export
