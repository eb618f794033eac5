"""The shared folder of one checkout. Whoever can commit decides what is in it, so no link is followed."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from ....base.errors import InvalidInput, Refused
from ....base.files import replacing
from ...exporting.disk import remove_scraps
from ..git import GitError, Repository
from .statements import NAME

PLACE = PurePosixPath(".nightcap/cores")
MOST_FILES = 20_000
_LARGEST_FILE = 500_000
_MOST_BYTES = 50_000_000


def shown(name: str) -> str:
    return f"{PLACE}/{name}.md"


def _names(listing: bytes) -> set[str]:
    return {PurePosixPath(line).stem for line in os.fsdecode(listing).splitlines() if line}


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def path(self) -> Path:
        path = self.root / PLACE
        for part in (path.parent, path):
            if part.is_symlink() or part.resolve() != self.root.resolve() / part.relative_to(self.root):
                raise Refused(f"{part} is a link, which Nightcap does not follow; make it a folder.")
            if part.exists() and not part.is_dir():
                raise Refused(f"{part} is not a folder, so nothing can be shared there.")
        return path

    def read(self) -> tuple[dict[str, bytes], list[str]]:
        """The bytes of each file by its name, and a sentence for each that was passed over."""
        path = self.path
        if not path.exists():
            return {}, []
        with os.scandir(path) as listing:
            found = list(islice(listing, MOST_FILES + 1))
        if len(found) > MOST_FILES:
            raise InvalidInput(f"{path} has over {MOST_FILES:,} files, so it was not read.")
        files, problems, total = {}, [], 0
        for entry in sorted(found, key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name == "README.md":
                continue
            try:
                raw = self._bytes_of(entry)
            except (InvalidInput, OSError) as error:
                why = error.strerror if isinstance(error, OSError) else error
                problems.append(f"{PLACE}/{ascii(entry.name[:80])[1:-1]} was passed over: {why}.")
                continue
            files[entry.name.removesuffix(".md")] = raw
            total += len(raw)
            if total > _MOST_BYTES:
                raise InvalidInput(f"{path} holds over {_MOST_BYTES // 1_000_000} MB, so it was not read.")
        return files, problems

    @staticmethod
    def _bytes_of(entry: os.DirEntry[str]) -> bytes:
        about = entry.stat(follow_symlinks=False)
        if not stat.S_ISREG(about.st_mode):
            raise InvalidInput("it is a link or a folder, not a plain file")
        if not entry.name.endswith(".md") or not NAME.fullmatch(entry.name.removesuffix(".md")):
            raise InvalidInput("its name is not up to 64 small letters, digits and dashes, then .md")
        if about.st_size > _LARGEST_FILE:
            raise InvalidInput(f"it has over {_LARGEST_FILE // 1000} kB")
        return Path(entry.path).read_bytes()

    def has(self, name: str) -> bool:
        return os.path.lexists(self.root / PLACE / f"{name}.md")

    def write(self, name: str, raw: bytes) -> None:
        with replacing(self.path / f"{name}.md") as scratch, scratch.open("xb") as file:
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())

    def remove(self, name: str) -> None:
        (self.path / f"{name}.md").unlink(missing_ok=True)
        remove_scraps(self.path, "*.md")

    def ever_committed(self) -> set[str]:
        """On any branch, or in a stash."""
        options = ("--all", "--full-history", "--no-renames", "--format=", "--name-only")
        return _names(Repository(self.root).run("log", *options, "--", str(PLACE)))

    def names_at(self, commit: str) -> set[str]:
        return _names(Repository(self.root).run("ls-tree", "--name-only", commit, "--", f"{PLACE}/"))

    def added_by(self, name: str) -> tuple[str, str] | None:
        """The commit that brought a file in, and the author that it names."""
        with suppress(GitError):
            options = ("--all", "--diff-filter=A", "--no-renames", "--format=%H %an")
            listed = Repository(self.root).run("log", *options, "--", shown(name)).decode(errors="replace")
            commit, _, author = listed.strip().rpartition("\n")[2].partition(" ")
            return (commit, "".join(filter(str.isprintable, author[:100]))) if commit else None
        return None
