"""What every part of `Nightcap` stands on: the home, its settings, its ledger and its index."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.paths import home_folder
from ..base.progress import Progress, silent
from ..base.settings import Settings, load_settings
from ..memory.forget import register
from ..memory.records import intents, scopes
from ..memory.review import endings
from ..memory.store import admission, ids
from ..memory.store.ledger import Ledger

if TYPE_CHECKING:
    from ..memory.search.index import Index
    from ..memory.search.vectors import Embedder
    from ..pipeline.night import Night
    from .linked_files import LinkedFiles

PathLike = str | os.PathLike[str]


class Workspace:
    def __init__(self, home: PathLike | None, project: PathLike | None, flags: Mapping[str, object]) -> None:
        self.home: Path = home_folder(home)
        self.project = project
        self.flags = dict(flags)
        self.settings = self.settings_with()
        self.ledger = Ledger(self.home)
        register.start(self.home)
        self.end_what_is_due()

    def settings_with(self, **flags: object) -> Settings:
        """Read anew, with these flags on top. A flag that is None was not given."""
        given = self.flags | {name: value for name, value in flags.items() if value is not None}
        plain = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in given.items()}
        return load_settings(self.home, plain)

    @cached_property
    def files(self) -> "LinkedFiles":
        from .linked_files import LinkedFiles

        return LinkedFiles(self.ledger, self.settings)

    @cached_property
    def embedder(self) -> "Embedder":
        from . import loading

        return loading.embedder(self.settings)

    @cached_property
    def index(self) -> "Index":
        from ..memory.search.index import Index

        return Index(self.ledger, self.embedder)

    def end_what_is_due(self) -> None:
        """Every read starts here, so a core ends on time in a process that has run for weeks."""
        if endings.end_due(self.ledger):
            self.memory_changed()

    def full_id(self, prefix: str, *kinds: str) -> str:
        return ids.resolve(self.ledger, prefix, *kinds)[1]

    def writing_scope(self, scope: str | None) -> str:
        return scopes.for_writing(self.ledger, scope, self.project)

    def reading_scopes(self, scope: str | None) -> list[str]:
        self.end_what_is_due()
        return scopes.for_reading(self.ledger, scope, self.project)

    @contextmanager
    def night(self, progress: Progress | None, **flags: object) -> Iterator["Night"]:
        """The models and prompts of one run of the pipeline."""
        from .runs import open_night

        self.end_what_is_due()
        settings = self.settings_with(**flags)
        with (
            open_night(self.ledger, self.index, settings, progress or silent, self.home) as night,
            # A completed intent was scanned when it was written, and a refusal now would stop every sleep.
            admission.vouching(partial(intents.is_completed_text, self.ledger)),
        ):
            yield night

    def memory_changed(self) -> None:
        """Bring every file up to date. Call it after long-term memory has changed, outside any transaction."""
        if self.ledger.unwritable:
            return
        from . import sharing

        sharing.keep_current(self)
        self.files.refresh_and_warn()
        self.files.sweep_skills()

    def close_index(self) -> None:
        if "index" in vars(self):
            self.index.close()

    def close(self) -> None:
        self.close_index()
        self.ledger.close()
