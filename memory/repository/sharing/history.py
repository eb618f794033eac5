"""Which shared file outdates which. Files that are linked in that way are one fact's line."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .records import SharedFile


class History:
    """The files may come from anyone, so they may name each other in a circle, or name files that are not there."""

    def __init__(self, files: Sequence[SharedFile]) -> None:
        self._same_as: dict[str, str] = {}
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._line: dict[str, str] = {}
        # Two people who make the same change to one fact have made one change.
        firsts: dict[tuple[str, frozenset[str]], str] = {}
        for file in files:
            if file.words and file.replaces:
                first = firsts.setdefault((file.words, frozenset(file.replaces)), file.name)
                self._same_as.setdefault(file.name, first)
        neighbours = defaultdict(set)
        for file in files:
            for parent in self.parents(file):
                self._parents[self.node(file)].add(parent)
                neighbours[self.node(file)].add(parent)
                neighbours[parent].add(self.node(file))
        for start in list(neighbours):
            if start not in self._line:
                self._line.update(dict.fromkeys(_reached([start], neighbours), start))

    def node(self, file: SharedFile) -> str:
        return self._same_as.get(file.name, file.name)

    def parents(self, file: SharedFile) -> set[str]:
        return {self._same_as.get(name, name) for name in file.replaces}

    def line(self, file: SharedFile) -> str:
        return self._line.get(self.node(file), self.node(file))

    def by_line(self, files: Iterable[SharedFile]) -> dict[str, list[SharedFile]]:
        lines = defaultdict(list)
        for file in files:
            lines[self.line(file)].append(file)
        return lines

    def outdated_by(self, files: Iterable[SharedFile]) -> set[str]:
        """The nodes that these files replace, directly or not."""
        return _reached(set[str]().union(*map(self.parents, files)), self._parents)


def _reached(starts: Iterable[str], edges: dict[str, set[str]]) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        more = edges.get(waiting.pop(), set()) - found
        found |= more
        waiting += more
    return found
