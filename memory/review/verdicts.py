"""Verdicts on operations. A verdict and its effect are one transaction."""

from ...base.errors import InvalidInput, Refused
from ...base.times import now
from ..records import UPKEEP, Operation, OperationStatus, briefs, cores, drafts, entries
from ..store import ids
from ..store.admission import admit, admit_optional
from ..store.ledger import Ledger
from . import batches, editing, effects, rewording
from .editing import Edit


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
            f"{operation.attempt}; deny it with a critique instead. A person can use `nightcap edit`."
        )


def _edited(ledger: Ledger, operation: Operation, edit: Edit, by_person: bool) -> Operation:
    if by_person:
        edit = editing.with_fitting_kind(ledger, operation, edit)
    else:
        require_terminal(operation)
    if operation.status == "stale":
        ledger.update("operations", operation.id, status="pending", awaits_redraft=False, note=None)
    return editing.apply(ledger, operation, edit)


def _refuse_harm(ledger: Ledger, operation: Operation, by_person: bool) -> None:
    harm = operation.restated and rewording.harm(cores.get(ledger, str(operation.target_id)), operation.restated)
    if harm:
        other_way = "--kind new_core to keep both" if by_person else "--no-restate to keep the core's words"
        raise Refused(
            f"The rewording in {ids.short(operation.id)} would {harm}; approve it with {other_way}, or with --force."
        )


def approve(
    ledger: Ledger,
    operation_id: str,
    *,
    restate: bool | None = None,
    edit: Edit | None = None,
    note: str | None = None,
    by: str = "reviewer",
    by_person: bool = False,
    batch: str | None = None,
) -> Operation:
    """`restate` False keeps the core's words; True rewords it even where that does harm.

    An `edit` is for the terminal attempt, unless it is `by_person`.
    """
    edit = edit or Edit()
    with ledger.transaction():
        drafted = drafts.operation(ledger, operation_id)
        if not editing.cures_staleness(ledger, drafted, edit):
            undecided(ledger, operation_id)
        operation = drafted if edit == Edit() else _edited(ledger, drafted, edit, by_person)
        drafts.validate(ledger, operation)
        if restate is None:
            _refuse_harm(ledger, operation, by_person)
        if batch:
            batches.join(ledger, operation_id, batch)
        note = admit_optional(note, "note")
        if note:
            ledger.update("operations", operation_id, note=note)
        approved = effects.apply(ledger, operation, by=by, restate=restate is not False)
        still_cited = {source.entry_id for source in approved.sources}
        entries.settle(ledger, {source.entry_id for source in drafted.sources} - still_cited)
        briefs.use_up(ledger)
        editing.say_what_stays(ledger, drafted, approved)
        return approved


def close(ledger: Ledger, operation: Operation, status: OperationStatus, why: str, **columns: object) -> Operation:
    """End an operation's line for good. Its entries come back only with new evidence."""
    if status == "withdrawn":
        # Nobody gave a verdict, so the reviewer has to be told when it went, and why.
        columns = {"decided_at": now(), "note": why} | columns
    ledger.update("operations", operation.id, status=status, awaits_redraft=False, **columns)
    entries.settle(ledger, (source.entry_id for source in operation.sources), declined=why)
    briefs.use_up(ledger)
    return drafts.operation(ledger, operation.id)


def released_by_denial(operation: Operation) -> tuple[str, ...]:
    """The entries that lose their verbatim mark and their pin, since their exact words are refused for good."""
    return operation.source_ids if operation.terminal and operation.kind == "verbatim" else ()


def deny(ledger: Ledger, operation_id: str, critique: str, *, note: str | None = None) -> Operation:
    if not critique.strip():
        raise InvalidInput("A denial needs a critique that says what to change.")
    verdict = {"critique": admit(critique, "critique"), "decided_at": now(), "decided_by": "reviewer"}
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


def reject(ledger: Ledger, operation_id: str) -> Operation:
    """Throw an operation away with no redraft, also one that is waiting for its redraft."""
    with ledger.transaction():
        operation = drafts.operation(ledger, operation_id)
        if not operation.awaits_redraft:
            undecided(ledger, operation_id)
        why = "Its operation was rejected."
        return close(ledger, operation, "rejected", why, decided_at=now(), decided_by="reviewer")
