"""What `status` says of a sleep that nobody watched."""

from contextlib import suppress
from dataclasses import replace

from ..base.errors import Busy
from ..memory.records import sleeps
from .recalling import Recalling, Status

ON_DRAFT_FAILURE = "on_draft_failure"
"""A key of the ledger's `meta`: a sentence, or nothing once the command has succeeded."""


class Nightly(Recalling):
    def _notices(self) -> list[str]:
        from ..integrations.scheduling import lateness, record
        from ..integrations.scheduling.job import COMMANDS

        notices = super()._notices()
        for purpose, command in COMMANDS.items():
            installed = record.load(self.home, purpose)
            if installed and (broken := lateness.broken_path(installed.job, self.home)):
                notices.append(f"The {command} cannot run, as {broken}; run `nightcap {command} install`.")
        if due := lateness.overdue(self._ledger, self.home):
            notices.append(f"The sleep scheduled for {due:%Y-%m-%d %H:%M} has not run; `nightcap doctor` looks why.")
        if self._settings.on_draft and (failure := self._ledger.meta(ON_DRAFT_FAILURE)):
            notices.append(failure)
        return notices

    def status(self) -> Status:
        """How the last sleep went and what waits, in every scope."""
        status = super().status()
        if status.last_sleep and status.last_sleep.status == "running":
            from ..pipeline.sleep.run import alone

            # A sleep that was killed could not say so, but it no longer holds the lock.
            with suppress(Busy), alone(self._ledger):
                last = sleeps.select(self._ledger, "1", limit=1)[0]
                return replace(
                    status, last_sleep=replace(last, status="interrupted") if last.status == "running" else last
                )
        return status
