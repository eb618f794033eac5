"""Drafts that another consolidator posts, and their closing."""

from collections.abc import Sequence
from dataclasses import replace

from ...api import Draft, InvalidInput, NightcapError, NotFound, Refused
from ...api.proposing import proposals
from ...memory.records import Proposal, chains, drafts, entries
from ...memory.records.entries import Note
from ...memory.review import verdicts
from ...memory.store.admission import admit_optional
from ..access import Access
from . import bodies
from .rows import Json
from .writing import admit_extra


def _check(operation: bodies.Operation, siblings: Sequence[bodies.Operation]) -> None:
    kind, parent = operation.kind, operation.target_op
    if kind == "age_out" or operation.also_target_core_ids:
        raise InvalidInput("Nightcap has no age_out and no also_target_core_ids; /health lists what it has.")
    if not operation.content.strip() and (kind != "attach" or not operation.source_short_ids):
        raise InvalidInput(f"A {kind} needs content.")
    if parent is not None:
        if not 0 <= parent < len(siblings) or siblings[parent].kind != "new_core":
            raise InvalidInput("target_op must be the index of a new_core in this draft.")
        if kind != "attach" or operation.target_core_id or operation.restated_content:
            raise InvalidInput("target_op goes with an attach that has no target_core_id and no restated_content.")


def _proposal(access: Access, body: bodies.Draft, operation: bodies.Operation, scope: str) -> Proposal:
    _check(operation, body.operations)
    parent = None if operation.target_op is None else body.operations[operation.target_op]
    targeted = operation.target_core_id and operation.kind in ("attach", "supersede", "retell")
    target = access.core(str(operation.target_core_id)) if targeted else None
    cited = [access.record(i, "entry").id for i in operation.source_short_ids if i not in operation.left_short_ids]
    if operation.kind == "attach" and not cited:
        # Evidence is always an entry, so the words that are offered as evidence become one.
        near = target or next((access.record(i, "entry") for i in (parent.source_short_ids if parent else ())), None)
        note = Note(content=operation.content, scope=near.scope if near else scope, source=body.source)
        cited = [entries.add(access.ledger, note)]
    posted: Json = {
        "contradicts": admit_optional(operation.contradicts, "contradicted statement"),
        "left_short_ids": operation.left_short_ids,
        "redraft_of": operation.redraft_of,
    }
    written = {
        "kind": "reword" if operation.kind == "retell" else operation.kind,
        "content": admit_optional(operation.content, "operation's content"),
        "source_ids": cited,
        "target_id": target and target.id,
        "restated": operation.restated_content if operation.kind == "attach" else None,
        "rationale": operation.rationale,
        "topic": operation.topic,
    }
    if parent:
        # Two new cores in the same words become one core with the evidence of both, in whichever order.
        posted |= {"kind": "attach", "target_op": operation.target_op, "content": written["content"] or ""}
        written |= {"kind": "new_core", "content": parent.content}
    proposal = replace(
        proposals(access.ledger, [written], scope)[0],
        previous_id=chains.decided_before(access.ledger, body.cluster_id, body.attempt, operation.redraft_of),
        extra={"posted": {name: value for name, value in posted.items() if value is not None}},
    )
    drafts.validate(access.ledger, proposal)
    return proposal


def submit(access: Access, body: bodies.Draft) -> Draft:
    ledger = access.ledger
    scope = access.writing(body)
    written = []
    posted = {"previous_draft_ids": body.previous_draft_ids, "brief_id_used": body.brief_id_used}
    with ledger.transaction():
        if access.is_repeat(body.id, "draft"):
            return drafts.get(ledger, str(body.id))
        for index, operation in enumerate(body.operations):
            try:
                written.append(_proposal(access, body, operation, scope))
            except (InvalidInput, NotFound, Refused) as error:
                raise about(index, error) from error
        return drafts.submit(
            ledger,
            written,
            source=body.source,
            attempt=body.attempt,
            terminal=body.terminal,
            chain_id=body.cluster_id,
            draft_id=body.id,
            summary=body.summary,
            extra={"posted": posted, **admit_extra(body.extra)},
        )


def about(index: int, error: NightcapError) -> InvalidInput:
    return InvalidInput(f"Operation {index}: {error}")


def close(access: Access, name: str) -> str:
    """Whatever still waits for a redraft gets none."""
    ledger = access.ledger
    with ledger.transaction():
        draft = drafts.get(ledger, access.find(name, "draft"))
        if draft.status == "pending":
            raise Refused("The draft has operations that are still pending; review them first.")
        waiting = [operation for operation in draft.operations if operation.awaits_redraft]
        if "posted" in draft.extra:
            drafts.set_extra(ledger, draft.id, draft.extra | {"posted": draft.extra["posted"] | {"closed": True}})
        elif waiting:
            access.require_review()
        for operation in waiting:
            # Nobody found fault with a stale one, so its entries are the next sleep's again.
            why = "" if operation.status == "stale" else "Its operation was denied, and its chain closed."
            verdicts.close(ledger, operation, operation.status, why)
        return draft.id
