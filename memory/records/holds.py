"""What was noted on a branch waits until that branch has reached the default one."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..store.admission import objections
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import STATED

_WAITS = "It waits for a merge: "


@dataclass(frozen=True)
class Position:
    """Where a checkout's head stands."""

    branch: str | None
    commit_id: str | None
    unmerged: bool = False
    ahead: bool = False
    """The commit is the branch's own, and not one that it started from."""

    @property
    def label(self) -> str:
        return self.branch or str(self.commit_id)[:12]


@dataclass(frozen=True)
class Waiting:
    """The entries that were written at one commit of one branch."""

    scope: str
    label: str
    branch: str | None
    commit_id: str
    first_commit: str | None
    last_commit: str | None
    looked: str | None
    entry_ids: tuple[str, ...]


def record(ledger: Ledger, entry_id: str, position: Position) -> None:
    ledger.update("entries", entry_id, branch=position.branch, commit_id=position.commit_id)
    if position.unmerged:
        own = position.commit_id if position.ahead else None
        ledger.insert("unmerged", entry_id=entry_id, branch=position.label, first_commit=own, last_commit=own)


def waiting(ledger: Ledger) -> list[Waiting]:
    rows = ledger.all(
        "SELECT scope, unmerged.branch AS label, entries.branch, commit_id, first_commit, last_commit, looked, "
        "json_group_array(id) AS entry_ids FROM unmerged CROSS JOIN entries ON id = entry_id "
        "WHERE status = 'short' AND flagged IS NULL GROUP BY 1, 2, 3, 4, 5, 6, 7"
    )
    return [load(Waiting, row) for row in rows]


def note_progress(ledger: Ledger, found: Waiting, tip: str | None, looked: str) -> None:
    ledger.run(
        "UPDATE unmerged SET first_commit = coalesce(first_commit, ?1), last_commit = coalesce(?1, last_commit), "
        f"looked = ?2 WHERE entry_id {AMONG}",
        tip,
        looked,
        found.entry_ids,
    )


def release(ledger: Ledger, found: Waiting) -> None:
    ledger.run(f"DELETE FROM unmerged WHERE entry_id {AMONG}", found.entry_ids)
    citing = f"SELECT DISTINCT operation_id FROM sources WHERE entry_id {AMONG}"
    held = ledger.column(f"SELECT id FROM operations WHERE branch NOT NULL AND id IN ({citing})", found.entry_ids)
    reckon(ledger, held)
    ledger.run(f"UPDATE operations SET released = 1 WHERE branch IS NULL AND id {AMONG}", held)


def reopen_released(ledger: Ledger) -> None:
    """A branch's new fact was weighed apart from other branches' notes, and may change what they have added."""
    ledger.run(
        "UPDATE operations SET status = 'stale', note = 'Its branch has arrived, so its notes were weighed again.' "
        "WHERE released AND status = 'pending' AND kind = 'new_core' "
        "AND draft_id IN (SELECT id FROM drafts WHERE attempt = 1 AND source = 'sleep')"
    )


def take_released(ledger: Ledger) -> list[str]:
    """The ids of the sleeps' first attempts that have stopped waiting since this was last asked."""
    with ledger.transaction():
        found = ledger.column(
            "SELECT operations.id FROM operations JOIN drafts ON drafts.id = draft_id "
            "WHERE released AND status = 'pending' AND attempt = 1 AND source = 'sleep' ORDER BY operations.rowid"
        )
        ledger.run("UPDATE operations SET released = 0 WHERE released")
    return found


def branches_of(ledger: Ledger, entry_ids: Sequence[str]) -> dict[str, str]:
    """The branch that each of these entries waits for, if any."""
    return dict(map(tuple, ledger.all(f"SELECT entry_id, branch FROM unmerged WHERE entry_id {AMONG}", entry_ids)))


def any_in(ledger: Ledger, scopes: Sequence[str]) -> bool:
    query = f"SELECT 1 FROM unmerged CROSS JOIN entries ON id = entry_id WHERE status = 'short' AND scope {AMONG}"
    return bool(ledger.value(f"{query} LIMIT 1", scopes))


def set_branch(ledger: Ledger, operation_id: str, branch: str | None) -> None:
    """The warning shows wherever the operation is reviewed."""
    held, listed = ledger.all("SELECT branch, warnings FROM operations WHERE id = ?", operation_id)[0]
    before = json.loads(listed)
    warnings = [warning for warning in before if not warning.startswith(_WAITS)]
    if branch:
        named = "its branch" if objections(branch) else branch
        warnings.append(f"{_WAITS}{named} has not reached the default branch. Approve it by its id to have it early.")
    if (held, before) != (branch, warnings):
        ledger.update("operations", operation_id, branch=branch, warnings=warnings)


def reckon(ledger: Ledger, operation_ids: Sequence[str]) -> None:
    """An operation waits if every entry that states it does."""
    rows = ledger.all(
        "SELECT operations.id, value, unmerged.branch FROM operations JOIN sources ON operation_id = operations.id "
        "JOIN entries ON entries.id = sources.entry_id LEFT JOIN unmerged ON unmerged.entry_id = entries.id "
        f"WHERE operations.id {AMONG} ORDER BY observed_at, arrival",
        operation_ids,
    )
    cited = defaultdict(list)
    for operation_id, value, branch in rows:
        cited[operation_id].append((value, branch))
    for operation_id, sources in cited.items():
        stating = [branch for value, branch in sources if value == STATED] or [branch for _, branch in sources]
        set_branch(ledger, operation_id, stating[-1] if all(stating) else None)


def noted_on(ledger: Ledger, scope: str, branch: str) -> list[str]:
    """The ids of the pending operations that wait for a merge, and rest on a note of this branch."""
    return ledger.column(
        "SELECT id FROM operations WHERE branch IS NOT NULL AND +status = 'pending' AND scope = ? AND EXISTS "
        "(SELECT 1 FROM sources JOIN unmerged USING (entry_id) WHERE operation_id = id AND unmerged.branch = ? "
        f"AND (value = {STATED} OR kind = 'retire')) ORDER BY rowid",
        scope,
        branch,
    )
