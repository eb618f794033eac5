"""The sleep and the redraft."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ..base.errors import InvalidInput, NightcapError, NotFound, Refused
from ..base.progress import Progress
from ..memory.records import UPKEEP, Draft, drafts, sleeps
from ..memory.review import verdicts
from ..pipeline.reports import RedraftReport, SleepReport
from .forgetting import Forgetting
from .unattended import ON_DRAFT_FAILURE
from .workspace import PathLike

if TYPE_CHECKING:
    from ..pipeline.night import Night

# A redraft is short and someone is waiting for it, so it queues behind a running sleep.
_REDRAFT_WAITS_SECONDS = 600
# Long enough for `status`, which takes the lock for a moment to see whether a sleep is alive.
_SLEEP_WAITS_SECONDS = 1
_log = logging.getLogger("nightcap")


class Sleeping(Forgetting):
    def _approve_by_setting(self, night: "Night", report: SleepReport) -> None:
        """Never a redraft: a reviewer who denied an operation is owed a look at its successor."""
        settings, approved = night.settings, 0
        first_attempts = [op for draft in report.drafts if draft.attempt == 1 for op in draft.operations]
        for operation in (op for op in first_attempts if op.kind not in UPKEEP):
            confident = operation.confidence is not None and operation.confidence >= settings.auto_confidence
            if settings.auto_approve == "all" or (settings.auto_approve == "confident" and confident):
                # A reviewer was quicker, or the guard objects to its rewording: then it stays with the reviewer.
                with suppress(Refused, NotFound):
                    verdicts.approve(self._ledger, operation.id, by="auto")
                    approved += 1
        if approved:
            self._ledger.update("sleeps", report.sleep.id, counts=report.sleep.counts | {"auto_approved": approved})

    def _record_failure(self, night: "Night | None", error: Exception) -> None:
        """`status` must tell of a failure before or after the pipeline, as of one inside it."""
        # Only Nightcap's own messages are known to hold no note.
        said = str(error) if isinstance(error, NightcapError) else type(error).__name__
        with suppress(NightcapError):
            sleep_id = (night and night.sleep_id) or sleeps.begin(self._ledger, "unavailable")
            sleeps.finish(self._ledger, sleep_id, "failed", sleeps.select(self._ledger, "1", limit=1)[0].counts, said)

    def _announce(self, submitted: tuple[Draft, ...]) -> None:
        """With the lock free and the model unloaded, so that the command may use Nightcap itself."""
        if submitted and self._settings.on_draft:
            from .on_draft import announce

            failure = announce(self.home, self._settings.on_draft, submitted)
            if failure:
                _log.warning("%s", failure)
            if failure is not None:
                with suppress(NightcapError):
                    self._ledger.set_meta(ON_DRAFT_FAILURE, failure)

    def sleep(
        self,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        max_minutes: float | None = None,
        progress: Progress | None = None,
    ) -> SleepReport:
        """Purge, redraft what was denied, and draft operations from the new entries.

        `model` is a preset, a GGUF file, a URL or "none"; by default the setting, else the best preset on
        disk. After `max_minutes` it submits what is ready and leaves the rest for the next sleep.
        """
        from ..pipeline.sleep.run import alone, sleep

        if max_minutes is not None and not max_minutes > 0:
            raise InvalidInput(f"The minutes must be more than 0, not {max_minutes}.")
        deadline, night = time.monotonic() + 60 * (max_minutes or float("inf")), None
        with alone(self._ledger, _SLEEP_WAITS_SECONDS):
            try:
                with self._night(progress, model=model, prompts=prompts) as night:
                    night.deadline = deadline
                    report = sleep(night, self._before_sleep)
                    self._approve_by_setting(night, report)
                    self._after_sleep(night)
            except Exception as error:
                self._record_failure(night, error)
                if night is None:  # Erasing needs no model, so a missing one must not put it off.
                    self._purge_for_sleep()
                raise
            finally:
                self._memory_changed()
        submitted = tuple(drafts.select(self._ledger, "sleep_id = ?", report.sleep.id))
        self._announce(submitted)
        return replace(report, sleep=sleeps.select(self._ledger, "id = ?", report.sleep.id)[0], drafts=submitted)

    def redraft(
        self, model: PathLike | None = None, *, prompts: PathLike | None = None, progress: Progress | None = None
    ) -> RedraftReport:
        """Draft again what was denied, from its critiques, and what has gone stale."""
        from ..pipeline.redraft.run import redraft
        from ..pipeline.sleep.run import alone

        if not self._ledger.value("SELECT 1 FROM operations WHERE awaits_redraft"):
            return RedraftReport(drafts=(), withdrawn=())
        with alone(self._ledger, _REDRAFT_WAITS_SECONDS), self._night(progress, model=model, prompts=prompts) as night:
            report = redraft(night)
        self._announce(report.drafts)
        return report
