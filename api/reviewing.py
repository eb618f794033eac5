"""The review queue, and verdicts on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..base.errors import InvalidInput, Refused
from ..base.text.diffs import Change, word_diff
from ..memory.records import Core, Draft, DraftStatus, Entry, Kind, Operation, cores, drafts, entries, scopes
from ..memory.review import rewording, undo, verdicts
from ..memory.store import ids
from .workspace import Workspace

ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Case:
    """An operation with all that a reviewer needs beside it."""

    operation: Operation
    place: str
    """Its scope, named by that scope's file, such as USER.md."""
    sources: tuple[Entry, ...]
    targets: tuple[Core, ...]
    diff: tuple[Change, ...]
    """From the target's words to those that approval would leave; empty if none would change."""
    objection: str | None
    """Why its rewording would be refused unless forced."""
    earlier: tuple[Operation, ...]


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    decided: tuple[Operation, ...]
    stale: tuple[Operation, ...] = ()
    """Passed over, because memory changed under them."""
    refused: tuple[str, ...] = ()
    """A sentence for each operation that stays pending."""


def list_drafts(workspace: Workspace, status: DraftStatus | Literal["all"]) -> list[Draft]:
    workspace.files.refresh()
    if status not in (ALL, *get_args(DraftStatus)):
        raise InvalidInput(f"The status must be pending, reviewed, closed or all, not {status!r}.")
    return drafts.with_status(workspace.ledger, status)


def _named(workspace: Workspace, name: str) -> list[Operation]:
    if name == ALL:
        return drafts.pending(workspace.ledger)
    kind, found = ids.resolve(workspace.ledger, name, "operation", "draft")
    return (
        list(drafts.get(workspace.ledger, found).operations)
        if kind == "draft"
        else [drafts.operation(workspace.ledger, found)]
    )


def case_of(workspace: Workspace, operation: Operation) -> Case:
    targets = cores.by_ids(workspace.ledger, operation.target_ids)
    before = " ".join(
        next(
            (w.content for w in cores.wordings(workspace.ledger, core.id) if w.operation_id == operation.id),
            core.content,
        )
        for core in targets
    )
    after = {"attach": operation.restated, "retire": ""}.get(operation.kind, operation.content)
    restates = targets and operation.restated and operation.status == "pending"
    return Case(
        operation=operation,
        place=scopes.file_label(workspace.ledger, operation.scope)
        + (f" for {operation.paths}" if operation.paths else ""),
        sources=tuple(entries.by_ids(workspace.ledger, (source.entry_id for source in operation.sources))),
        targets=tuple(targets),
        diff=word_diff(before, after) if targets and after is not None else (),
        objection=rewording.harm(targets[0], str(after)) if restates else None,
        earlier=tuple(drafts.earlier_attempts(workspace.ledger, operation)),
    )


def show(workspace: Workspace, name: str) -> list[Case]:
    if name == ALL:
        workspace.files.refresh()
    with workspace.ledger.snapshot():
        return [case_of(workspace, operation) for operation in _named(workspace, name)]


def propose(workspace: Workspace, operations: Sequence[Mapping[str, Any]], scope: str | None) -> Draft:
    from .proposing import proposals

    with workspace.ledger.transaction():
        written = proposals(workspace.ledger, operations, workspace.writing_scope(scope))
        return drafts.submit(
            workspace.ledger, written, source="proposer", terminal=workspace.settings.max_attempts == 1
        )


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


def approve(
    workspace: Workspace,
    names: Sequence[str],
    min_confidence: float | None,
    restate: bool | None,
    content: str | None,
    kind: Kind | None,
    target_id: str | None,
) -> Verdicts:
    edit, chosen = verdicts.Edit(content=content, kind=kind, target_id=target_id), pending_ids(workspace, names)
    if edit != verdicts.Edit() and len(chosen) != 1:
        raise InvalidInput(f"An edit applies to one operation, and {len(chosen)} were named.")
    if min_confidence is not None:
        if not 0 <= min_confidence <= 1:
            raise InvalidInput(f"The confidence must be from 0 to 1, not {min_confidence}.")
        chosen = [i for i in chosen if (drafts.operation(workspace.ledger, i).confidence or 0) >= min_confidence]
    try:
        return _decide(workspace, chosen, lambda i: verdicts.approve(workspace.ledger, i, restate=restate, edit=edit))
    finally:
        workspace.memory_changed()


def deny(workspace: Workspace, name: str, critique: str) -> Verdicts:
    done = _decide(workspace, pending_ids(workspace, [name]), lambda i: verdicts.deny(workspace.ledger, i, critique))
    workspace.memory_changed()
    return done


def reject(workspace: Workspace, names: Sequence[str]) -> Verdicts:
    waiting = {name: [op.id for op in _named(workspace, name) if op.awaits_redraft] for name in names if name != ALL}
    pending = pending_ids(
        workspace,
        [
            name
            for name in names
            if not waiting.get(name) or any(op.status == "pending" for op in _named(workspace, name))
        ],
    )
    chosen = dict.fromkeys([*pending, *(i for found in waiting.values() for i in found)])
    done = _decide(workspace, list(chosen), lambda i: verdicts.reject(workspace.ledger, i))
    workspace.memory_changed()
    return done


def reverse(workspace: Workspace, record_id: str, rewording_only: bool) -> Operation:
    ledger = workspace.ledger
    with ledger.transaction():
        kind, found = ids.resolve(ledger, record_id, "operation", "core")
        if rewording_only and kind == "core":
            reworded_by = [wording.operation_id for wording in cores.wordings(ledger, found)]
            undo.undo_rewording(ledger, found)
            operation = drafts.operation(ledger, str(reworded_by[-1]))
        elif rewording_only:
            undo.undo_rewording(ledger, drafts.operation(ledger, found).core_id or found, found)
            operation = drafts.operation(ledger, found)
        else:
            operation = undo.undo(ledger, undo.latest_on(ledger, found).id if kind == "core" else found)
    workspace.memory_changed()
    return operation
