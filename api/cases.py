"""An operation, made ready to judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.text.diffs import Change, word_diff
from ..base.text.terms import content_terms
from ..memory.records import STATED, Core, Entry, Operation, cores, drafts, entries, scopes
from ..memory.review import queue, rewording
from ..memory.store.ledger import Ledger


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
    losses: tuple[str, ...]
    """The phrases that it drops or sends to history."""
    rivals: tuple[Core | Operation, ...]
    """What it may contradict."""
    safe: bool
    """It is sure, has no warning or rival, has not been denied or edited, and takes nothing out of memory."""


def _words_before(ledger: Ledger, core: Core, operation: Operation) -> str:
    for wording in cores.wordings(ledger, core.id):
        if wording.operation_id == operation.id:
            return wording.content
    return core.content


def _losses(operation: Operation, diff: Sequence[Change], after: str | None) -> tuple[str, ...]:
    """A sleep lists them on its operation. For one from elsewhere, the diff and the sources tell."""
    if operation.dropped or operation.kind == "retire":
        return operation.dropped
    kept = content_terms(after or "")
    removed = [text.strip() for tag, text in diff if tag == "removed" and content_terms(text) - kept]
    outdated = [source.quote for source in operation.sources if source.value > STATED]
    return tuple(dict.fromkeys(removed + outdated))


def case_of(ledger: Ledger, operation: Operation) -> Case:
    targets = cores.by_ids(ledger, operation.target_ids)
    before = " ".join(_words_before(ledger, core, operation) for core in targets)
    after = {"attach": operation.restated, "retire": ""}.get(operation.kind, operation.content)
    diff = word_diff(before, after) if targets and after is not None else ()
    restates = targets and operation.restated and operation.status == "pending"
    return Case(
        operation=operation,
        place=scopes.file_label(ledger, operation.scope) + (f" for {operation.paths}" if operation.paths else ""),
        sources=tuple(entries.by_ids(ledger, (source.entry_id for source in operation.sources))),
        targets=tuple(targets),
        diff=diff,
        objection=rewording.harm(targets[0], str(after)) if restates else None,
        earlier=tuple(drafts.earlier_attempts(ledger, operation)),
        losses=_losses(operation, diff, after),
        rivals=tuple(queue.rivals(ledger, operation.id)),
        safe=queue.is_safe(ledger, operation.id),
    )
