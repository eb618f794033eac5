"""Drafts and their review."""

from typing import Literal

from fastapi import APIRouter

from ....memory.records import chains, drafts
from .. import bodies, draft_rows, posting, verdicts
from ..rows import Json
from .needs import Limit, WithAccess

router = APIRouter(tags=["drafts"])


@router.post("/drafts")
def post_draft(access: WithAccess, body: bodies.Draft) -> Json:
    """Queue a draft for review. Its poster redrafts what is denied, and closes it."""
    draft = posting.submit(access, body)
    return {"ok": True, "id": draft.id, "cluster_id": draft.chain_id, "operations": len(draft.operations)}


@router.get("/drafts")
def list_drafts(
    access: WithAccess, status: Literal["pending", "reviewed", "closed", "all", ""] = "all", limit: Limit = 20
) -> Json:
    """Drafts of every scope, newest first."""
    found = [draft_rows.draft_row(access.ledger, draft) for draft in draft_rows.latest(access.ledger, status, limit)]
    return {"count": len(found), "entries": found}


@router.get("/drafts/{id}")
def get_draft(access: WithAccess, id: str, review: bool = False) -> Json:
    """`review` puts each operation's sources, target and earlier attempts beside it."""
    draft_id = access.find(id, "draft")
    if review:
        return draft_rows.for_review(access, draft_id)
    return draft_rows.draft_row(access.ledger, drafts.get(access.ledger, draft_id))


@router.get("/drafts/{id}/chain")
def get_chain(access: WithAccess, id: str) -> Json:
    """Every attempt in the draft's chain, oldest first."""
    chain_id = drafts.get(access.ledger, access.find(id, "draft")).chain_id
    attempts = [drafts.get(access.ledger, head.id) for head in chains.attempts(access.ledger, chain_id)]
    found = [draft_rows.draft_row(access.ledger, draft) for draft in attempts]
    return {"cluster_id": chain_id, "attempts": found, "count": len(found)}


@router.post("/drafts/{id}/review")
def review_draft(access: WithAccess, id: str, body: bodies.Review) -> Json:
    """Approve or deny some or all of its operations. Either every decision takes effect or none does."""
    return verdicts.decide(access, id, body.decisions, body.note)


@router.post("/drafts/{id}/close")
def close_draft(access: WithAccess, id: str) -> Json:
    """End a reviewed draft. What was denied in it and not redrafted is dropped."""
    return {"ok": True, "id": posting.close(access, id), "status": "closed"}
