"""The two routes that need no token."""

import time
from importlib.metadata import version

from fastapi import APIRouter

from ..rows import Json
from .needs import AtDesk

VERSION = version("nightcap")
# A consolidator reads these before it drafts, so only what works here is named.
_FEATURES = (
    "target_op", "restate_guard", "redraft_of", "terminal_edits", "edited_sources", "kept_episodes", "retell",
    "aging", "redrafted_in", "review_note",
)  # fmt: skip
_TIERS = {
    "short": "documents WHERE shelf = 'short'",
    "near": "documents WHERE shelf = 'near'",
    "long": "documents WHERE shelf = 'current'",
    "briefs": "briefs",
    "pruned": "entries WHERE status = 'filed'",
    "drafts": "drafts",
}

router = APIRouter(tags=["service"])


@router.get("/health")
async def health() -> Json:
    """Answers whatever else the server is doing: it takes no thread and no lock."""
    return {"ok": True, "ts": time.time(), "features": _FEATURES}


@router.get("/")
def overview(desk: AtDesk) -> Json:
    """How many records each tier holds, in every scope."""
    upcoming = desk.background.next_sleep
    return {
        "service": "Nightcap",
        "version": VERSION,
        "tiers": {tier: desk.ledger.value(f"SELECT count(*) FROM {rows}") for tier, rows in _TIERS.items()},
        "embedding_model": desk.index.embedder.name,
        "consolidation": "nightcap",
        "running": desk.background.running,
        "next_sleep": upcoming.timestamp() if upcoming else None,
    }
