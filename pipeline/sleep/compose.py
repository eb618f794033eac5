"""A fact as an operation, with a rationale that starts from the evidence."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.text.terms import content_terms
from ...memory.records import STATED, TARGET_STATED, Core, Kind, Proposal, Source
from ...memory.store import ids
from ..night import Claim, Fact, Night, order_of, record_of, text_of
from . import word
from .word import Worded

_QUOTED_WORDS = 6


def _sources(fact: Fact) -> tuple[Source, ...]:
    sources = []
    for number, value in enumerate(fact.values, start=1):
        holds_core = any(isinstance(node, Core) for node in value)
        mark = STATED if value is fact.latest else TARGET_STATED if holds_core else number
        sources += [node.source(mark) for node in value if isinstance(node, Claim)]
    return tuple(sources)


def _when(claims: Sequence[Claim]) -> str:
    days = sorted({claim.entry.observed_at.date() for claim in claims})
    count = f"{len(claims)} entries" if len(claims) > 1 else "1 entry"
    return f"{count} of {days[0]}" + (f" to {days[-1]}" if len(days) > 1 else "")


def _only_in(text: str, other: str) -> str:
    own = [token.strip(".,;:!?()") for token in text.split() if content_terms(token) - content_terms(other)]
    return f'"{" ".join(own[:_QUOTED_WORDS])}"' if own else ""


def difference(old: str, new: str) -> str:
    gone, come = _only_in(old, new), _only_in(new, old)
    parts = [gone and f"only the core has {gone}", come and f"only the new statement has {come}"]
    return "; ".join(filter(None, parts)) or "they use the same words to say opposite things"


def _evidence(night: Night, fact: Fact, kind: Kind, content: str) -> str:
    core, sure = fact.core, f"{fact.sureness:.0%} sure"
    if kind == "verbatim":
        return f"Marked verbatim, so copied word for word from {_when(fact.stating)}."
    if kind == "attach" and core:
        if not fact.stating:
            return f"{_when(fact.claims)} conflicts with core {ids.short(core.id)} ({sure}), but the core is newer."
        return f"Core {ids.short(core.id)} is confirmed by {_when(fact.stating)} ({sure})."
    if core:
        was = f"Core {ids.short(core.id)} of {core.observed_at.date()}"
        return f"{was} is outdated by {_when(fact.stating)} ({sure}): {difference(core.content, content)}."
    stated = f"Stated by {_when(fact.stating)}"
    if night.panel is None:
        return f"{stated}; grouped by likeness, without a model."
    stated += f", and lasting ({max(claim.lasting for claim in fact.stating):.0%} sure)."
    if fact.nearest is None:
        return f"{stated} Nothing in memory is close to it."
    node, chance = fact.nearest
    name = f"{'core' if isinstance(node, Core) else 'entry'} {ids.short(record_of(node).id)}"
    return f"{stated} The closest, {name}, is another fact ({chance:.0%} sure)."


def _context(fact: Fact) -> list[str]:
    briefs = {ids.short(claim.promoted_by) for claim in fact.stating if claim.promoted_by}
    older = [value for value in fact.values[:-1] if not any(isinstance(node, Core) for node in value)]
    return [
        *(f"A promote hint of brief {brief} matches it." for brief in sorted(briefs)),
        *([f"{len(older)} earlier value{'s go' if len(older) > 1 else ' goes'} into history."] if older else []),
    ]


def _doubts(fact: Fact) -> tuple[str, ...]:
    named = {ids.short(record_of(max(other.latest, key=order_of)).id): chance for other, chance in fact.doubts}
    return tuple(f"It may contradict {name} ({chance:.0%}); both are kept." for name, chance in named.items())


def _wording(night: Night, fact: Fact) -> tuple[Kind, Worded]:
    core, pending = fact.core, fact.pending
    if core and any(node is core for node in fact.latest):
        evidence = word.own_words(word.lead_of(fact.stating)) if fact.stating else text_of(fact.claims[-1])
        return "attach", Worded(evidence)
    if (
        pending
        and any(c.source() in pending.sources for c in fact.stating)
        and (pending.attempt > 1 or pending.kind == "verbatim" or pending.worded_by == "proposer")
    ):
        # Words that a critique or another author shaped outlive one more mention.
        return pending.kind, Worded(pending.content, pending.worded_by, pending.warnings)
    if marked := [claim for claim in fact.stating if claim.entry.verbatim]:
        return "verbatim", Worded(marked[0].text, "copy")
    return "supersede" if core else "new_core", word.statement(night, fact.stating)


def stamped(night: Night, proposal: Proposal) -> Proposal:
    return replace(proposal, model=night.model, prompt_version=night.prompt_version)


def compose(night: Night, fact: Fact) -> Proposal:
    kind, worded = _wording(night, fact)
    core, entry = fact.core, (fact.stating or fact.claims)[-1].entry
    rationale = [_evidence(night, fact, kind, worded.text), *_context(fact)]
    if kind == "supersede" or (night.settings.explain_all and kind != "verbatim"):
        quoted = [claim.entry.id for claim in fact.claims] + ([core.id] if core else [])
        rationale.append(word.reason(night, worded.text, quoted, core.content if core else None))
    lasting = 1.0 if kind == "attach" else max(claim.lasting for claim in fact.stating)
    topics = [claim.entry.topic for claim in fact.claims[::-1]] + [core.topic if core else None]
    proposal = Proposal(
        kind=kind,
        content=worded.text,
        scope=entry.scope,
        paths=entry.paths,
        topic=next(filter(None, topics), None),
        sources=_sources(fact),
        target_ids=(core.id,) if core else (),
        restated=word.restatement(night, core, fact.stating) if core and kind == "attach" else None,
        rationale=" ".join(filter(None, rationale)),
        confidence=round(fact.sureness * lasting, 3) if night.panel else None,
        signals={name: round(value, 3) for name, value in fact.signals.items()},
        warnings=tuple(dict.fromkeys(worded.warnings + _doubts(fact))),
        worded_by=worded.by,
        previous_id=fact.pending.id if fact.pending else None,
    )
    return stamped(night, proposal)
