"""The two routes that need no token."""

import time
from importlib.metadata import version

from fastapi import APIRouter

from ....memory.records import listings
from ..rows import Json
from .needs import WithAccess

VERSION = version("nightcap")
# A consolidator reads these before it drafts, so only what works here is named.
_FEATURES = (
    "target_op", "restate_guard", "redraft_of", "terminal_edits", "edited_sources", "kept_episodes", "retell",
    "aging", "redrafted_in", "review_note",
)  # fmt: skip

router = APIRouter(tags=["service"])


@router.get("/health")
async def health() -> Json:
    """Answers whatever else the server is doing: it takes no thread and no lock."""
    return {"ok": True, "ts": time.time(), "features": _FEATURES}


@router.get("/")
def overview(access: WithAccess) -> Json:
    """How many records each tier holds, in every scope."""
    tiers = {
        "short": listings.short_term(),
        "near": listings.near_term(),
        "long": listings.long_term(),
        "briefs": listings.briefs(history=True),
        "pruned": listings.filed(),
        "drafts": listings.drafts(),
    }
    upcoming = access.background.next_sleep
    return {
        "service": "Nightcap",
        "version": VERSION,
        "tiers": {tier: listing.count(access.ledger) for tier, listing in tiers.items()},
        "embedding_model": access.index.embedder.name,
        "consolidation": "nightcap",
        "running": access.background.running,
        "next_sleep": upcoming.timestamp() if upcoming else None,
    }
