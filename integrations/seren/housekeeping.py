"""What a Seren server leaves to its consolidator, apart from drafting. Each step can be repeated."""

from collections import Counter
from collections.abc import Collection

from ...base.text.terms import equivalent
from .client import Seren
from .store import Chain, Store

# Entries that reach their age between the look and the tidy are looked at too.
_AGING_MARGIN_SECONDS = 600


def open_up(server: Seren, counts: Counter[str]) -> Store:
    """Carry out forget flags, take back what can no longer be approved, and give the store as it then is."""
    store = Store(server)
    purged = server.tidy(purge=True).purged
    if purged:
        counts["purged"] += len(purged)
        store = Store(server)
    outdated = list(store.outdated())
    if outdated:
        for step, critique in outdated:
            counts["taken_back"] += server.deny(step.draft.id, step.operation.index, critique)
        store = Store(server)
    return store


def close_chain(server: Seren, chain: Chain, counts: Counter[str]) -> None:
    """Latest first, because closing that one is what records a withdrawal."""
    unclosed = [draft for draft in chain.drafts[::-1] if draft.status != "closed"]
    for draft in unclosed:
        server.close_draft(draft.id)
    counts["chains_closed"] += bool(unclosed)


def close_chains(server: Seren, store: Store, counts: Counter[str]) -> None:
    for chain in store.chains:
        if not chain.is_open:
            close_chain(server, chain, counts)
    for brief in store.open_briefs:
        used_by = store.chain_of_brief.get(brief.id)
        if used_by and not used_by.is_open:
            server.consume(brief.id, used_by.drafts[-1].id)


def complete_intents(server: Seren, store: Store) -> None:
    """Those that a brief names by id or by their words. A brief that has had its sleep names none again."""
    names = [name for brief in store.fresh_briefs for name in brief.metadata.completed_intents]
    for intent in server.intents() if names else []:
        if not intent.metadata.completed and any(n == intent.id or equivalent(n, intent.content) for n in names):
            server.complete(intent.id)


def tidy(server: Seren, store: Store, left: Collection[str], counts: Counter[str]) -> list[str]:
    """Seren ages out all that is old or nothing, so it is only asked to when all of that was `left` or declined.

    Gives the entries that stood in the way.
    """
    due = [row.id for row in server.aging(_AGING_MARGIN_SECONDS) if not row.metadata.pinned]
    undecided = [entry_id for entry_id in due if entry_id not in left and entry_id not in store.declined]
    # A redraft may still need an entry that a sibling's approval archived.
    done = server.tidy(age_out=bool(due) and not undecided, near=True, sweep=store.held <= store.shorts.keys())
    counts.update(aged_out=done.aged_out, intents_expired=done.near.expired)
    counts.update(intents_recorded=done.near.completed_promoted)
    return undecided
