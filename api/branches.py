"""Notes that were written on a branch: recalled there, and kept from the default branch until it has them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..base.errors import StorageError
from ..memory.records import Hit, Operation, holds, scopes
from ..memory.records.holds import Position
from ..memory.repository import merges
from ..memory.repository.git import GitError
from .workspace import Workspace


def position(workspace: Workspace, scope: str) -> Position | None:
    """Where the project's checkout stands. What is personal belongs to no branch."""
    root = scopes.working_tree(workspace.ledger, scope, workspace.project)
    return merges.position(root) if root else None


def position_at(workspace: Workspace, folder: str | None, scope: str, moment: datetime | None) -> Position | None:
    """Where the checkout stood in which a conversation took place. A worktree takes its reflog with it."""
    root = scopes.working_tree(workspace.ledger, scope, folder or workspace.project)
    if root is None or (folder and (not os.path.isdir(folder) or scopes.root_above(Path(folder)) != root)):  # noqa: PTH112
        return None
    with suppress(GitError):
        return merges.Merges(root).position_at(moment) if moment else merges.position(root)
    return None


def release_merged(workspace: Workspace) -> None:
    """If git cannot say, or the home cannot be written to, everything goes on waiting."""
    ledger = workspace.ledger
    by_scope = defaultdict(list)
    for waiting in holds.waiting(ledger):
        by_scope[waiting.scope].append(waiting)
    for scope, listed in by_scope.items():
        root = scopes.working_tree(ledger, scope, workspace.project)
        if root is None:
            continue
        with suppress(GitError, StorageError):
            repository = merges.Merges(root)
            for waiting in (waiting for waiting in listed if waiting.looked != repository.state):
                has_arrived, tip = repository.look_for(waiting)
                with ledger.transaction():
                    if has_arrived:
                        holds.release(ledger, waiting)
                    else:
                        holds.note_progress(ledger, waiting, tip, repository.state)


def _checked_out(workspace: Workspace, covered: Sequence[str]) -> dict[str, str]:
    """The branch of each of these projects that has notes waiting."""
    found = {}
    for scope in covered:
        here = position(workspace, scope) if holds.any_in(workspace.ledger, [scope]) else None
        if here:
            found[scope] = here.label
    return found


def changes_here(workspace: Workspace, covered: Sequence[str]) -> list[Operation]:
    """What this branch says that memory does not say yet."""
    operation_ids = []
    for scope, branch in _checked_out(workspace, covered).items():
        operation_ids += holds.noted_on(workspace.ledger, scope, branch)
    if not operation_ids:
        return []
    from ..memory.records import drafts

    found = drafts.by_ids(workspace.ledger, operation_ids)
    return [operation for operation in found if operation.kind != "attach" or operation.restated]


def as_seen_here(workspace: Workspace, covered: Sequence[str], hits: list[Hit]) -> list[Hit]:
    """Without other branches' notes, and with this one's ahead of the cores that they change."""
    release_merged(workspace)
    noted = holds.branches_of(workspace.ledger, [hit.record.id for hit in hits])
    if not noted:
        return hits
    branches = _checked_out(workspace, covered)
    kept = [hit for hit in hits if noted.get(hit.record.id) in (None, branches.get(hit.record.scope))]
    places = {hit.record.id: place for place, hit in enumerate(kept)}
    for operation in changes_here(workspace, covered):
        changed = [places[core_id] for core_id in operation.target_ids if core_id in places]
        for entry_id in (entry_id for entry_id in operation.source_ids if entry_id in places):
            places[entry_id] = min([places[entry_id], *changed])
    lifted = [replace(hit, score=kept[places[hit.record.id]].score) for hit in kept]
    return sorted(lifted, key=lambda hit: (places[hit.record.id], hit.tier == "long"))
