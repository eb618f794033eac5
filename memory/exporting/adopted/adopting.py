"""Making every rule of an instruction file a core, word for word."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from ....base.errors import InvalidInput, NotFound, Refused, Unsafe
from ....base.times import now
from ...records import Core, entries
from ...records.entries import Note
from ...repository.citations import WRITTEN_AT
from ...repository.git import GitError, Repository
from ...review import acts, effects
from ...store.admission import objections
from ...store.ledger import Ledger
from .. import budgets, formats, hand_edits, links, places
from ..disk import TextFile
from ..links import Edit, FileRecord, Link
from ..marks import Mark, key, words_digest
from ..report import reason
from . import imports, records, rules
from .records import SOURCE
from .rules import Rule

_FOR_THEIR_FOLDER = ("AGENTS.md", "CLAUDE.md")


@dataclass(kw_only=True)
class Adoption:
    """What `adopt` did."""

    scope: str
    files: list[Path] = field(default_factory=list)
    """The one that was named, then those that it imports."""
    cores: list[Core] = field(default_factory=list)
    """One for each rule, in the files' order."""
    new: int = 0
    """How many of them memory did not have."""
    refused: list[str] = field(default_factory=list)
    """The rules that the scanner kept out, by file and line. They stay in their files."""
    notices: list[str] = field(default_factory=list)


def located(file: Path) -> Path:
    """Where the file really is. A cloned repository can hold a symbolic link to anywhere."""
    named = Path(os.path.abspath(file.expanduser()))  # noqa: PTH100
    path = Path(os.path.realpath(named))
    checkout = places.checkout_around(named.parent)
    if checkout and not imports.is_within(path, checkout.resolve()):
        raise Refused(f"{file} leads out of the checkout's own files; if you trust it, name the place where it is.")
    if os.path.isdir(path):  # noqa: PTH112
        raise InvalidInput(f"{file} is a folder; name the instruction files in it.")
    if not os.path.isfile(path):  # noqa: PTH113
        raise NotFound(f"There is no file {file}.")
    if not str(path).isprintable():
        raise InvalidInput("The file's path holds a character that cannot be printed.")
    return path


def _folder_glob(path: Path, root: Path | None) -> str | None:
    if root is None or path.name not in _FOR_THEIR_FOLDER:
        return None
    folder = path.parent.parent if path.parent.name in (".claude", ".github") else path.parent
    return f"{folder.relative_to(root).as_posix()}/**" if root in folder.parents else None


def _written_at(path: Path) -> datetime:
    """So that a note from after the file's last change can outdate its rules, though it came before the adoption."""
    seconds = path.stat().st_mtime
    with suppress(GitError, ValueError):
        seconds = float(Repository.at(path).line("log", "-1", "--format=%ct", "--", f":(literal){path}") or seconds)
    year = 366 * 86400
    return datetime.fromtimestamp(min(max(seconds, year), now().timestamp()), UTC)


def _link(ledger: Ledger, scope: str, path: Path, paths: str | None) -> Link:
    why = places.exposure(ledger, scope, path, is_folder=False)
    if why:
        raise Refused(why)
    for link in links.select(ledger):
        if link.target == "adopted" and link.path == path:
            if link.scope == scope:
                records.resume(ledger, link.id)
                return link
            if link.active and not places.is_displaced(ledger, link):
                raise Refused("it is adopted in another scope; `unlink` it first")
        elif link.active and link.target != "agents" and link.path in (path, path.parent):
            record = links.records(ledger, link.id).get(path.name)
            if not (record and record.origin == "before"):
                raise Refused(f"it belongs to the {link.target} export")
    return records.add(ledger, scope, path, paths)


def _heading(topic: str | None) -> str:
    return (topic or "").rpartition(rules.BETWEEN_HEADINGS)[2]


class _Adopter:
    def __init__(self, ledger: Ledger, scope: str, head: str) -> None:
        self.ledger = ledger
        self.head = head
        self.scope = scope
        self.adoption = Adoption(scope=scope)
        self.current = budgets.current(ledger, scope)
        self.saying: dict[tuple[str, str | None], list[Core]] = defaultdict(list)
        for core in self.current.values():
            self.saying[words_digest(core.content), core.paths].append(core)

    def _create(self, rule: Rule, path: Path, written_at: datetime) -> Core:
        # A heading that the scanner objects to does not cost the rules under it.
        headings = None if objections(rule.headings) else rule.headings
        topic = headings if objections(rule.topic or "") else rule.topic
        note = Note(
            content=rule.text,
            topic=headings,
            scope=self.scope,
            paths=rule.paths,
            observed_at=written_at,
            source=SOURCE,
        )
        with self.ledger.transaction():
            entry = entries.get(self.ledger, entries.add(self.ledger, note))
            proposal = acts.own_words(entry, f"Adopted from {path.name}, line {rule.line}.")
            extra = {effects.APART: True, WRITTEN_AT: self.head}
            core = acts.enact(self.ledger, replace(proposal, topic=topic, extra=extra), SOURCE)
        self.current[core.id] = core
        self.saying[words_digest(core.content), core.paths].append(core)
        self.adoption.new += 1
        return core

    def _twin(self, rule: Rule, taken: set[str], housed: set[str]) -> Core | None:
        """The same words under another heading may say another thing, as "Force push" does under "Never"."""
        for core in self.saying[words_digest(rule.text), rule.paths]:
            if core.id not in taken and (core.id not in housed or _heading(core.topic) == _heading(rule.topic)):
                return core
        return None

    def take(self, path: Path, folder_paths: str | None) -> None:
        text = TextFile.at(path).text or ""
        if re.search("[\udc80-\udcff]", text):
            raise InvalidInput("it is not UTF-8; save it as UTF-8")
        link = _link(self.ledger, self.scope, path, folder_paths)
        record = links.records(self.ledger, link.id).get("") or FileRecord("made")
        marks = {mark.key: mark for mark in record.marks}
        taken = {mark.core_id for mark in record.marks}
        housed = records.in_files(self.ledger)
        paths = formats.heading_matter(text)[1] or folder_paths
        records.set_paths(self.ledger, link.id, paths)
        written_at = _written_at(path)
        for rule in rules.read(text, paths, {mark.words for mark in record.marks}):
            mark = marks.get(key(rule))
            edit = record.edits.get(key(rule))
            if mark and mark.core_id in self.current:
                self.adoption.cores.append(self.current[mark.core_id])
            # What changed since the first adoption is a hand edit or another branch's, and no rule to take at once.
            is_free = edit.obstacle == hand_edits.LEFT if edit else not marks
            if not rule.text or mark or not is_free:
                continue
            try:
                core = self._twin(rule, taken, housed) or self._create(rule, path, written_at)
            except (Unsafe, InvalidInput) as error:
                self.adoption.refused.append(f"{path.name}, line {rule.line}, is not adopted. {error}")
                record.edits[key(rule)] = Edit(obstacle=hand_edits.LEFT)
            else:
                taken.add(core.id)
                record.edits.pop(key(rule), None)
                record.marks.append(Mark.of(core, rule, own=True))
                self.adoption.cores.append(core)
        links.save_record(self.ledger, link.id, "", record)
        self.adoption.files.append(path)


def adopt(ledger: Ledger, path: Path, scope: str) -> Adoption:
    """Nothing is written to the file, and adopting it again adds nothing."""
    root = places.checkout_around(path)
    files, notices = imports.follow(path, root or path.parent)
    head = ""
    with suppress(GitError):
        head = Repository.at(path).head()
    with ledger.transaction():
        adopter = _Adopter(ledger, scope, head)
        adopter.adoption.notices = notices
        for file in files:
            try:
                with ledger.transaction():
                    adopter.take(file, _folder_glob(path, root))
            except (OSError, InvalidInput, Refused) as error:
                said = f"{file} cannot be adopted: {reason(error)}"
                if file == path:
                    raise (Refused if isinstance(error, Refused) else InvalidInput)(said) from error
                notices.append(said)
    return adopter.adoption
