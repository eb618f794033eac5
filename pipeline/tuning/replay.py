"""Running a past sleep or redraft again, on a scratch copy of memory as it then stood."""

import time
from collections.abc import Sequence

from ...base.errors import Refused
from ...memory.records import Draft, Operation, past
from ...memory.store import ids
from ...memory.store.ledger import Ledger
from ..night import Night
from ..redraft.run import redraft
from ..sleep.run import sleep
from .reports import Difference, Replay
from .scenarios import scratch


def _rerun_sleep(home: Ledger, trial: Night, draft: Draft) -> list[Operation]:
    past.copy_before_sleep(home, trial.ledger, draft)
    return [operation for again in sleep(trial).drafts for operation in again.operations]


def _rerun_redraft(home: Ledger, trial: Night, draft: Draft) -> list[Operation]:
    past.copy_before_redraft(home, trial.ledger, draft)
    return [operation for again in redraft(trial).drafts for operation in again.operations]


def _differences(before: Sequence[Operation], after: Sequence[Operation]) -> list[Difference]:
    """Two operations are matched by the words that they rest on."""

    def shared(old: Operation, new: Operation) -> tuple[int, int]:
        return len(set(old.sources) & set(new.sources)), len(set(old.source_ids) & set(new.source_ids))

    found, unmatched = [], list(after)
    for old in before:
        new = max(unmatched, key=lambda new: shared(old, new), default=None)
        if new is None or not any(shared(old, new)):
            found.append(Difference(before=old, after=None, change="gone"))
            continue
        unmatched.remove(new)
        drafted = {
            name: old.before_edit.get(name, getattr(old, name))
            for name in ("kind", "target_ids", "content", "restated")
        }
        if (drafted["kind"], tuple(drafted["target_ids"]), set(old.source_ids)) != (
            new.kind,
            new.target_ids,
            set(new.source_ids),
        ):
            found.append(Difference(before=old, after=new, change="changed"))
        else:
            same = (drafted["content"], drafted["restated"]) == (new.content, new.restated)
            found.append(Difference(before=old, after=new, change="same" if same else "reworded"))
    return found + [Difference(before=None, after=new, change="new") for new in unmatched]


def replay(night: Night, draft: Draft) -> Replay:
    rerun = {"sleep": _rerun_sleep, "redraft": _rerun_redraft}.get(draft.source)
    if rerun is None:
        raise Refused(f"Draft {ids.short(draft.id)} did not come from a sleep or a redraft, so it cannot be replayed.")
    started = time.monotonic()
    with scratch(night) as trial:
        trial.progress = night.progress
        again = rerun(night.ledger, trial, draft)
    return Replay(
        draft_id=draft.id,
        model=night.drafter.name,
        prompt_version=night.drafter.prompt_version,
        differences=tuple(_differences(draft.operations, again)),
        seconds=round(time.monotonic() - started, 2),
    )
