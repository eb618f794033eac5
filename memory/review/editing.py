"""A reviewer's own fixes to an operation, made as it is approved. The caller holds the transaction."""

import logging
from dataclasses import dataclass, replace

from ...base.errors import InvalidInput, Refused
from ...base.text.terms import content_terms
from ..records import CARRIED, STATED, TARGETED, Kind, Operation, Source, drafts, entries
from ..store import ids
from ..store.admission import admit, admit_optional
from ..store.ledger import Ledger

_RECORDED = ("kind", "content", "target_ids", "restated", "source_ids")


@dataclass(frozen=True, kw_only=True)
class Edit:
    content: str | None = None
    kind: Kind | None = None
    target_id: str | None = None
    restated: str | None = None
    without: tuple[str, ...] = ()
    """Entries that it should no longer rest on."""


def _targets(ledger: Ledger, operation: Operation, edit: Edit) -> tuple[str, ...]:
    if edit.target_id:
        return (ids.resolve(ledger, edit.target_id, "core")[1],)
    return operation.target_ids if (edit.kind or operation.kind) in TARGETED else ()


def cures_staleness(ledger: Ledger, operation: Operation, edit: Edit) -> bool:
    """What happened to a core does not matter to an operation that is aimed away from it."""
    is_waiting = operation.status == "stale" and operation.awaits_redraft
    if not is_waiting or not operation.target_ids:
        return False
    return set(operation.target_ids).isdisjoint(_targets(ledger, operation, edit))


def with_fitting_kind(ledger: Ledger, operation: Operation, edit: Edit) -> Edit:
    """A person's new words are no longer an entry's own, and replace a core that was to be retired."""
    if edit.kind or edit.content is None:
        return edit
    words = edit.content.strip()
    if operation.kind == "retire" and words != operation.content:
        return replace(edit, kind="supersede")
    is_quoted = any(words in entry.content for entry in entries.by_ids(ledger, operation.source_ids))
    return replace(edit, kind="new_core") if operation.kind == "verbatim" and not is_quoted else edit


def _sources(ledger: Ledger, operation: Operation, edit: Edit, targets: tuple[str, ...]) -> tuple[Source, ...]:
    left_out = {ids.resolve(ledger, name, "entry")[1] for name in edit.without}
    strangers = left_out - {source.entry_id for source in operation.sources}
    if strangers:
        raise InvalidInput(f"Operation {ids.short(operation.id)} does not rest on entry {ids.short(min(strangers))}.")
    kept = [source for source in operation.sources if source.entry_id not in left_out]
    if targets != operation.target_ids:
        # What was evidence for the old target says nothing of another, and goes back to short-term.
        kept = [source for source in kept if source.value >= STATED]
    if left_out and not kept:
        raise Refused(f"Operation {ids.short(operation.id)} would rest on no entry; reject it instead.")
    values = {source.value for source in kept}
    if (edit.kind or operation.kind) == "attach" or STATED in values or not values:
        return tuple(kept)
    # Only history is left, so its latest value is what the operation now states.
    return tuple(replace(source, value=STATED) if source.value == max(values) else source for source in kept)


def _edited(ledger: Ledger, operation: Operation, edit: Edit) -> Operation:
    kind = edit.kind or operation.kind
    targets = _targets(ledger, operation, edit)
    if edit.target_id and not edit.kind and kind not in TARGETED:
        raise InvalidInput(f"A {kind} takes no target; also give the kind, attach or supersede.")
    same_core = targets == operation.target_ids
    sources = _sources(ledger, operation, edit, targets)
    stating = [source for source in sources if source.value == STATED] or sources
    source_ids = tuple(dict.fromkeys(source.entry_id for source in stating))
    content = operation.content if edit.content is None else admit(edit.content, "edited content")
    cited = entries.by_ids(ledger, source_ids)
    if kind == "verbatim" and cited and not any(content in entry.content for entry in cited):
        if edit.content is not None:
            raise Refused("A verbatim core keeps its entry's exact words; make it a new_core to edit them.")
        content = cited[-1].content
    restated = admit_optional(edit.restated, "rewording")
    if kind == "attach" and not restated:
        # An attach's content is only evidence, so edited words can only mean the core's.
        drafted = operation.restated if same_core else None
        restated = drafted if edit.content is None else content
    still_dropped = tuple(phrase for phrase in operation.dropped if phrase not in (restated or content))
    return replace(
        operation,
        kind=kind,
        content=content,
        restated=restated,
        target_ids=targets,
        sources=sources,
        source_ids=source_ids,
        dropped=still_dropped if same_core else (),
        extra={key: value for key, value in operation.extra.items() if same_core or key != CARRIED},
    )


def apply(ledger: Ledger, operation: Operation, edit: Edit) -> Operation:
    fixed = _edited(ledger, operation, edit)
    drafts.validate(ledger, fixed)
    before = {name: getattr(operation, name) for name in _RECORDED if getattr(fixed, name) != getattr(operation, name)}
    columns = {name: getattr(fixed, name) for name in ("kind", "content", "restated", "dropped", "extra")}
    # It may have been edited before, undone and queued again.
    ledger.update("operations", operation.id, **columns, before_edit=before | operation.before_edit)
    ledger.run("DELETE FROM targets WHERE operation_id = ?", operation.id)
    for core_id in fixed.target_ids:
        ledger.insert("targets", operation_id=operation.id, core_id=core_id)
    ledger.run("DELETE FROM sources WHERE operation_id = ?", operation.id)
    for source in fixed.sources:
        ledger.insert("sources", operation_id=operation.id, **vars(source))
    drafts.link_quotes(ledger, operation.id, fixed.target_ids)
    return drafts.operation(ledger, operation.id)


def say_what_stays(ledger: Ledger, drafted: Operation, edited: Operation) -> None:
    """Editing a secret out of the words does not take it out of the evidence."""
    if content_terms(edited.content) < content_terms(drafted.content):
        removed = content_terms(drafted.content) - content_terms(edited.content)
        for entry in entries.by_ids(ledger, edited.source_ids):
            if removed & content_terms(entry.content):
                logging.getLogger("nightcap").warning(
                    "Entry %(id)s still has words that you edited out; `forget %(id)s` erases it and keeps the core.",
                    {"id": ids.short(entry.id)},
                )
