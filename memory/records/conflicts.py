"""Pairs of cores that the judge was unsure of, kept for a person to settle."""

from ...base.errors import InvalidInput, Refused
from ...base.times import now
from ..review import acts
from ..store import ids
from ..store.ledger import Ledger
from . import Conflict, Proposal, cores


def flag(ledger: Ledger, first_id: str, second_id: str, chance: float) -> None:
    ledger.insert("conflicts", id=ids.new_id(), first_id=first_id, second_id=second_id, chance=chance)


def unresolved(ledger: Ledger) -> list[Conflict]:
    """Those whose two sides are both current cores, likeliest first."""
    found: dict[frozenset[str], Conflict] = {}
    settled = set()
    for row in ledger.all("SELECT * FROM conflicts ORDER BY resolved_at IS NULL, chance DESC"):
        pair = frozenset((row["first_id"], row["second_id"]))
        sides = [core for core in cores.by_ids(ledger, pair) if core.status == "current"]
        if row["resolved_at"]:
            settled.add(pair)
        elif len(sides) == 2 and pair not in settled and sides[0].scope == sides[1].scope:
            found.setdefault(pair, Conflict(id=row["id"], older=sides[0], newer=sides[1], chance=row["chance"]))
    return list(found.values())


def resolve(ledger: Ledger, conflict_id: str, keep: str) -> Conflict:
    """Keep the `newer`, the `older` or `both`. The other becomes history, which `undo` reverses."""
    with ledger.transaction():
        conflict = next((found for found in unresolved(ledger) if found.id == conflict_id), None)
        if conflict is None:
            raise Refused(f"Conflict {ids.short(conflict_id)} is not open.")
        if keep == "both":
            ledger.update("conflicts", conflict_id, resolved_at=now())
            return conflict
        if keep not in ("newer", "older"):
            raise InvalidInput(f"Keep the newer, the older or both, not {keep!r}.")
        kept, lost = (conflict.newer, conflict.older) if keep == "newer" else (conflict.older, conflict.newer)
        retirement = Proposal(
            kind="retire",
            content=lost.content,
            scope=lost.scope,
            target_ids=(lost.id,),
            rationale=f"Its conflict with {ids.short(kept.id)} was resolved.",
            extra={"successor": kept.id},
        )
        acts.enact(ledger, retirement, "conflict")
        return conflict
