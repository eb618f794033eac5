"""Verdicts on operations. A verdict and its effect are one transaction."""

import logging
from dataclasses import dataclass, replace

from ...base.errors import InvalidInput, Refused
from ...base.text.terms import content_terms
from ...base.times import now
from ..records import STATED, TARGETED, UPKEEP, Kind, Operation, OperationStatus, briefs, cores, drafts, entries
from ..store import ids
from ..store.admission import admit, admit_optional
from ..store.ledger import Ledger
from . import effects, rewording


@dataclass(frozen=True, kw_only=True)
class Edit:
    """A reviewer's own fixes, allowed on the terminal attempt."""

    content: str | None = None
    kind: Kind | None = None
    target_id: str | None = None
    restated: str | None = None


def undecided(ledger: Ledger, operation_id: str) -> Operation:
    operation, name = drafts.operation(ledger, operation_id), ids.short(operation_id)
    if operation.status == "stale":
        again = " `nightcap redraft` drafts it again." if operation.awaits_redraft else ""
        raise Refused(f"Operation {name} is stale. {operation.note}{again}")
    if operation.status != "pending":
        raise Refused(f"Operation {name} is already {operation.status}.")
    return operation


def require_terminal(operation: Operation) -> None:
    if not operation.terminal:
        raise Refused(
            f"Only the terminal attempt may be edited, and {ids.short(operation.id)} is attempt "
            f"{operation.attempt}; deny it with a critique instead."
        )


def _edited(ledger: Ledger, operation: Operation, edit: Edit) -> Operation:
    require_terminal(operation)
    kind = edit.kind or operation.kind
    targets = operation.target_ids if kind in TARGETED else ()
    if edit.target_id:
        targets = (ids.resolve(ledger, edit.target_id, "core")[1],)
    content = operation.content if edit.content is None else admit(edit.content, "edited content")
    cited = entries.by_ids(ledger, operation.source_ids)
    if kind == "verbatim" and cited and not any(content in entry.content for entry in cited):
        if edit.content is not None:
            raise Refused("A verbatim core keeps its entry's exact words; make it a new_core to edit them.")
        content = cited[-1].content
    restated = admit_optional(edit.restated, "rewording")
    if kind == "attach" and not restated:
        # An attach's content is only evidence, so edited words can only mean the core's.
        same_core = targets == operation.target_ids
        restated = content if edit.content is not None else operation.restated if same_core else None
    fixed = replace(operation, kind=kind, content=content, target_ids=targets, restated=restated)
    drafts.validate(ledger, fixed)
    changed = [n for n in ("kind", "content", "target_ids", "restated") if getattr(fixed, n) != getattr(operation, n)]
    before = {name: getattr(operation, name) for name in changed}
    ledger.update("operations", operation.id, kind=kind, content=content, restated=restated, before_edit=before)
    ledger.run("DELETE FROM targets WHERE operation_id = ?", operation.id)
    for core_id in targets:
        ledger.insert("targets", operation_id=operation.id, core_id=core_id)
    if targets != operation.target_ids:
        # What was evidence for the old target says nothing of another, and goes back to short-term.
        ledger.run("DELETE FROM sources WHERE operation_id = ? AND value < ?", operation.id, STATED)
    drafts.link_quotes(ledger, operation.id, targets)
    return drafts.operation(ledger, operation.id)


def _say_what_stays(ledger: Ledger, drafted: Operation, edited: Operation) -> None:
    """Editing a secret out of the words does not take it out of the evidence."""
    if content_terms(edited.content) < content_terms(drafted.content):
        removed = content_terms(drafted.content) - content_terms(edited.content)
        for entry in entries.by_ids(ledger, edited.source_ids):
            if removed & content_terms(entry.content):
                logging.getLogger("nightcap").warning(
                    "Entry %(id)s still has words that you edited out; `forget %(id)s` erases it and keeps the core.",
                    {"id": ids.short(entry.id)},
                )


def approve(
    ledger: Ledger,
    operation_id: str,
    *,
    restate: bool | None = None,
    edit: Edit | None = None,
    note: str | None = None,
    by: str = "reviewer",
) -> Operation:
    """`restate` False keeps the core's words; True rewords it even where that does harm."""
    with ledger.transaction():
        drafted = undecided(ledger, operation_id)
        operation = _edited(ledger, drafted, edit) if edit and edit != Edit() else drafted
        drafts.validate(ledger, operation)
        if operation.restated and restate is None:
            core = cores.get(ledger, str(operation.target_id))
            harm = rewording.harm(core, operation.restated)
            if harm:
                raise Refused(
                    f"The rewording in {ids.short(operation_id)} would {harm}; approve it with --no-restate to "
                    "keep the core's words, or with --force."
                )
        note = admit_optional(note, "note")
        if note:
            ledger.update("operations", operation_id, note=note)
        approved = effects.apply(ledger, operation, by=by, restate=restate is not False)
        still_cited = {source.entry_id for source in approved.sources}
        entries.settle(ledger, {source.entry_id for source in drafted.sources} - still_cited)
        briefs.use_up(ledger)
        _say_what_stays(ledger, drafted, approved)
        return approved


def close(ledger: Ledger, operation: Operation, status: OperationStatus, why: str, **columns: object) -> Operation:
    """End an operation's line for good. Its entries come back only with new evidence."""
    ledger.update("operations", operation.id, status=status, awaits_redraft=False, **columns)
    entries.settle(ledger, (source.entry_id for source in operation.sources), declined=why)
    briefs.use_up(ledger)
    return drafts.operation(ledger, operation.id)


def released_by_denial(operation: Operation) -> tuple[str, ...]:
    """The entries that lose their verbatim mark and their pin, since their exact words are refused for good."""
    return operation.source_ids if operation.terminal and operation.kind == "verbatim" else ()


def deny(
    ledger: Ledger, operation_id: str, critique: str, *, note: str | None = None, by: str = "reviewer"
) -> Operation:
    if not critique.strip():
        raise InvalidInput("A denial needs a critique that says what to change.")
    verdict = {"critique": admit(critique, "critique"), "decided_at": now(), "decided_by": by}
    with ledger.transaction():
        operation = undecided(ledger, operation_id)
        note = admit_optional(note, "note")
        if note:
            ledger.update("operations", operation_id, note=note)
        for entry_id in released_by_denial(operation):
            ledger.update("entries", entry_id, verbatim=False, pinned=False)
        if operation.terminal or operation.kind in UPKEEP:
            return close(ledger, operation, "denied", "Its operation was denied on the last attempt.", **verdict)
        ledger.update("operations", operation_id, status="denied", awaits_redraft=True, **verdict)
        return drafts.operation(ledger, operation_id)


def reject(ledger: Ledger, operation_id: str, *, by: str = "reviewer") -> Operation:
    """Throw an operation away with no redraft, also one that is waiting for its redraft."""
    with ledger.transaction():
        operation = drafts.operation(ledger, operation_id)
        if not operation.awaits_redraft:
            undecided(ledger, operation_id)
        return close(ledger, operation, "rejected", "Its operation was rejected.", decided_at=now(), decided_by=by)
