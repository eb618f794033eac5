"""Writing what has changed here into the shared folder. The caller holds the transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ....base.errors import InvalidInput, Unsafe
from ....base.times import now
from ...records import Core, cores
from ...store import ids
from ...store.ledger import Ledger
from . import incoming, records, statements
from .folder import Folder
from .records import SharedFile
from .state import State
from .statements import MOST_REPLACED, PURGED, Statement


@dataclass
class Writer:
    ledger: Ledger
    scope: str
    folder: Folder
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept_back: dict[str, str] = field(default_factory=dict)
    """By core, why it cannot be shared."""

    def _write(self, name: str, statement: Statement, core: Core | None = None) -> None:
        raw = statements.render(statement)
        # A false alarm that was let through here would still be refused by everyone else, and may be a real secret.
        incoming.admitted(name, raw)
        file = records.add(self.ledger, self.scope, name, statement, raw)
        records.change(self.ledger, file, mine=True, state="taken")
        if core:
            words = statements.words_of(core)
            records.change(self.ledger, file, core_id=core.id, core_words=words, operation_id=core.operation_id)
        self.folder.write(name, raw)
        self.written.append(name)

    def erase(self, everywhere: Sequence[Folder]) -> None:
        """A request is the same bytes whoever makes it, and keeps what the purged file replaced from coming back."""
        files = records.of_scope(self.ledger, self.scope)
        names = {file.name for file in files}
        for file in (file for file in files if file.state == "forgotten"):
            name = file.name + PURGED
            request = Statement(kind="purge", replaces=(file.name, *file.replaces)[:MOST_REPLACED])
            for folder in (folder for folder in everywhere if folder.has(file.name)):
                folder.remove(file.name)
                self.removed.append(file.name)
                if not folder.has(name):
                    folder.write(name, statements.render(request))
            if name not in names:
                self._write(name, request)
                names.add(name)

    def forget_lost(self, surviving: Collection[str]) -> None:
        """One's own files that went before they were committed are as good as never written."""
        files = records.of_scope(self.ledger, self.scope)
        lost = {file for file in files if file.mine and file.state == "taken" and file.name not in surviving}
        named = set[str]().union(*(file.replaces for file in files if file not in lost))
        records.drop(self.ledger, [file for file in lost if file.name not in named])

    def _state_core(self, core: Core, replaced: Iterable[SharedFile], *, apart: bool) -> bool:
        statement = Statement(
            kind="core",
            replaces=_names(replaced),
            content=core.content,
            topic=core.topic,
            paths=core.paths,
            verbatim=core.verbatim,
            apart=apart,
            observed_at=core.observed_at,
            approved_at=now(),
            ends_at=core.ends_at,
        )
        try:
            self._write(ids.new_id(), statement, core)
        except (InvalidInput, Unsafe) as error:
            self.kept_back[core.id] = str(error).rstrip(".")
        return core.id not in self.kept_back

    def _retire(self, state: State, gone: list[SharedFile]) -> None:
        """A core that was moved to another scope takes one's own files with it, and leaves a teammate's alone."""
        if not gone:
            return
        elsewhere = {str(file.core_id) for file in state.taken} - set(state.cores)
        moved = {core.id for core in cores.by_ids(self.ledger, elsewhere)}
        own_moved = state.history.by_line(file for file in state.taken if file.mine and file.core_id in moved)
        for line, files in state.history.by_line(gone).items():
            retired = [file for file in files if file.mine or file.core_id not in moved]
            if not retired:
                continue
            names = [file.name for file in retired]
            for file in own_moved.get(line, ()):
                self.folder.remove(file.name)
                self.removed.append(file.name)
                names += [file.name, *file.replaces]
            replaces = tuple(dict.fromkeys(names))[:MOST_REPLACED]
            self._write(ids.new_id(), Statement(kind="retirement", replaces=replaces, approved_at=now()))

    def write_changes(self, state: State) -> None:
        changes = _Changes(state)
        for core in records.standing(self.ledger, self.scope):
            if core.id in changes.stated and core.id not in changes.succeeded:
                continue
            replaced = changes.replaced_by(core)
            if self._state_core(core, replaced, apart=state.has_namesake(core)):
                changes.unaccounted.difference_update(replaced)
        # A teammate's retirement may have got here first, through an adopted file.
        retirements = [file for file in state.present if file.kind == "retirement" and file.is_undecided]
        retired = state.history.outdated_by(retirements)
        gone = [file for file in state.taken if file in changes.unaccounted]
        self._retire(state, [file for file in gone if state.history.node(file) not in retired])


def _names(files: Iterable[SharedFile]) -> tuple[str, ...]:
    return tuple(sorted({file.name for file in files}))[:MOST_REPLACED]


def _successor(state: State, core_id: str | None) -> Core | None:
    seen = set()
    while core_id in state.cores and core_id not in seen:
        seen.add(core_id)
        core = state.cores[core_id]
        if core.status == "current":
            return core
        core_id = core.superseded_by
    return None


def _ran_out(state: State, file: SharedFile) -> bool:
    """The file has the date, so the core ends by itself everywhere."""
    core = state.cores.get(str(file.core_id))
    if not core or core.superseded_by or state.words[core.id] != file.core_words:
        return False
    return bool(core.ends_at and core.superseded_at and core.ends_at <= core.superseded_at)


class _Changes:
    """How memory differs from what the files that this home has taken say."""

    def __init__(self, state: State) -> None:
        self._state = state
        history = state.history
        self._lines = history.by_line(state.files)
        self._earlier: dict[str | None, list[SharedFile]] = defaultdict(list)
        for file in state.files:
            self._earlier[file.core_id].append(file)
            self._earlier[file.words].append(file)
        own = set[str]().union(*(history.parents(file) for file in state.taken if file.mine))
        self.stated = {file.core_id for file in state.taken if state.stated_by(file) and history.node(file) not in own}
        self.succeeded: dict[str, list[SharedFile]] = defaultdict(list)
        """By core, the files whose own core has given way to it."""
        self.unaccounted: set[SharedFile] = set()
        """The files that no longer hold, and that nothing replaces yet."""
        self._holding: dict[str | None, list[SharedFile]] = defaultdict(list)
        outdated = history.outdated_by(state.taken)
        for file in {file.name: file for file in state.taken}.values():
            if file.kind != "core" or history.node(file) in outdated or _ran_out(state, file):
                continue
            if state.stated_by(file):
                self._holding[file.core_id].append(file)
                continue
            self.unaccounted.add(file)
            successor = _successor(state, file.core_id)
            if successor:
                self.succeeded[successor.id].append(file)

    def replaced_by(self, core: Core) -> list[SharedFile]:
        """Settling a conflict restates the side that is kept, so two people who settle it differently lose neither."""
        state = self._state
        if core.id in self.succeeded:
            return [*self.succeeded[core.id], *self._holding[core.id]]
        # It has come back, by an undo or by being remembered again: so it follows whatever ended it.
        lines = {state.history.line(file) for file in (*self._earlier[core.id], *self._earlier[state.words[core.id]])}
        ends = []
        for line in lines:
            for file in self._lines[line]:
                is_orphan = file in self.unaccounted and not _successor(state, file.core_id)
                if is_orphan or (file.kind != "core" and file.state != "declined" and state.is_live(file)):
                    ends.append(file)
        return ends
