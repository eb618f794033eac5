"""The sleep and the redraft."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ..base.errors import InvalidInput, NightcapError, NotFound, Refused
from ..base.progress import Progress
from ..memory.records import UPKEEP, Draft, chains, drafts, holds, listings, sleeps, uses
from ..memory.review import verdicts
from ..pipeline.reports import RedraftReport, SleepReport
from . import branches, forgetting, learning, repository
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..pipeline.night import Night

# A redraft is short and someone is waiting for it, so it queues behind a running sleep.
_REDRAFT_WAITS_SECONDS = 600
# Long enough for `status`, which takes the lock for a moment to see whether a sleep is alive.
_SLEEP_WAITS_SECONDS = 1
ON_DRAFT_FAILURE = "on_draft_failure"
"""A key of the ledger's `meta`: a sentence, or nothing once the command has succeeded."""
_log = logging.getLogger("nightcap")


def _approve_by_setting(workspace: Workspace, night: "Night", report: SleepReport) -> None:
    """Never a redraft: a reviewer who denied an operation is owed a look at its successor."""
    settings = night.settings
    approved = 0
    first_attempts = [op for draft in report.drafts if draft.attempt == 1 for op in draft.operations]
    released = drafts.by_ids(workspace.ledger, holds.take_released(workspace.ledger))
    for operation in (op for op in (*released, *first_attempts) if op.kind not in UPKEEP and not op.branch):
        confident = operation.confidence is not None and operation.confidence >= settings.auto_confidence
        if settings.auto_approve == "all" or (settings.auto_approve == "confident" and confident):
            # A reviewer was quicker, or its rewording does harm: then it stays with the reviewer.
            with suppress(Refused, NotFound):
                verdicts.approve(workspace.ledger, operation.id, by="auto")
                approved += 1
    if approved:
        sleeps.set_counts(workspace.ledger, report.sleep.id, report.sleep.counts | {"auto_approved": approved})


def _record_failure(workspace: Workspace, night: "Night | None", error: Exception) -> None:
    """`status` must tell of a failure before or after the pipeline, as of one inside it."""
    # Only Nightcap's own messages are known to hold no note.
    said = str(error) if isinstance(error, NightcapError) else type(error).__name__
    with suppress(NightcapError):
        sleep_id = (night and night.sleep_id) or sleeps.begin(workspace.ledger, "unavailable")
        sleeps.finish(workspace.ledger, sleep_id, "failed", sleeps.get(workspace.ledger, sleep_id).counts, said)


def _announce(workspace: Workspace, submitted: tuple[Draft, ...]) -> None:
    """With the lock free and the model unloaded, so that the command may use Nightcap itself."""
    if submitted and workspace.settings.on_draft:
        from .on_draft import announce

        failure = announce(workspace.home, workspace.settings.on_draft, submitted)
        if failure:
            _log.warning("%s", failure)
        if failure is not None:
            with suppress(NightcapError):
                workspace.ledger.set_meta(ON_DRAFT_FAILURE, failure)


def sleep(
    workspace: Workspace,
    model: PathLike | None,
    prompts: PathLike | None,
    max_minutes: float | None,
    progress: Progress | None,
) -> SleepReport:
    """Every step of a night, in order."""
    from ..pipeline.sleep.run import alone
    from ..pipeline.sleep.run import sleep as draft_new_entries
    from ..pipeline.upkeep import make_room
    from . import sharing

    def before_drafting(night: "Night") -> dict[str, int]:
        # The purge comes first, so that no model reads what was forgotten.
        counts = forgetting.purge_for_sleep(workspace)
        sharing.keep_current(workspace, news=True)
        branches.release_merged(workspace)
        if night.drafter.has_model:
            holds.reopen_released(workspace.ledger)
        workspace.files.refresh()
        counts |= repository.verify_overnight(workspace, night.sleep_id)
        return counts | learning.learn_overnight(workspace, night)

    if max_minutes is not None and not max_minutes > 0:
        raise InvalidInput(f"The minutes must be more than 0, not {max_minutes}.")
    deadline = time.monotonic() + 60 * (max_minutes or float("inf"))
    night = None
    with alone(workspace.ledger, _SLEEP_WAITS_SECONDS):
        try:
            with workspace.night(progress, model=model, prompts=prompts) as night:
                night.deadline = deadline
                report = draft_new_entries(night, before_drafting)
                _approve_by_setting(workspace, night, report)
                uses.take_stock(workspace.ledger)
                make_room(night)
        except Exception as error:
            _record_failure(workspace, night, error)
            if night is None:  # Erasing needs no model, so a missing one must not put it off.
                forgetting.purge_for_sleep(workspace)
            raise
        finally:
            workspace.memory_changed()
    submitted = tuple(drafts.get(workspace.ledger, each) for each in chains.of_sleep(workspace.ledger, report.sleep.id))
    _announce(workspace, submitted)
    return replace(report, sleep=sleeps.get(workspace.ledger, report.sleep.id), drafts=submitted)


def redraft(
    workspace: Workspace, model: PathLike | None, prompts: PathLike | None, progress: Progress | None
) -> RedraftReport:
    from ..pipeline.redraft.run import redraft as redraft_denied
    from ..pipeline.sleep.run import alone

    if not listings.awaiting_redraft().count(workspace.ledger):
        return RedraftReport(drafts=(), withdrawn=())
    with (
        alone(workspace.ledger, _REDRAFT_WAITS_SECONDS),
        workspace.night(progress, model=model, prompts=prompts) as night,
    ):
        report = redraft_denied(night)
    _announce(workspace, report.drafts)
    return report


def notices(workspace: Workspace) -> list[str]:
    failure = workspace.settings.on_draft and workspace.ledger.meta(ON_DRAFT_FAILURE)
    return [failure] if failure else []
