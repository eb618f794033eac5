"""A caller's review of a draft: all of its decisions take effect, or none."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..api import Draft, InvalidInput, NotFound, Operation, Refused
from ..memory.records import STATED, Kind, Source, cores, drafts, entries
from ..memory.review import rewording, verdicts
from ..memory.store.admission import admit_optional
from .access import Desk
from .seren import rows
from .seren.bodies import Decision
from .seren.draft_rows import posted_fields, verdict_of
from .seren.posting import about
from .seren.rows import Json

_KINDS: dict[str, Kind] = {
    "new_core": "new_core",
    "attach": "attach",
    "supersede": "supersede",
    "verbatim": "verbatim",
    "retell": "reword",
}
_EPISODE_COUNTER = re.compile(r"\(\d+ episode(\(s\)|s)? already attached\)", re.IGNORECASE)


def _approves(decision: Decision) -> bool:
    return decision.verdict.strip().lower() == "approve"


def _checked(draft: Draft, decisions: Sequence[Decision]) -> list[tuple[Decision, Operation]]:
    by_index = {operation.position: operation for operation in draft.operations}
    if not decisions:
        raise InvalidInput("Give at least one decision.")
    if len({decision.op for decision in decisions}) < len(decisions):
        raise InvalidInput("An operation is decided twice.")
    for decision in decisions:
        if (operation := by_index.get(decision.op)) is None:
            raise InvalidInput(
                f"A decision names no operation of this draft, whose last is {max(by_index, default=0)}."
            )
        if operation.status == "stale":
            raise InvalidInput(f"Operation {decision.op} is stale and takes no verdict. {operation.note}")
        if operation.status != "pending":
            raise Refused(f"Operation {decision.op} is already {operation.status}.")
        if decision.verdict.strip().lower() not in ("approve", "deny"):
            raise InvalidInput(f"Operation {decision.op}: the verdict must be approve or deny.")
        if not _approves(decision) and not (decision.critique or "").strip():
            raise InvalidInput(f"Operation {decision.op}: a denial needs a critique that says what to change.")
    return [(decision, by_index[decision.op]) for decision in decisions]


def _cite(desk: Desk, operation: Operation, names: Sequence[str]) -> None:
    """The entries that are dropped go back to short-term."""
    ledger, wanted = desk.ledger, {record.id: record for record in (desk.record(name, "entry") for name in names)}
    kept = [source for source in operation.sources if source.entry_id in wanted]
    added = [Source(i, e.content, STATED) for i, e in wanted.items() if all(s.entry_id != i for s in kept)]
    ledger.run("DELETE FROM sources WHERE operation_id = ?", operation.id)
    for source in kept + added:
        ledger.insert("sources", operation_id=operation.id, **vars(source))
    drafts.link_quotes(ledger, operation.id, wanted)
    entries.settle(ledger, {source.entry_id for source in operation.sources} - set(wanted))


def _follow_parent(desk: Desk, draft: Draft, operation: Operation, index: int) -> None:
    """An attach to a core of the same draft joins it by saying the same, as the reviewer may have edited that."""
    parent = next(iter(drafts.operations(desk.ledger, "draft_id = ? AND position = ?", draft.id, index)), None)
    if parent is None or parent.status != "approved":
        raise InvalidInput(f"It attaches to operation {index}, so approve that one too.")
    core = cores.current(desk.ledger, str(parent.core_id))
    desk.ledger.update("operations", operation.id, content=core.content, paths=core.paths)


def _edit(desk: Desk, decision: Decision, operation: Operation) -> verdicts.Edit:
    if decision.edited_kind and decision.edited_kind not in _KINDS:
        raise InvalidInput(f"edited_kind must be one of {', '.join(_KINDS)}.")
    edit = verdicts.Edit(
        content=decision.edited_content or None,
        kind=_KINDS.get(decision.edited_kind or ""),
        target_id=desk.core(decision.edited_target_core_id).id if decision.edited_target_core_id else None,
        restated=decision.edited_restated_content or None,
    )
    if edit != verdicts.Edit() and not operation.terminal:
        raise InvalidInput("Only the terminal attempt may be edited; deny this one with a critique instead.")
    return edit


def _objection(desk: Desk, draft: Draft, operation: Operation, target_id: str, restated: str) -> str | None:
    core = cores.current(desk.ledger, target_id)
    if restated.strip() == core.content:
        return None
    if core.verbatim:
        return "change a verbatim core"
    if _EPISODE_COUNTER.search(restated):
        return "put a prompt's markup into the core"
    if "posted" in draft.extra and restated.strip() == operation.content:
        return "replace the core with its new evidence"
    return rewording.objection(core.content, restated) or (
        "halve it" if len(restated) < len(core.content) / 2 else None
    )


def _approved(desk: Desk, draft: Draft, decision: Decision, operation: Operation) -> Operation:
    if getattr(decision, "edited_also_core_ids", None) or getattr(decision, "link_satellite_ids", None):
        raise InvalidInput("Nightcap has no edited_also_core_ids and no link_satellite_ids.")
    edit, restate = _edit(desk, decision, operation), decision.restate
    if decision.edited_source_short_ids is not None:
        _cite(desk, operation, decision.edited_source_short_ids)
    parent = posted_fields(draft, operation).get("target_op")
    if parent is not None and edit.kind != "new_core" and not edit.target_id:
        _follow_parent(desk, draft, operation, parent)
        edit = verdicts.Edit()
    elif parent is not None:
        own = posted_fields(draft, operation)["content"] or operation.content
        edit = replace(edit, kind=edit.kind or "attach", content=edit.content or own)
        desk.ledger.update("operations", operation.id, extra={})
    if (edit.kind or operation.kind) == "attach" and (target_id := edit.target_id or operation.target_id):
        # On this protocol only restated_content rewords a core; edited_content alone never does.
        restated = edit.restated or (operation.restated if target_id == operation.target_id else None)
        edit = replace(edit, restated=restated) if edit.content else edit
        if restated and restate is None and (harm := _objection(desk, draft, operation, target_id, restated)):
            raise InvalidInput(
                f"The rewording would {harm}; send restate: false to keep the core's words, or true to force it."
            )
        restate = bool(restated) and restate is not False
    return verdicts.approve(desk.ledger, operation.id, restate=restate, edit=edit, note=decision.note)


def _approval(desk: Desk, draft: Draft, decision: Decision, drafted: Operation) -> Json:
    ledger, cited = desk.ledger, [source.entry_id for source in drafted.sources]
    operation = _approved(desk, draft, decision, drafted)
    core = cores.get(ledger, str(operation.core_id))
    added = [entry.id for _, entry in rows.satellites(ledger, [core]) if entry.id in operation.source_ids]
    filed = sum(entry.status == "filed" for entry in entries.by_ids(ledger, [*cited, *operation.source_ids]))
    result = {"op": decision.op, "long_term_id": core.id, "shorts_archived": filed}
    kind = posted_fields(draft, operation).get("kind", operation.kind)
    if kind == "attach":
        restated = any(wording.operation_id == operation.id for wording in cores.wordings(ledger, core.id))
        grown = {"restated": restated, "evidence_count": len(core.source_ids), "also_core_ids": []}
        return result | grown | {"kind": kind, "satellite_id": next(iter(added), None), "satellite_ids": added}
    if kind == "reword":
        return result | {"kind": "retell", "satellite_id": next(iter(added), None)}
    if kind == "supersede":
        result |= {"superseded": operation.target_id, "moved_satellites": 0}
    return result | {"kind": "retire" if kind == "retire" else "core", "satellite_ids": added}


def _denial(desk: Desk, decision: Decision, operation: Operation) -> Json:
    verdicts.deny(desk.ledger, operation.id, str(decision.critique))
    if note := admit_optional(decision.note, "note"):
        desk.ledger.update("operations", operation.id, note=note)
    if not (operation.terminal and operation.kind == "verbatim"):
        return {"op": decision.op, "denied": True}
    for entry_id in operation.source_ids:
        desk.ledger.update("entries", entry_id, verbatim=False, pinned=False)
    return {"op": decision.op, "denied": True, "released_verbatim": list(operation.source_ids)}


def _result(desk: Desk, draft: Draft, decision: Decision, operation: Operation) -> Json:
    if (now := drafts.operation(desk.ledger, operation.id)).status == "stale":
        # An approval in this same review changed its target.
        return {"op": decision.op, "stale": True, "note": now.note}
    try:
        return (
            _approval(desk, draft, decision, operation) if _approves(decision) else _denial(desk, decision, operation)
        )
    except (InvalidInput, NotFound, Refused) as error:
        raise about(decision.op, error) from error


def decide(desk: Desk, name: str, decisions: Sequence[Decision], note: str | None) -> Json:
    desk.require_review()
    ledger, note = desk.ledger, admit_optional(note, "note")
    with ledger.transaction():
        draft = drafts.get(ledger, desk.find(name, "draft"))
        checked = _checked(draft, decisions)
        # Denials go first, so that no approval makes a critique stale, and an attach follows the core that it joins.
        ordered = sorted(checked, key=lambda pair: (_approves(pair[0]), "target_op" in posted_fields(draft, pair[1])))
        results = {decision.op: _result(desk, draft, decision, operation) for decision, operation in ordered}
        if note:
            # On an operation, where a purge reaches it.
            first = drafts.operation(ledger, checked[0][1].id)
            ledger.update("operations", first.id, extra=first.extra | {"review_note": note})
        verdicts = [verdict_of(operation) for operation in drafts.get(ledger, draft.id).operations]
    desk.background.redraft()
    if any(map(_approves, decisions)):
        desk.home.workspace.memory_changed()
    return {
        "ok": True,
        "draft_id": draft.id,
        "status": "pending" if "pending" in verdicts else "reviewed",
        **{verdict: verdicts.count(verdict) for verdict in ("approved", "denied", "pending")},
        "results": [results[decision.op] for decision in decisions],
    }
