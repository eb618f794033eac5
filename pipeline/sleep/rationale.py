"""Why an operation is proposed, for a person: what changed from what, what was kept and what was dropped."""

from collections.abc import Sequence

from pydantic import BaseModel

from ...base.errors import BadReply
from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent, literals
from ...base.text.terms import words
from ...memory.records import Core, Kind
from ...memory.store import ids
from ..night import Night
from . import check
from .facts import Claim, Fact, order_of, record_of

_MOST_PHRASES, _MOST_KEPT = 3, 5
_REASON_TOKENS = 24


class Reason(BaseModel):
    reason: str


def _when(claims: Sequence[Claim]) -> str:
    days = sorted({claim.entry.observed_at.date() for claim in claims})
    count = f"{len(claims)} entries" if len(claims) > 1 else "1 entry"
    return f"{count} of {days[0]}" + (f" to {days[-1]}" if len(days) > 1 else "")


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in phrases[:_MOST_PHRASES])


def difference(old: str, new: str) -> str:
    gone, come = _quoted(phrases_only_in(old, new)), _quoted(phrases_only_in(new, old))
    kept = sorted(literals(old) - set(absent(old, new)))
    keeps = f" It keeps {', '.join(kept[:_MOST_KEPT])}." if kept else ""
    if gone and come:
        return f"It has {come} in place of {gone}.{keeps}"
    if gone or come:
        return f"It drops {gone}.{keeps}" if gone else f"It adds {come}, and drops nothing."
    return "It has the same terms, in another sense or order."


def name_of(fact: Fact) -> str:
    node = fact.latest.core or max(fact.latest.nodes, key=order_of)
    return f"{'core' if isinstance(node, Core) else 'entry'} {ids.short(record_of(node).id)}"


def _of_new_core(fact: Fact) -> str:
    stated = f"Stated by {_when(fact.stating)}"
    if not any(claim.reading for claim in fact.stating):
        return f"{stated}; grouped by likeness, without a model."
    stated += f", and lasting ({max(claim.lasting for claim in fact.stating):.0%} sure)."
    if fact.nearest is None or not fact.nearest[0].values:
        return f"{stated} Nothing in memory is close to it."
    other, chance = fact.nearest
    return f"{stated} The closest, {name_of(other)}, is another fact ({chance:.0%} sure)."


def _evidence(fact: Fact, kind: Kind) -> str:
    core, sure = fact.core, f"{fact.sureness:.0%} sure"
    if kind == "verbatim":
        return f"Marked verbatim, so copied word for word from {_when(fact.stating)}."
    if core is None:
        return _of_new_core(fact)
    name = f"Core {ids.short(core.id)}"
    if kind == "retire":
        return f"{name} is withdrawn by {_when(fact.retractions)} ({sure}), and goes into history."
    if kind == "supersede":
        outdated = f"{name} of {core.observed_at.date()} is outdated by {_when(fact.stating)} ({sure})."
        return f"{outdated} {difference(core.content, fact.text)}"
    if not fact.stating:
        return f"{_when(fact.claims)} conflicts with core {ids.short(core.id)} ({sure}), but the core is newer."
    restated = f" {difference(core.content, fact.text)}" if fact.text != core.content else ""
    return f"{name} is confirmed by {_when(fact.stating)} ({sure}).{restated}"


def _context(fact: Fact) -> list[str]:
    briefs = sorted({ids.short(claim.promoted_by) for claim in fact.stating if claim.promoted_by})
    said = [f"A promote hint of brief {brief} matches it." for brief in briefs]
    older = sum(not value.core for value in fact.values[:-1])
    if older:
        said.append(f"{older} earlier value{'s go' if older > 1 else ' goes'} into history.")
    if fact.ends_at:
        said.append(f"It holds for a time, and leaves recall on {fact.ends_at.date()}.")
    return said


def _models_reason(night: Night, fact: Fact) -> str:
    """Left out if it fails a check, or if there is no model."""
    earlier = fact.core.content if fact.core else None
    values = {"statement": fact.text, "earlier": earlier, "critique": None}
    try:
        said = night.asker.write("reason", Reason, _REASON_TOKENS, fact.record_ids, **values).reason.strip()
        check.invents_nothing(said, [fact.text, earlier or "", *(claim.quote for claim in fact.claims)])
    except BadReply:
        return ""
    return "" if words(said) == words(fact.text) else f"The model's reason: {said.rstrip('.')}."


def rationale(night: Night, fact: Fact, kind: Kind) -> str:
    said = [_evidence(fact, kind), *_context(fact)]
    if night.settings.explain_all and night.uses("wording") and kind != "verbatim":
        said.append(_models_reason(night, fact))
    return " ".join(filter(None, said))
