"""A caller's review of a draft: all of its decisions take effect, or none.

The rules are those of memory/review. Seren's protocol differs from the other ways in only in these:

- the sources of an operation may be edited at any attempt;
- an attach may join a new core of the same draft, by `target_op`;
- only `restated_content` rewords a core, never `edited_content` alone;
- a rewording is also refused for two slips of Seren's own consolidator (`_seren_harm`);
- a refusal is a 400, but for an operation that is decided already, which is a 409.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...api import Draft, InvalidInput, NotFound, Operation, Refused
from ...memory.records import Core, Kind, chains, cores, drafts, entries
from ...memory.review import amending, rewording, verdicts
from ...memory.review.editing import Edit
from ...memory.store.admission import admit_optional
from ..access import Access
from . import rows
from .bodies import Decision
from .draft_rows import posted_fields, verdict_of
from .posting import about
from .rows import Json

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
        operation = by_index.get(decision.op)
        if operation is None:
            raise InvalidInput(
                f"A decision names no operation of this draft, whose last is {max(by_index, default=0)}."
            )
        if operation.status == "stale":
            raise InvalidInput(f"Operation {decision.op} is stale and takes no verdict. {operation.note}")
        if operation.status != "pending":
            raise Refused(f"Operation {decision.op} is already {operation.status}.")
        if decision.verdict.strip().lower() not in ("approve", "deny"):
            raise InvalidInput(f"Operation {decision.op}: the verdict must be approve or deny.")
    return [(decision, by_index[decision.op]) for decision in decisions]


def _follow_parent(access: Access, draft: Draft, operation: Operation, index: int) -> None:
    """An attach to a core of the same draft joins it by saying the same, as the reviewer may have edited that."""
    parent = chains.at_position(access.ledger, draft.id, index)
    if parent is None or parent.status != "approved":
        raise InvalidInput(f"It attaches to operation {index}, so approve that one too.")
    core = cores.current(access.ledger, str(parent.core_id))
    amending.say_the_same(access.ledger, operation, core)


def _edit(access: Access, decision: Decision, operation: Operation) -> Edit:
    if decision.edited_kind and decision.edited_kind not in _KINDS:
        raise InvalidInput(f"edited_kind must be one of {', '.join(_KINDS)}.")
    edit = Edit(
        content=decision.edited_content or None,
        kind=_KINDS.get(decision.edited_kind or ""),
        target_id=access.core(decision.edited_target_core_id).id if decision.edited_target_core_id else None,
        restated=decision.edited_restated_content or None,
    )
    if edit != Edit():
        verdicts.require_terminal(operation)
    return edit


def _seren_harm(draft: Draft, operation: Operation, restated: str) -> str | None:
    if _EPISODE_COUNTER.search(restated):
        return "put a prompt's markup into the core"
    if "posted" in draft.extra and restated.strip() == operation.content:
        return "replace the core with its new evidence"
    return None


def _require_harmless(core: Core, draft: Draft, operation: Operation, restated: str) -> None:
    harm = _seren_harm(draft, operation, restated) or rewording.harm(core, restated)
    if harm and restated.strip() != core.content:
        raise InvalidInput(
            f"The rewording would {harm}; send restate: false to keep the core's words, or true to force it."
        )


def _approved(access: Access, draft: Draft, decision: Decision, operation: Operation) -> Operation:
    if getattr(decision, "edited_also_core_ids", None) or getattr(decision, "link_satellite_ids", None):
        raise InvalidInput("Nightcap has no edited_also_core_ids and no link_satellite_ids.")
    edit = _edit(access, decision, operation)
    restate = decision.restate
    if decision.edited_source_short_ids is not None:
        cited = [access.record(name, "entry") for name in decision.edited_source_short_ids]
        amending.cite(access.ledger, operation, {entry.id: entry.content for entry in cited})
    parent = posted_fields(draft, operation).get("target_op")
    if parent is not None and edit.kind != "new_core" and not edit.target_id:
        _follow_parent(access, draft, operation, parent)
        edit = Edit()
    elif parent is not None:
        own = posted_fields(draft, operation)["content"] or operation.content
        edit = replace(edit, kind=edit.kind or "attach", content=edit.content or own)
        amending.set_extra(access.ledger, operation.id, {})
    target_id = edit.target_id or operation.target_id
    if (edit.kind or operation.kind) == "attach" and target_id:
        restated = edit.restated or (operation.restated if target_id == operation.target_id else None)
        edit = replace(edit, restated=restated) if edit.content else edit
        if restated and restate is None:
            _require_harmless(cores.current(access.ledger, target_id), draft, operation, restated)
        restate = bool(restated) and restate is not False
    return verdicts.approve(access.ledger, operation.id, restate=restate, edit=edit, note=decision.note)


def _approval(access: Access, draft: Draft, decision: Decision, drafted: Operation) -> Json:
    ledger = access.ledger
    cited = [source.entry_id for source in drafted.sources]
    operation = _approved(access, draft, decision, drafted)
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


def _denial(access: Access, decision: Decision, operation: Operation) -> Json:
    verdicts.deny(access.ledger, operation.id, decision.critique or "", note=decision.note)
    result: Json = {"op": decision.op, "denied": True}
    released = verdicts.released_by_denial(operation)
    return result | {"released_verbatim": list(released)} if released else result


def _result(access: Access, draft: Draft, decision: Decision, operation: Operation) -> Json:
    now = drafts.operation(access.ledger, operation.id)
    if now.status == "stale":
        # An approval in this same review changed its target.
        return {"op": decision.op, "stale": True, "note": now.note}
    try:
        if _approves(decision):
            return _approval(access, draft, decision, operation)
        return _denial(access, decision, operation)
    except (InvalidInput, NotFound, Refused) as error:
        raise about(decision.op, error) from error


def decide(access: Access, name: str, decisions: Sequence[Decision], note: str | None) -> Json:
    access.require_review()
    ledger = access.ledger
    note = admit_optional(note, "note")
    with ledger.transaction():
        draft = drafts.get(ledger, access.find(name, "draft"))
        checked = _checked(draft, decisions)
        # Denials go first, so that no approval makes a critique stale, and an attach follows the core that it joins.
        ordered = sorted(checked, key=lambda pair: (_approves(pair[0]), "target_op" in posted_fields(draft, pair[1])))
        results = {decision.op: _result(access, draft, decision, operation) for decision, operation in ordered}
        if note:
            # On an operation, where a purge reaches it.
            first = drafts.operation(ledger, checked[0][1].id)
            amending.set_extra(ledger, first.id, first.extra | {"review_note": note})
        given = [verdict_of(operation) for operation in drafts.get(ledger, draft.id).operations]
    access.background.redraft()
    if any(map(_approves, decisions)):
        access.workspace.memory_changed()
    return {
        "ok": True,
        "draft_id": draft.id,
        "status": "pending" if "pending" in given else "reviewed",
        **{verdict: given.count(verdict) for verdict in ("approved", "denied", "pending")},
        "results": [results[decision.op] for decision in decisions],
    }
