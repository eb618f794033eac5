"""One commit's files. They are read from git's objects, so no link leads out of the repository."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from ...search.by_files import first_covered
from ..git import Repository
from . import definitions
from .definitions import Definition

_MOST_BYTES = 1_000_000
_BYTES_AT_ONCE = 32_000_000
_MOST_FILES_A_WORD = 300
_MOST_PLACES_A_FILE = 50
_LONGEST_LINE = 400
_SYMBOLIC_LINK = "120000"
# Prose and generated files go on naming what the code no longer has.
_NOT_CODE = re.compile(
    r"(?i)\.(?:mdx?|mdc|markdown|rst|txt|adoc|lock|sum|snap|map|svg|png|jpe?g|gif|pdf|ipynb|jsonl|csv|min\.js)\Z"
    r"|-lock\.\w+\Z|(?:\A|/)(?:\.cursorrules\Z|\.nightcap/|node_modules/|vendor/)"
)
_TEST = re.compile(r"(?i)(?:\A|[/_.])(?:tests?|spec|examples?|fixtures?)[/_.]")
_IN_A_WORD = frozenset(b"0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
_ONLY_WORDS = bytes(byte if byte in _IN_A_WORD else 32 for byte in range(256))


@dataclass
class Uses:
    """What the code has of one word."""

    definitions: list[Definition] = field(default_factory=list)
    files: int = 0
    """How many use it outside a comment."""


def _nearest_first(path: str) -> tuple[bool, int, str]:
    return bool(_TEST.search(path)), path.count("/"), path


def _note_uses(uses: Uses, word: bytes, path: str, content: bytes) -> None:
    is_used = False
    position = content.find(word)
    for _ in range(_MOST_PLACES_A_FILE):
        if position < 0:
            break
        end = position + len(word)
        if _IN_A_WORD.isdisjoint(content[max(position - 1, 0) : position] + content[end : end + 1]):
            start = content.rfind(b"\n", 0, position) + 1
            before = content[start:position][:_LONGEST_LINE].decode(errors="replace").lstrip("\ufeff")
            line = before + content[position : position + _LONGEST_LINE].partition(b"\n")[0].decode(errors="replace")
            if not definitions.is_comment(line):
                is_used = True
                number = content.count(b"\n", 0, position) + 1
                found = definitions.defined(word.decode(), path, number, line.rstrip(), len(before))
                uses.definitions += [found] if found else []
        position = content.find(word, end)
    uses.files += is_used or position >= 0


def _stem(path: str) -> str:
    """The same for `data-loader.ts`, `DataLoader.kt` and the folder `data_loader`."""
    return re.sub("[-_]", "", path.rpartition("/")[2].lstrip(".").partition(".")[0]).lower()


class Tree:
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self.unread: set[str] = set()
        """Files that are too large, or that a partial clone lacks."""
        self._matches: dict[str, str | None] = {}
        self.blobs: dict[str, str] = {}
        """By path. A link or a submodule has a path but nothing to read."""
        for row in repository.run("ls-tree", "-rz", commit).decode(errors="surrogateescape").split("\0")[:-1]:
            about, _, path = row.partition("\t")
            mode, kind, blob = about.split()
            if path.isprintable():
                self.blobs[path] = blob if kind == "blob" and mode != _SYMBOLIC_LINK else ""

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for path in self.blobs:
            folder = path.rpartition("/")[0]
            while folder and folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in (*self.blobs, *self.folders):
            found[path.rpartition("/")[2]].append(path)
        return found

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(_stem, self._by_last_name))

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.blobs)

    def has_namesake(self, path: str) -> bool:
        return _stem(path) in self._stems

    def files_under(self, folder: str) -> list[str]:
        paths = self._in_order
        # "0" is the character after "/".
        return paths[bisect_left(paths, folder + "/") : bisect_left(paths, folder + "0")]

    def match_of(self, glob: str) -> str | None:
        """One file that it covers."""
        if glob not in self._matches:
            self._matches[glob] = first_covered(glob, self.blobs)
        return self._matches[glob]

    def has(self, path: str) -> bool:
        return path in self.blobs or path in self.folders

    def is_behind_a_link(self, path: str) -> bool:
        """Or in a submodule. Then it may well be there."""
        return any(self.blobs.get(folder.as_posix()) == "" for folder in PurePosixPath(path).parents)

    def ending_in(self, name: str) -> list[str]:
        """The files and folders that a writer may have meant, who left out the start of the path."""
        named = self._by_last_name.get(name.rpartition("/")[2], [])
        return [path for path in named if path == name or path.endswith("/" + name)]

    def _batches(self, paths: list[str]) -> Iterator[list[str]]:
        asked = "".join(self.blobs[path] + "\n" for path in paths).encode()
        sizes = self.repository.run("cat-file", "--batch-check=%(objectsize)", "--buffer", given=asked).splitlines()
        batch: list[str] = []
        total = 0
        for path, size in zip(paths, sizes, strict=True):
            if size.isdigit() and int(size) <= _MOST_BYTES:
                batch.append(path)
                total += int(size)
            else:
                self.unread.add(path)
            if total > _BYTES_AT_ONCE:
                yield batch
                batch, total = [], 0
        yield batch

    def _contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Source before tests, and the top before the depths."""
        readable = sorted((path for path in paths if self.blobs[path]), key=_nearest_first)
        for batch in self._batches(readable) if readable else ():
            asked = "".join(self.blobs[path] + "\n" for path in batch).encode()
            given = self.repository.run("cat-file", "--batch=%(objectsize)", "--buffer", given=asked)
            position = 0
            for path in batch:
                start = given.index(b"\n", position) + 1
                end = start + int(given[position:start])
                if b"\0" not in given[start : min(end, start + 8000)]:
                    yield path, given[start:end]
                position = end + 1

    @cached_property
    def tasks(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        holders = [path for path in self.blobs if definitions.task_tool(path) and not _NOT_CODE.search(path)]
        for path, content in self._contents(holders):
            for name, definition in definitions.tasks(path, content.decode(errors="replace")):
                found.setdefault(name, definition)
        return found

    def uses(self, words: Collection[str], among: Iterable[str] | None = None) -> dict[str, Uses]:
        """One pass over the code, however many words there are. A word that is everywhere is soon given up on."""
        found = {word: Uses() for word in words}
        sought = {word.encode() for word in words}
        paths = [path for path in (self.blobs if among is None else among) if sought and not _NOT_CODE.search(path)]
        for path, content in self._contents(paths):
            for word in sought.intersection(content.translate(_ONLY_WORDS).split()):
                uses = found[word.decode()]
                _note_uses(uses, word, path, content)
                if uses.files >= _MOST_FILES_A_WORD:
                    sought.remove(word)
        return found
