"""Keeping the files that quote memory up to date, and saying what could not be done."""

import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from ..base.errors import Busy, StorageError
from ..base.settings import Settings
from ..memory.records import cores, skills
from ..memory.review import endings
from ..memory.store.failures import Unwritable
from ..memory.store.ledger import Ledger

if TYPE_CHECKING:
    from ..memory.exporting.report import Export

_log = logging.getLogger("nightcap")


class LinkedFiles:
    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger = ledger
        self._settings = settings
        # By link. A purge or a sleep refreshes more than once, and need only warn once.
        self._last_said: dict[str, list[str]] = {}

    def refresh(self) -> list["Export"]:
        """Take in edits made by hand, and write what has changed."""
        from ..memory.exporting import links

        if not links.exist(self._ledger):
            return []
        from ..memory.exporting.refresh import refresh

        # Reading memory must work on a full disk, and `status` says that the files may be out of date.
        with suppress(Unwritable), self._ledger.transaction():
            endings.end_due(self._ledger)
            self._link_new_projects()
            return [refresh(self._ledger, self._settings, link) for link in links.select(self._ledger)]
        return []

    def refresh_and_warn(self) -> None:
        from ..memory.exporting import budgets

        try:
            for overflow in budgets.settle(self._ledger, self._settings):
                # No purge reaches a log, so the entries go beside the message, for a handler that a person reads.
                said, listing = budgets.refusal(overflow)
                _log.warning("%s", said, extra={"listing": listing})
            for export in self.refresh():
                self._warn_of(export)
        except (Busy, StorageError) as error:  # The change itself is made, and must not be reported as failed.
            _log.warning("The exported files were not refreshed; `nightcap status` tries again. %s", error)

    def sweep_skills(self) -> None:
        for sentence in skills.sweep_files(self._ledger):
            _log.warning("%s", sentence)

    def out_of_reach(self) -> list[str]:
        """For a purge's report: the exported files that hold, or may hold, what was forgotten."""
        sentences = []
        for export in self.refresh():
            sentences += [*export.failures, *export.leftovers]
        return sentences

    def notices(self) -> list[str]:
        from ..memory.exporting import budgets

        ledger = self._ledger
        sentences = []
        for export in self.refresh():
            sentences += [*export.failures, *export.leftovers, *export.notices]
        with ledger.snapshot():
            linked = [scope for scope in budgets.every_scope(ledger) if budgets.is_linked(ledger, scope)]
            files = [budgets.fill(ledger, self._settings, scope) for scope in linked]
            sentences += filter(None, (budgets.notice(ledger, file) for file in files))
        return sentences

    def _link_new_projects(self) -> None:
        """Whoever links the budgeted files in the home wants them for tomorrow's projects too."""
        from ..memory.exporting import budgets, links, places

        ledger = self._ledger
        folder = places.budgeted_folder(ledger)
        known = [link for link in links.select(ledger) if link.target == "memory"]
        if not any(link.active and link.path == folder / "MEMORY.md" for link in known):
            return
        linked = {link.scope for link in known}
        for scope in budgets.every_scope(ledger):
            if ":" in scope and scope not in linked and cores.any_current(ledger, scope):
                links.add(ledger, "memory", scope, places.budgeted_file(ledger, scope, folder), active=True)

    def _warn_of(self, export: "Export") -> None:
        """What only the user can mend in a file that is not linked is said once, and after that by `status`."""
        from ..memory.exporting import links
        from ..memory.exporting.marks import digest

        link = export.link
        said = [*export.failures, *export.notices]
        once, always = (export.leftovers, said) if link.active else (export.leftovers + said, [])
        sentences = [] if self._last_said.get(link.id) == always else list(always)
        self._last_said[link.id] = always
        if links.set_warned(self._ledger, link.id, digest(once) if once else None):
            sentences += once
        for sentence in sentences:
            _log.warning("%s", sentence)
