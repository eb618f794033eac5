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


class Reviewing(Workspace):
    def drafts(self, status: DraftStatus | Literal["all"] = "pending") -> list[Draft]:
        """Drafts of every scope, oldest first."""
        if status not in (ALL, *get_args(DraftStatus)):
            raise InvalidInput(f"The status must be pending, reviewed, closed or all, not {status!r}.")
        return drafts.select(self._ledger, "? IN (status, 'all')", status)

    def _named(self, name: str) -> list[Operation]:
        if name == ALL:
            return drafts.pending(self._ledger)
        kind, found = ids.resolve(self._ledger, name, "operation", "draft")
        return (
            list(drafts.get(self._ledger, found).operations)
            if kind == "draft"
            else [drafts.operation(self._ledger, found)]
        )

    def _case(self, operation: Operation) -> Case:
        targets = cores.by_ids(self._ledger, operation.target_ids)
        before = " ".join(
            next(
                (w.content for w in cores.wordings(self._ledger, core.id) if w.operation_id == operation.id),
                core.content,
            )
            for core in targets
        )
        after = {"attach": operation.restated, "retire": ""}.get(operation.kind, operation.content)
        guarded = operation.restated and operation.status == "pending"
        return Case(
            operation=operation,
            place=scopes.file_label(self._ledger, operation.scope)
            + (f" for {operation.paths}" if operation.paths else ""),
            sources=tuple(entries.by_ids(self._ledger, (source.entry_id for source in operation.sources))),
            targets=tuple(targets),
            diff=word_diff(before, after) if targets and after is not None else (),
            objection=rewording.objection(before, str(after)) if guarded else None,
            earlier=tuple(drafts.earlier_attempts(self._ledger, operation)),
        )

    def show(self, name: str = ALL) -> list[Case]:
        """An operation, a draft's operations, or `all` that are pending, each ready to judge."""
        with self._ledger.snapshot():
            return [self._case(operation) for operation in self._named(name)]

    def propose(self, operations: Sequence[Mapping[str, Any]], *, scope: str | None = None) -> Draft:
        """Queue a draft written elsewhere: each operation has kind, content, source_ids and maybe target_id."""
        from .proposing import proposals

        with self._ledger.transaction():
            written = proposals(self._ledger, operations, self._scope(scope))
            return drafts.submit(self._ledger, written, source="proposer", terminal=self._settings.max_attempts == 1)

    def _chosen(self, names: Sequence[str]) -> list[str]:
        """Every name is checked before any verdict is given."""
        chosen = []
        for name in names:
            named = self._named(name)
            waiting = [operation.id for operation in named if operation.status == "pending"]
            if name != ALL and not waiting:
                if len(named) == 1:
                    verdicts.undecided(self._ledger, named[0].id)
                raise Refused(f"Draft {name} has no pending operation.")
            chosen += waiting
        return list(dict.fromkeys(chosen))

    def _decide(self, operation_ids: Sequence[str], verdict: Callable[[str], Operation]) -> Verdicts:
        decided, stale, refused = [], [], []
        for operation_id in operation_ids:
            try:
                decided.append(verdict(operation_id))
            except Refused as error:
                if len(operation_ids) == 1:
                    raise
                now = drafts.operation(self._ledger, operation_id)
                if now.status == "stale":
                    stale.append(now)
                else:
                    refused.append(str(error))
        return Verdicts(decided=tuple(decided), stale=tuple(stale), refused=tuple(refused))

    def approve(
        self,
        *names: str,
        min_confidence: float | None = None,
        restate: bool | None = None,
        content: str | None = None,
        kind: Kind | None = None,
        target_id: str | None = None,
    ) -> Verdicts:
        """Apply operations, drafts or `all`, at once.

        `restate` False keeps an attach's core in its own words; True rewords it even if that would wipe or
        invert it. `content`, `kind` and `target_id` edit one operation, on its terminal attempt only.
        """
        edit, chosen = verdicts.Edit(content=content, kind=kind, target_id=target_id), self._chosen(names)
        if edit != verdicts.Edit() and len(chosen) != 1:
            raise InvalidInput(f"An edit applies to one operation, and {len(chosen)} were named.")
        if min_confidence is not None:
            if not 0 <= min_confidence <= 1:
                raise InvalidInput(f"The confidence must be from 0 to 1, not {min_confidence}.")
            chosen = [i for i in chosen if (drafts.operation(self._ledger, i).confidence or 0) >= min_confidence]
        try:
            return self._decide(chosen, lambda i: verdicts.approve(self._ledger, i, restate=restate, edit=edit))
        finally:
            self._memory_changed()

    def deny(self, name: str, critique: str) -> Verdicts:
        """Send an operation, or all of a draft, back to be redrafted. A terminal attempt is dropped."""
        verdicts = self._decide(self._chosen([name]), lambda i: verdicts.deny(self._ledger, i, critique))
        self._memory_changed()
        return verdicts

    def reject(self, *names: str) -> Verdicts:
        """Throw operations, drafts or `all` away, with no redraft."""
        waiting = {name: [op.id for op in self._named(name) if op.awaits_redraft] for name in names if name != ALL}
        pending = self._chosen(
            [name for name in names if not waiting.get(name) or any(op.status == "pending" for op in self._named(name))]
        )
        chosen = dict.fromkeys([*pending, *(i for found in waiting.values() for i in found)])
        verdicts = self._decide(list(chosen), lambda i: verdicts.reject(self._ledger, i))
        self._memory_changed()
        return verdicts

    def undo(self, record_id: str, *, rewording_only: bool = False) -> Operation:
        """Reverse an approved operation, or the latest one on a core. Gives that operation.

        With `rewording_only`, the core gets its earlier words back and keeps the evidence.
        """
        ledger = self._ledger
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
        self._memory_changed()
        return operation
