"""A project's cores beside its shared files, at one moment."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ...records import Core, cores
from ...store.ledger import Ledger
from . import records
from .history import History
from .records import SharedFile
from .statements import under_topic, words_of


class State:
    def __init__(self, ledger: Ledger, scope: str, present: Mapping[str, str]) -> None:
        """`present` has the id of each file in the checkout, by its name."""
        self.files = records.of_scope(ledger, scope)
        self.history = History(self.files)
        self.cores = {core.id: core for core in cores.in_scopes(ledger, [scope], history=True)}
        self.words = {core.id: words_of(core) for core in self.cores.values()}
        self.present = [file for file in self.files if present.get(file.name) == file.id]
        self.taken = [file for file in self.files if file.state == "taken"]
        # What was only ever seen on another branch outdates nothing here.
        self._outdated = self.history.outdated_by([*self.present, *self.taken])
        self.saying: dict[str, list[Core]] = defaultdict(list)
        for core in self.cores.values():
            self.saying[self.words[core.id]].append(core)
            self.saying[under_topic(self.words[core.id], core.topic)].append(core)

    def is_live(self, file: SharedFile) -> bool:
        return self.history.node(file) not in self._outdated

    def stated_by(self, file: SharedFile) -> Core | None:
        """The current core that the file stands for, unless that has changed since."""
        core = self.cores.get(str(file.core_id))
        is_unchanged = core and core.status == "current" and self.words[core.id] == file.core_words
        return core if is_unchanged and file.state == "taken" else None

    def twin(self, file: SharedFile) -> Core | None:
        """A current core in the file's very words."""
        return next((core for core in self.saying.get(file.words, ()) if core.status == "current"), None)

    def has_namesake(self, core: Core) -> bool:
        return any(other.status == "current" and other.id != core.id for other in self.saying[self.words[core.id]])

    def lines(self) -> list["Line"]:
        """Without the many that are one decided file."""
        present = set(self.present)
        found = []
        for files in self.history.by_line(self.files).values():
            news = [file for file in files if file in present and file.is_undecided and self.is_live(file)]
            # A statement has first claim on the core that it replaces.
            news.sort(key=lambda file: (file.kind != "core", file.approved_at, file.name))
            if news or len(files) > 1:
                found.append(Line(self, files, news))
        return found


@dataclass
class Line:
    """The files about one fact."""

    state: State
    files: list[SharedFile]
    news: list[SharedFile]
    """The undecided files in the checkout that nothing replaces."""

    def targets(self, new: SharedFile) -> list[Core]:
        """The current cores that a file outdates. One that was stated anew meanwhile is its rival instead."""
        state = self.state
        earlier = state.history.outdated_by([new])
        outdated, rivals = {}, set()
        for file in self.files:
            core = state.stated_by(file)
            if core and (state.history.node(file) in earlier or file.name == new.name):
                outdated[core.id] = core
            elif core and state.is_live(file):
                rivals.add(core.id)
        return [core for core in outdated.values() if core.id not in rivals]

    def others(self, new: SharedFile) -> list[SharedFile]:
        """The changes that were made without knowing of this one."""
        known = [file for file in self.files if file.state == "taken" or file in self.news]
        apart = [file for file in known if file.name != new.name and file.words != new.words]
        return [file for file in apart if self.state.is_live(file)]
