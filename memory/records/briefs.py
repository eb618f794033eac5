"""Briefs: each steers the sleeps of its scope until the chain that it opened has closed."""

from collections.abc import Sequence

from ...base.errors import NotFound
from ...base.text.terms import equivalent
from ...base.times import now
from ..store import ids
from ..store.admission import admit
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import Brief, Intent, intents
from .entries import OPEN


def select(ledger: Ledger, where: str, *values: object) -> list[Brief]:
    return [load(Brief, row) for row in ledger.all(f"SELECT * FROM briefs WHERE {where} ORDER BY rowid", *values)]


def _named_intent(ledger: Ledger, name: str) -> Intent:
    for intent in intents.select(ledger, "completed_at IS NULL AND flagged IS NULL"):
        if equivalent(intent.content, name):
            return intent
    if len(name.split()) > 1:
        raise NotFound(f"No open intent reads {name!r}.")
    return intents.get(ledger, ids.resolve(ledger, name, "intent")[1])


def add(
    ledger: Ledger,
    summary: str,
    *,
    scope: str,
    promote_hints: Sequence[str] = (),
    noise_hints: Sequence[str] = (),
    completed_intents: Sequence[str] = (),
) -> Brief:
    """A completed intent is named by its id or its words."""
    brief_id = ids.new_id()
    with ledger.transaction():
        completed = {i.id: i for i in (_named_intent(ledger, admit(n, "intent")) for n in completed_intents)}
        for intent in completed.values():
            if not intent.completed_at:
                intents.complete(ledger, intent.id)
        ledger.insert(
            "briefs",
            id=brief_id,
            summary=admit(summary, "summary"),
            scope=scope,
            promote_hints=[admit(hint, "hint") for hint in promote_hints],
            noise_hints=[admit(hint, "hint") for hint in noise_hints],
            completed_intents=list(completed),
            created_at=now(),
        )
        return select(ledger, "id = ?", brief_id)[0]


def use_up(ledger: Ledger) -> None:
    """Consume every brief whose chain has nothing open."""
    ledger.run(
        "UPDATE briefs SET consumed_at = ? WHERE consumed_at IS NULL AND chain_id IS NOT NULL AND NOT EXISTS ("
        "SELECT 1 FROM operations JOIN drafts ON drafts.id = draft_id "
        f"WHERE drafts.chain_id = briefs.chain_id AND {OPEN})",
        now(),
    )


def by_ids(ledger: Ledger, brief_ids: Sequence[str]) -> list[Brief]:
    return select(ledger, f"id {AMONG}", brief_ids)


def amend(ledger: Ledger, brief_id: str, new_id: str, completed_intents: Sequence[str]) -> None:
    """For a writer who names the brief, and completes its intents, for themselves."""
    ledger.update("briefs", brief_id, id=new_id, completed_intents=completed_intents)


def consume(ledger: Ledger, brief_id: str, chain_id: str | None) -> None:
    consuming = (
        "UPDATE briefs SET consumed_at = ?, chain_id = coalesce(?, chain_id) WHERE id = ? AND consumed_at IS NULL"
    )
    ledger.run(consuming, now(), chain_id, brief_id)


def unused(ledger: Ledger) -> list[Brief]:
    return select(ledger, "consumed_at IS NULL")


def set_chain(ledger: Ledger, brief_id: str, chain_id: str | None) -> None:
    ledger.update("briefs", brief_id, chain_id=chain_id)
