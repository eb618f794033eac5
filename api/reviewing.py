"""The review queue, and verdicts on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from ..base.errors import InvalidInput, NotFound, Refused
from ..memory.records import Draft, DraftStatus, Operation, Source, chains, cores, drafts, entries
from ..memory.records.entries import Note
from ..memory.review import acts, queue, verdicts
from ..memory.review.editing import Edit
from ..memory.store import ids
from ..memory.store.admission import admit
from . import branches
from .cases import Case, case_of
from .workspace import Workspace

ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    decided: tuple[Operation, ...]
    stale: tuple[Operation, ...] = ()
    """Passed over, because memory changed under them."""
    refused: tuple[str, ...] = ()
    """A sentence for each operation that stays pending."""
    unmerged: tuple[Operation, ...] = ()
    """Passed over, because their branch has not reached the default one."""


def list_drafts(workspace: Workspace, status: DraftStatus | Literal["all"]) -> list[Draft]:
    workspace.files.refresh()
    branches.release_merged(workspace)
    if status not in (ALL, *get_args(DraftStatus)):
        raise InvalidInput(f"The status must be pending, reviewed, closed or all, not {status!r}.")
    return drafts.with_status(workspace.ledger, status)


def _named(workspace: Workspace, name: str) -> list[Operation]:
    if name == ALL:
        return drafts.pending(workspace.ledger)
    kind, found = ids.resolve(workspace.ledger, name, "operation", "draft")
    if kind == "draft":
        return list(drafts.get(workspace.ledger, found).operations)
    return [drafts.operation(workspace.ledger, found)]


def show(workspace: Workspace, name: str) -> list[Case]:
    if name == ALL:
        workspace.files.refresh()
    branches.release_merged(workspace)
    with workspace.ledger.snapshot():
        return [case_of(workspace.ledger, operation) for operation in _named(workspace, name)]


def propose(workspace: Workspace, operations: Sequence[Mapping[str, Any]], scope: str | None) -> Draft:
    from .proposing import proposals

    with workspace.ledger.transaction():
        written = proposals(workspace.ledger, operations, workspace.writing_scope(scope))
        return drafts.submit(
            workspace.ledger, written, source="proposer", terminal=workspace.settings.max_attempts == 1
        )


def propose_retirement(workspace: Workspace, core_id: str, reason: str) -> Operation:
    """If that already waits for review, it is not proposed twice. On an unmerged branch it waits for the merge."""
    ledger = workspace.ledger
    reason = admit(reason, "reason")
    here = branches.position(workspace, cores.current(ledger, core_id).scope)
    branch = here.label if here and here.unmerged else None
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        for operation in chains.touching(ledger, core):
            if operation.kind == "retire" and operation.status == "pending" and operation.branch in (None, branch):
                return operation
        proposal = acts.retirement(core, reason)
        if branch:
            # Only an entry can wait for a branch.
            note = Note(content=reason, scope=core.scope, paths=core.paths, source="proposer", position=here)
            proposal = replace(proposal, sources=(Source(entries.add(ledger, note), reason),))
        return drafts.submit(ledger, [proposal], source="proposer").operations[0]


def pending_ids(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """Every name is checked before any verdict is given."""
    chosen = []
    for name in names:
        named = _named(workspace, name)
        waiting = [operation.id for operation in named if operation.status == "pending"]
        if name != ALL and not waiting:
            if len(named) == 1:
                verdicts.undecided(workspace.ledger, named[0].id)
            raise Refused(f"Draft {name} has no pending operation.")
        chosen += waiting
    return list(dict.fromkeys(chosen))


def _decide(workspace: Workspace, operation_ids: Sequence[str], verdict: Callable[[str], Operation]) -> Verdicts:
    decided, stale, refused = [], [], []
    for operation_id in operation_ids:
        try:
            decided.append(verdict(operation_id))
        except Refused as error:
            if len(operation_ids) == 1:
                raise
            now = drafts.operation(workspace.ledger, operation_id)
            if now.status == "stale":
                stale.append(now)
            else:
                refused.append(str(error))
    return Verdicts(decided=tuple(decided), stale=tuple(stale), refused=tuple(refused))


def approve_each(
    workspace: Workspace, operation_ids: Sequence[str], restate: bool | None, edit: Edit | None = None
) -> Verdicts:
    """As one batch. Of several, one that cannot be approved is passed over."""
    batch = ids.new_id()

    def approval(operation_id: str) -> Operation:
        return verdicts.approve(workspace.ledger, operation_id, restate=restate, edit=edit, batch=batch)

    try:
        return _decide(workspace, operation_ids, approval)
    finally:
        workspace.memory_changed()


def _to_edit(workspace: Workspace, names: Sequence[str]) -> str:
    """One that is named alone may be stale, since the edit may aim it elsewhere."""
    named = _named(workspace, names[0]) if len(names) == 1 else []
    chosen = [named[0].id] if len(named) == 1 else pending_ids(workspace, names)
    if len(chosen) != 1:
        raise InvalidInput(f"An edit applies to one operation, and {len(chosen)} were named.")
    return chosen[0]


def _unmerged(workspace: Workspace, names: Sequence[str], chosen: Sequence[str]) -> dict[str, Operation]:
    """Those that wait for a merge, unless the reviewer named the very operation."""
    named = {ids.resolve(workspace.ledger, name, "operation", "draft")[1] for name in names if name != ALL}
    return {op.id: op for op in drafts.by_ids(workspace.ledger, chosen) if op.branch and op.id not in named}


def approve(
    workspace: Workspace,
    names: Sequence[str],
    edit: Edit,
    *,
    min_confidence: float | None,
    restate: bool | None,
    safe_only: bool,
    early: bool = False,
) -> Verdicts:
    ledger = workspace.ledger
    branches.release_merged(workspace)
    chosen = pending_ids(workspace, names) if edit == Edit() else [_to_edit(workspace, names)]
    if min_confidence is not None:
        if not 0 <= min_confidence <= 1:
            raise InvalidInput(f"The confidence must be from 0 to 1, not {min_confidence}.")
        chosen = [i for i in chosen if (drafts.operation(ledger, i).confidence or 0) >= min_confidence]
    if safe_only:
        chosen = [i for i in chosen if queue.is_safe(ledger, i)]
    unmerged = {} if early or edit != Edit() else _unmerged(workspace, names, chosen)
    done = approve_each(workspace, [i for i in chosen if i not in unmerged], restate, edit)
    return replace(done, unmerged=tuple(unmerged.values()))


def edit_and_approve(workspace: Workspace, name: str, edit: Edit, restate: bool | None) -> Verdicts:
    ledger = workspace.ledger
    name = ids.checked(name.strip())
    if ids.starting(ledger, name, "core") and not ids.starting(ledger, name, "operation", "draft"):
        raise NotFound(f"{name} is a core, not an operation; `nightcap correct` changes a core.")
    approved = verdicts.approve(ledger, _to_edit(workspace, [name]), restate=restate, edit=edit, by_person=True)
    workspace.memory_changed()
    return Verdicts(decided=(approved,))


def deny(workspace: Workspace, name: str, critique: str) -> Verdicts:
    done = _decide(workspace, pending_ids(workspace, [name]), lambda i: verdicts.deny(workspace.ledger, i, critique))
    workspace.memory_changed()
    return done


def reject(workspace: Workspace, names: Sequence[str]) -> Verdicts:
    with_pending, denied = [], []
    for name in names:
        named = [] if name == ALL else _named(workspace, name)
        waiting = [operation.id for operation in named if operation.awaits_redraft]
        if not waiting or any(operation.status == "pending" for operation in named):
            with_pending.append(name)
        denied += waiting
    chosen = dict.fromkeys([*pending_ids(workspace, with_pending), *denied])
    done = _decide(workspace, list(chosen), lambda i: verdicts.reject(workspace.ledger, i))
    workspace.memory_changed()
    return done
