"""What every part of `Nightcap` stands on: the home, its settings, its ledger and its index."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..base.paths import home_folder
from ..base.progress import Progress, silent
from ..base.settings import Settings, load_settings
from ..memory.records import scopes
from ..memory.store import ids
from ..memory.store.ledger import Ledger
from . import loading

if TYPE_CHECKING:
    from ..memory.search.index import Index
    from ..pipeline.night import Night

PathLike = str | os.PathLike[str]


class Workspace:
    def __init__(self, home: PathLike | None = None, *, project: PathLike | None = None, **settings: object) -> None:
        """Open a home, by default NIGHTCAP_HOME or the user's own, making it if need be.

        `project` is a project's name, id or folder; by default the git checkout around the working
        directory. Other keywords are settings, which beat the environment and settings.toml.
        """
        self.home: Path = home_folder(home)
        self._project, self._flags = project, settings
        self._settings = self._with()
        self._ledger = Ledger(self.home)

    def _with(self, **flags: object) -> Settings:
        given = self._flags | {name: value for name, value in flags.items() if value is not None}
        return load_settings(
            self.home, {n: os.fspath(v) if isinstance(v, os.PathLike) else v for n, v in given.items()}
        )

    @cached_property
    def _index(self) -> "Index":
        from ..memory.search.index import Index

        return Index(self._ledger, loading.embedder(self._settings))

    def _id(self, prefix: str, *kinds: str) -> str:
        return ids.resolve(self._ledger, prefix, *kinds)[1]

    def _scope(self, scope: str | None) -> str:
        return scopes.for_writing(self._ledger, scope, self._project)

    def _scopes(self, scope: str | None) -> list[str]:
        return scopes.for_reading(self._ledger, scope, self._project)

    @contextmanager
    def _night(self, progress: Progress | None, **flags: object) -> Iterator["Night"]:
        from .runs import open_night

        with open_night(self._ledger, self._index, self._with(**flags), progress or silent, self.home) as night:
            yield night

    # Parts extend these four hooks, and call super() so that the other parts hear too.

    def _memory_changed(self) -> None:
        """Called after long-term memory has changed, outside any transaction."""

    def _before_sleep(self, night: "Night") -> dict[str, int]:
        """Called with the sleep lock held, before entries are gathered. Gives counts for the report."""
        return {}

    def _after_sleep(self, night: "Night") -> None:
        """Called with the sleep lock held, once tonight's draft is submitted."""

    def _notices(self) -> list[str]:
        """Sentences for `status` on what needs attention."""
        return []

    def close(self) -> None:
        """Let go of the ledger and the index."""
        if "_index" in self.__dict__:
            self._index.close()
        self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
