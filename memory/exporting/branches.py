"""Telling what a person did to a linked file from what a change of branch did to it."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...base.errors import InvalidInput
from ..repository.git import Branch, GitError, Repository
from ..store.ledger import Ledger
from . import links, places
from .disk import MOST_BYTES, TextFile
from .links import Link, Seen

# What git's reflog calls the moves that put other files into the working tree. A stash is a reset.
_SWITCHES = "^(checkout|reset|rebase)"


def _look(repository: Repository) -> Seen:
    head = repository.head()
    branch = repository.line("symbolic-ref", "--quiet", "HEAD")
    switches = repository.run("log", "-g", "-E", f"--grep-reflog={_SWITCHES}", "--format=%h", "HEAD", "--")
    return Seen(root=str(repository.root), branch=branch, head=head, switches=switches.count(b"\n"))


class Checkout:
    """The checkout around one link, compared with the link's last refresh. Without git, every change is by hand."""

    def __init__(self, ledger: Ledger, link: Link, keys_in: Callable[[str], Collection[str]]) -> None:
        """`keys_in` gives the keys of the items in a file's text."""
        self._ledger = ledger
        self._link = link
        self._keys_in = keys_in
        self._then = links.seen(ledger, link.id)
        self._now: Seen | None = None
        self._trees: dict[str, dict[Path, str]] = {}
        self._keys: dict[str, Collection[str]] = {}
        if not places.is_in_home(ledger, link.path):
            with suppress(GitError):
                self._repository = Repository.at(link.path)
                self._now = _look(self._repository)

    @cached_property
    def _default(self) -> Branch | None:
        with suppress(GitError):
            return self._repository.default_branch()
        return None

    @property
    def _is_on_default(self) -> bool:
        return bool(self._now and self._default and self._now.branch == f"refs/heads/{self._default.name}")

    @property
    def _has_stayed(self) -> bool:
        """A commit on another branch than the default is that branch's own affair until it is merged."""
        then, now = self._then, self._now
        if not (then and now) or (then.root, then.branch, then.switches) != (now.root, now.branch, now.switches):
            return False
        return then.head == now.head or self._is_on_default

    @cached_property
    def _is_tracked(self) -> bool:
        """On any branch or in a stash."""
        return bool(self._repository.run("log", "--all", "-1", "--format=%h", "--", self._pathspec))

    @cached_property
    def _base(self) -> str | None:
        """Where the default branch was last read, if it is checked out and has gone on from there."""
        base = self._then and self._then.base
        if base and self._now and base != self._now.head and self._is_on_default:
            with suppress(GitError):
                return base if self._repository.is_ancestor(base, self._now.head) else None
        return None

    @property
    def _pathspec(self) -> str:
        return ":(literal)" + self._link.path.relative_to(self._repository.root).as_posix()

    def _tree(self, commit: str) -> dict[Path, str]:
        if commit not in self._trees:
            self._trees[commit] = {}
            for row in self._repository.run("ls-tree", "-rlz", commit, "--", self._pathspec).split(b"\0")[:-1]:
                about, _, name = os.fsdecode(row).partition("\t")
                _, _, blob, size = about.split()
                if size.isdigit() and int(size) <= MOST_BYTES:
                    self._trees[commit][self._repository.root / name] = blob
        return self._trees[commit]

    def _has(self, commit: str, path: Path, key: str) -> bool:
        blob = self._tree(commit).get(path)
        if blob and blob not in self._keys:
            self._keys[blob] = ()
            with suppress(InvalidInput):
                text = TextFile(path, self._repository.run("cat-file", "blob", blob)).text
                self._keys[blob] = self._keys_in(text or "")
        return bool(blob and key in self._keys[blob])

    def is_by_hand(self, path: Path, key: str, *, present: bool, news: bool, once_written: bool = False) -> bool:
        """Whether a person put this item into the file or took it out.

        It is `news` if it was otherwise last time. What Nightcap has `once_written` is in commits by its own doing.
        """
        if self._now is None:
            # If git knew the checkout before and is silent now, nobody can say.
            return news and not (self._then and places.checkout_around(path))
        if news and (self._has_stayed or not self._is_tracked):
            return True
        if not (news or self._base):
            return False
        if self._has(self._now.head, path, key) != present:
            return news
        if once_written or self._base is None:
            return False
        return self._has(self._base, path, key) != present

    def note(self, *, settled: bool) -> None:
        """Until the default branch's changes are `settled`, they stay new however often the user leaves it."""
        now, then = self._now, self._then
        if now is None or (then and now == replace(then, base=None) and then.base == now.head):
            return
        base = then.base if then else None
        if then is None and self._default:
            base = self._default.commit
        if settled and self._is_on_default:
            base = now.head
        seen = replace(now, base=base)
        if seen != then:
            links.set_seen(self._ledger, self._link.id, seen)
