"""Memory as files that an assistant reads."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from ..base.errors import Busy, InvalidInput, NotFound, Refused, StorageError
from ..memory.records import Core, Draft, DraftStatus, cores, scopes
from ..memory.review import verdicts
from .reviewing import ALL, Case, Reviewing
from .workspace import PathLike

if TYPE_CHECKING:
    from ..memory.exporting.context import Context
    from ..memory.exporting.formats import Target
    from ..memory.exporting.links import Link
    from ..memory.exporting.preview import FileDiff
    from ..memory.exporting.refresh import Export
    from ..pipeline.night import Night

_log = logging.getLogger("nightcap")


class Files(Reviewing):
    def _export_scopes(self, target: "Target", to: Path | None, scope: str | None) -> list[str]:
        from ..memory.exporting.places import checkout_around

        ledger, checkout = self._ledger, checkout_around(to) if to else None
        one_place = to is not None and (target != "memory" or to.suffix.lower() == ".md")
        if scope == ALL and (one_place or checkout):
            raise InvalidInput("Each scope goes to a place of its own, so name one scope with --to.")
        if scope is not None:
            return self._scopes(scope)
        if checkout:
            return [scopes.for_writing(ledger, "project", self._project or checkout)]
        here = self._scope(None)
        return [here] if one_place else list(dict.fromkeys([here, scopes.GLOBAL, scopes.USER]))

    def export(
        self, target: "Target", *, to: PathLike | None = None, scope: str | None = None, link: bool = True
    ) -> list["Export"]:
        """Write current cores where an assistant reads them, and if `link`, again whenever memory changes.

        `target` is copilot, claude, cursor, agents, or memory for the budgeted files. By default the project,
        global and user scopes each go to the assistant's own place. `to` takes one: by default the project's.
        """
        from ..memory.exporting import budgets, formats, places
        from ..memory.exporting.refresh import refresh

        if target not in get_args(formats.Target):
            raise InvalidInput(f"The target must be one of {', '.join(get_args(formats.Target))}, not {target!r}.")
        ledger, place = self._ledger, None if to is None else Path(to).expanduser().resolve()
        near = Path(self._project) if self._project and Path(self._project).is_dir() else Path()
        exports, refusals = [], []
        with ledger.transaction():
            budgets.settle(ledger, self._settings)
            for each in self._export_scopes(target, place, scope):
                try:
                    path = (
                        places.chosen(ledger, target, each, place)
                        if place
                        else places.usual(ledger, target, each, near)
                    )
                    claimed = places.claim(ledger, target, each, path, active=link, ours=place is None)
                except Refused as error:
                    refusals.append((each, error))
                else:
                    exports.append(refresh(ledger, self._settings, claimed, anew=True))
        if not exports:
            raise refusals[0][1]
        for each, refusal in refusals:
            if self._has_cores(each) or each not in (scopes.USER, scopes.GLOBAL):
                _log.warning("%s", refusal)
        for done in exports if target == "memory" else ():
            if notice := budgets.notice(ledger, budgets.fill(ledger, self._settings, done.link.scope)):
                done.notices.append(notice)
        return exports

    def _has_cores(self, scope: str) -> bool:
        return bool(self._ledger.value(f"SELECT 1 FROM cores WHERE {cores.CURRENT} AND scope = ? LIMIT 1", scope))

    def links(self) -> list["Link"]:
        """The places that are kept up to date, in every project."""
        from ..memory.exporting import links

        return links.select(self._ledger, "active")

    def unlink(self, name: str, *, scope: str | None = None) -> list["Link"]:
        """Stop refreshing a link, by its id or path; a target's links in the scopes here; or `all`. The files stay."""
        linked, here = self.links(), self._scopes(scope)
        if name == ALL:
            found = [link for link in linked if scope is None or link.scope in here]
        else:
            path = Path(name).expanduser().resolve()
            found = [link for link in linked if link.target == name and link.scope in here]
            found = found or [link for link in linked if name and link.path == path]
            found = found or [link for link in linked if name and link.id.startswith(name)]
            if len(found) > 1 and found[0].id.startswith(name) and found[0].path != path:
                raise InvalidInput(f"The id {name} is ambiguous: it starts {', '.join(link.id for link in found)}.")
            if not found:
                raise NotFound(f"Nothing called {name} is linked here; `nightcap links` lists what is.")
        with self._ledger.transaction():
            for link in found:
                self._ledger.update("links", link.id, active=False)
        return [replace(link, active=False) for link in found]

    def context(self, *, scope: str | None = None) -> "Context":
        """The budgeted files and the intents that are due. Its text is the same while memory is."""
        from ..memory.exporting.context import context

        return context(self._ledger, self._settings, self._scopes(scope))

    def pin(self, core_id: str) -> Core:
        """Give a core first claim on its budgeted file, and keep upkeep from rewording it."""
        from ..memory.exporting import budgets

        found = self._id(core_id, "core")
        budgets.pin(self._ledger, self._settings, found)
        self._memory_changed()
        return cores.get(self._ledger, found)

    def unpin(self, core_id: str) -> Core:
        """Let the cores that wait for room in a budgeted file go ahead of this one."""
        from ..memory.exporting import budgets

        found = self._id(core_id, "core")
        budgets.unpin(self._ledger, self._settings, found)
        self._memory_changed()
        return cores.get(self._ledger, found)

    def diff(self, name: str = ALL) -> list["FileDiff"]:
        """The exact change that a pending operation, each of a draft's, or each of `all` would make to its file."""
        from ..memory.exporting.preview import preview

        self._refresh()
        with self._ledger.transaction():
            waiting = [verdicts.undecided(self._ledger, found) for found in self._chosen([name])]
            return [preview(self._ledger, self._settings, operation) for operation in waiting]

    def drafts(self, status: DraftStatus | Literal["all"] = "pending") -> list[Draft]:
        """Drafts of every scope, oldest first. Edits made by hand in linked files are taken in first."""
        self._refresh()
        return super().drafts(status)

    def show(self, name: str = ALL) -> list[Case]:
        """An operation, a draft's operations, or `all` that are pending, each ready to judge."""
        if name == ALL:
            self._refresh()
        return super().show(name)

    def _link_new_projects(self) -> None:
        """Whoever links the budgeted files in the home wants them for tomorrow's projects too."""
        from ..memory.exporting import budgets, links, places

        ledger = self._ledger
        folder, known = places.budgeted_folder(ledger), links.select(ledger, "target = 'memory'")
        if any(link.active and link.path == folder / "MEMORY.md" for link in known):
            for scope in budgets.every_scope(ledger):
                if ":" in scope and all(link.scope != scope for link in known) and self._has_cores(scope):
                    links.add(ledger, "memory", scope, places.budgeted_file(ledger, scope, folder), active=True)

    def _refresh(self) -> list["Export"]:
        if not self._ledger.value("SELECT 1 FROM links LIMIT 1"):
            return []
        from ..memory.exporting import links
        from ..memory.exporting.refresh import refresh

        with self._ledger.transaction():
            self._link_new_projects()
            return [refresh(self._ledger, self._settings, link) for link in links.select(self._ledger)]

    def _out_of_reach(self) -> list[str]:
        """For a purge's report: the exported files that hold, or may hold, what was forgotten."""
        return [sentence for export in self._refresh() for sentence in (*export.failures, *export.leftovers)]

    @cached_property
    def _last_said(self) -> dict[str, list[str]]:
        """By link. A purge or a sleep refreshes more than once, and need only warn once."""
        return {}

    def _warn_of(self, export: "Export") -> None:
        """What only the user can mend in a file that is not linked is said once, and after that by `status`."""
        from ..memory.exporting.marks import digest

        said = [*export.failures, *export.notices]
        once, always = (export.leftovers, said) if export.link.active else (export.leftovers + said, [])
        news = digest(once) if once else None
        is_new = self._ledger.run(
            "UPDATE links SET warned = ?1 WHERE id = ?2 AND warned IS NOT ?1", news, export.link.id
        )
        repeated, self._last_said[export.link.id] = self._last_said.get(export.link.id) == always, always
        for sentence in ([] if repeated else always) + (once if is_new else []):
            _log.warning("%s", sentence)

    def _memory_changed(self) -> None:
        from ..memory.exporting import budgets

        try:
            for overflow in budgets.settle(self._ledger, self._settings):
                # No purge reaches a log, so the entries go beside the message, for a handler that a person reads.
                said, listing = budgets.refusal(overflow)
                _log.warning("%s", said, extra={"listing": listing})
            for export in self._refresh():
                self._warn_of(export)
        except (Busy, StorageError) as error:  # The change itself is made, and must not be reported as failed.
            _log.warning("The exported files were not refreshed; `nightcap status` tries again. %s", error)
        super()._memory_changed()

    def _before_sleep(self, night: "Night") -> dict[str, int]:
        self._refresh()
        return super()._before_sleep(night)

    def _after_sleep(self, night: "Night") -> None:
        from ..pipeline.upkeep import make_room

        make_room(night)
        super()._after_sleep(night)

    def _notices(self) -> list[str]:
        from ..memory.exporting import budgets

        ledger = self._ledger
        said = [s for export in self._refresh() for s in (*export.failures, *export.leftovers, *export.notices)]
        with ledger.snapshot():
            files = [budgets.fill(ledger, self._settings, scope) for scope in budgets.every_scope(ledger)]
            said += filter(None, (budgets.notice(ledger, file) for file in files))
        return said + super()._notices()
