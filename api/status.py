"""How the last sleep went, what waits, and what needs attention."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ..base.errors import Busy
from ..base.text.phrases import first_few
from ..memory.records import Entry, Intent, Sleep, conflicts, drafts, entries, intents, listings, sleeps
from ..memory.store import ids
from ..memory.store.ledger import Ledger
from . import branches, forgetting, learning, loading, repository, skills, sleeping
from .workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Status:
    home: str
    model: str | None
    entries: int
    unslept: int
    intents: int
    cores: int
    pending: int
    awaiting_redraft: int
    conflicts: int
    last_sleep: Sleep | None
    due: tuple[Intent, ...]
    failed: tuple[Entry, ...]
    notices: tuple[str, ...]


def _schedule_notices(workspace: Workspace) -> list[str]:
    from ..integrations.scheduling import lateness, record
    from ..integrations.scheduling.job import COMMANDS

    notices = []
    for purpose, command in COMMANDS.items():
        installed = record.load(workspace.home, purpose)
        broken = installed and lateness.broken_path(installed.job, workspace.home)
        if broken:
            notices.append(f"The {command} cannot run, as {broken}; run `nightcap {command} install`.")
    due = lateness.overdue(workspace.ledger, workspace.home)
    if due:
        notices.append(f"The sleep scheduled for {due:%Y-%m-%d %H:%M} has not run; `nightcap doctor` looks why.")
    return notices


def _failure_notices(ledger: Ledger) -> list[str]:
    notices = []
    if ledger.unwritable:
        notices.append(f"Nothing can be written to the home, nor its exports refreshed: {ledger.unwritable}.")
    failed = [ids.short(entry_id) for entry_id in listings.failed().ids(ledger)]
    if failed:
        named = first_few(failed)
        notices.append(
            f"The sleep failed on {named}, and the next one tries again. If that fails too, keep a note as it is "
            f"with `nightcap promote {failed[0]}`, or drop it with `nightcap forget {failed[0]}`."
        )
    for intent_id, failure in intents.failures(ledger):
        name = ids.short(intent_id)
        notices.append(
            f"The completion of intent {name} was not recorded. {failure} The next sleep tries again; "
            f"`nightcap forget {name}` drops it."
        )
    for operation, failure in drafts.failed_redrafts(ledger):
        name = ids.short(operation.id)
        mend = "The next sleep tries again"
        if not operation.awaits_redraft:
            mend = f"It is back unchanged: reword it with `nightcap approve {name} --content TEXT`"
        notices.append(f"The redraft of operation {name} failed. {failure} {mend}; `nightcap reject {name}` drops it.")
    return notices


def _notices(workspace: Workspace) -> list[str]:
    from . import sharing

    return [
        *_failure_notices(workspace.ledger),
        *forgetting.notices(workspace),
        *workspace.files.notices(),
        *repository.notices(workspace),
        *sharing.notices(workspace),
        *sharing.invitation(workspace),
        *learning.notices(workspace),
        *skills.notices(workspace),
        *_schedule_notices(workspace),
        *sleeping.notices(workspace),
    ]


def _last_sleep(ledger: Ledger) -> Sleep | None:
    last = sleeps.latest(ledger)
    if last and last.status == "running":
        from ..pipeline.sleep.run import alone

        # A sleep that was killed could not say so, but it no longer holds the lock.
        with suppress(Busy, OSError), alone(ledger):
            last = sleeps.latest(ledger)
            if last and last.status == "running":
                return replace(last, status="interrupted")
    return last


def status(workspace: Workspace) -> Status:
    ledger = workspace.ledger
    branches.release_merged(workspace)
    notices = _notices(workspace)
    last_sleep = _last_sleep(ledger)
    with ledger.snapshot():
        open_intents = intents.by_ids(ledger, listings.near_term().ids(ledger))
        return Status(
            home=str(workspace.home),
            model=loading.chosen_model(workspace.settings),
            entries=listings.short_term().count(ledger),
            unslept=listings.unslept().count(ledger),
            intents=len(open_intents),
            cores=listings.long_term().count(ledger),
            pending=listings.pending().count(ledger),
            awaiting_redraft=listings.awaiting_redraft().count(ledger),
            conflicts=len(conflicts.unresolved(ledger)),
            last_sleep=last_sleep,
            due=tuple(intent for intent in open_intents if intent.due),
            failed=tuple(entries.by_ids(ledger, listings.failed().ids(ledger))),
            notices=tuple(notices),
        )
