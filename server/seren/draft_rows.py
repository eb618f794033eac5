"""Drafts in the shape that Seren's clients read."""

from ...api import Draft, Operation
from ...api.cases import Case, case_of
from ...memory.records import chains, drafts, listings, scopes
from ...memory.store.ledger import Ledger
from ..access import Access
from .rows import Json, seconds
from .writing import GIVEN

LAST_ATTEMPT = (
    "This is the last attempt: a denial now drops the operation. If a fix would make one right, approve it with "
    "edited_content, edited_kind or edited_target_core_id. Still deny what is not worth keeping."
)


def status_of(draft: Draft) -> str:
    """Nightcap closes its own chains. A posted draft stays `reviewed` until its poster closes it."""
    if draft.status == "pending" or "posted" not in draft.extra:
        return draft.status
    return "closed" if draft.extra["posted"].get("closed") else "reviewed"


def latest(ledger: Ledger, status: str | None, limit: int) -> list[Draft]:
    """Newest first."""
    with ledger.snapshot():
        heads = drafts.heads(ledger, listings.drafts().ids(ledger))[::-1]
        wanted = [head for head in heads if (status or "all") in ("all", status_of(head))]
        return [drafts.get(ledger, head.id) for head in wanted[:limit]]


def posted_fields(draft: Draft, operation: Operation) -> Json:
    """What only its poster's protocol has a place for. Nightcap's own redraft of it inherits none of that."""
    fields: Json = operation.extra.get("posted", {}) if "posted" in draft.extra else {}
    return fields


def verdict_of(operation: Operation) -> str:
    """One of Seren's three. The operation's `state` says more."""
    return {"pending": "pending", "approved": "approved", "undone": "approved"}.get(operation.status, "denied")


def _kind(operation: Operation) -> str:
    return "retell" if operation.kind == "reword" else operation.kind


def _operation(ledger: Ledger, draft: Draft, operation: Operation) -> Json:
    before = operation.before_edit
    verdict = verdict_of(operation)
    names = {"kind": "kind", "target_ids": "target_core_id", "restated": "restated_content"}
    edits = {names[n]: next(iter(v), None) if isinstance(v, list) else v for n, v in before.items() if n in names}
    return {
        "index": operation.position,
        "kind": _kind(operation),
        "content": before.get("content", operation.content),
        "topic": operation.topic,
        "target_core_id": operation.target_id,
        "target_op": None,
        "restated_content": operation.restated,
        "also_target_core_ids": list(operation.target_ids[1:]),
        "contradicts": None,
        "source_short_ids": list(dict.fromkeys(source.entry_id for source in operation.sources)),
        "left_short_ids": [],
        "evidence_count": max(1, len(operation.source_ids)),
        "rationale": operation.rationale,
        "redraft_of": chains.position_of(ledger, operation.previous_id),
        "status": verdict,
        "critique": operation.critique or (operation.note if verdict == "denied" else None),
        "note": operation.note,
        "edited_content": operation.content if "content" in before else None,
        "review_edits": edits,
        "long_term_id": operation.core_id,
        "linked_satellite_ids": [],
        "reviewed_at": seconds(operation.decided_at),
        "id": operation.id,
        "state": operation.status,
        "scope": scopes.label(ledger, operation.scope),
        "confidence": operation.confidence,
        "warnings": list(operation.warnings),
    } | posted_fields(draft, operation)


def draft_row(ledger: Ledger, draft: Draft) -> Json:
    posted = draft.extra.get("posted", {})
    status = status_of(draft)
    attempts = [attempt.id for attempt in chains.attempts(ledger, draft.chain_id)]
    decided = [operation.decided_at for operation in draft.operations if operation.decided_at]
    notes = [{"review_note": op.extra["review_note"]} for op in draft.operations if "review_note" in op.extra]
    return {
        "id": draft.id,
        "summary": draft.summary,
        "operations": [_operation(ledger, draft, operation) for operation in draft.operations],
        "cluster_id": draft.chain_id,
        "attempt": draft.attempt,
        "terminal": draft.terminal,
        "previous_draft_ids": posted.get("previous_draft_ids") or attempts[: attempts.index(draft.id)],
        "brief_id_used": posted.get("brief_id_used") or next(iter(chains.brief_ids(ledger, draft.chain_id)), None),
        "created_at": seconds(draft.created_at),
        "reviewed_at": None if status == "pending" else seconds(max(decided, default=draft.created_at)),
        "status": status,
        "source": draft.source if posted else "consolidator",
        "extra": draft.extra.get(GIVEN, {}) | (notes[-1] if notes else {}),
    }


def _beside(ledger: Ledger, case: Case) -> Json:
    operation = case.operation
    targets = {core.id: core.content for core in case.targets}
    shown = [{"id": i, "content": targets.get(i), "gone": i not in targets} for i in operation.target_ids]
    rewording = "Approving this replaces the words of target_core with restated_content"
    beside = {
        "sources": [
            {"id": entry.id, "content": entry.content, "observed": str(entry.observed_at.date())}
            for entry in case.sources
            if not entry.flagged
        ],
        "target_core": next(iter(shown), None),
        "also_target_cores": shown[1:],
        "restate_check": operation.restated
        and operation.status == "pending"
        and (f"{rewording}, which would {case.objection}." if case.objection else f"{rewording}; compare them."),
        "earlier_attempts": [
            {
                "attempt": old.attempt,
                "kind": _kind(old),
                "target_core_id": old.target_id,
                "content": old.content,
                "source_short_ids": list(old.source_ids),
                "critique": old.critique,
            }
            for old in case.earlier
        ],
        "redrafted_in": [
            {
                "draft_id": new.draft_id,
                "attempt": new.attempt,
                "op": new.position,
                "kind": _kind(new),
                "status": verdict_of(new),
                "target_core_id": new.target_id,
            }
            for new in chains.successors(ledger, operation.id)
        ],
    }
    return {name: value for name, value in beside.items() if value}


def for_review(access: Access, draft_id: str) -> Json:
    """The draft with what a reviewer needs beside each operation."""
    with access.ledger.snapshot():
        draft = drafts.get(access.ledger, draft_id)
        row = draft_row(access.ledger, draft)
        for shown, operation in zip(row["operations"], draft.operations, strict=True):
            shown.update(_beside(access.ledger, case_of(access.ledger, operation)))
            if shown["target_op"] is not None:
                parent = {"id": None, "op": shown["target_op"], "content": operation.content, "gone": False}
                shown["target_core"] = parent
    return row | ({"last_attempt": LAST_ATTEMPT} if draft.terminal and draft.status == "pending" else {})
