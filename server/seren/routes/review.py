"""Drafts and their review."""

from typing import Literal

from fastapi import APIRouter

from ....memory.records import drafts
from ... import verdicts
from .. import bodies, draft_rows, posting
from ..rows import Json
from .needs import AtDesk, Limit

router = APIRouter(tags=["drafts"])


@router.post("/drafts")
def post_draft(desk: AtDesk, body: bodies.Draft) -> Json:
    """Queue a draft for review. Its poster redrafts what is denied, and closes it."""
    draft = posting.submit(desk, body)
    return {"ok": True, "id": draft.id, "cluster_id": draft.chain_id, "operations": len(draft.operations)}


@router.get("/drafts")
def list_drafts(
    desk: AtDesk, status: Literal["pending", "reviewed", "closed", "all", ""] = "all", limit: Limit = 20
) -> Json:
    """Drafts of every scope, newest first."""
    found = [draft_rows.draft_row(desk.ledger, draft) for draft in draft_rows.latest(desk.ledger, status, limit)]
    return {"count": len(found), "entries": found}


@router.get("/drafts/{id}")
def get_draft(desk: AtDesk, id: str, review: bool = False) -> Json:
    """`review` puts each operation's sources, target and earlier attempts beside it."""
    draft_id = desk.find(id, "draft")
    if review:
        return draft_rows.for_review(desk, draft_id)
    return draft_rows.draft_row(desk.ledger, drafts.get(desk.ledger, draft_id))


@router.get("/drafts/{id}/chain")
def get_chain(desk: AtDesk, id: str) -> Json:
    """Every attempt in the draft's chain, oldest first."""
    chain_id = drafts.get(desk.ledger, desk.find(id, "draft")).chain_id
    found = [draft_rows.draft_row(desk.ledger, draft) for draft in drafts.select(desk.ledger, "chain_id = ?", chain_id)]
    return {"cluster_id": chain_id, "attempts": found, "count": len(found)}


@router.post("/drafts/{id}/review")
def review_draft(desk: AtDesk, id: str, body: bodies.Review) -> Json:
    """Approve or deny some or all of its operations. Either every decision takes effect or none does."""
    return verdicts.decide(desk, id, body.decisions, body.note)


@router.post("/drafts/{id}/close")
def close_draft(desk: AtDesk, id: str) -> Json:
    """End a reviewed draft. What was denied in it and not redrafted is dropped."""
    return {"ok": True, "id": posting.close(desk, id), "status": "closed"}
