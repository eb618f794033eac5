"""A stale operation's statement, aimed again at memory as it now is."""

from dataclasses import replace

from ...base.errors import BadReply, NotFound, Refused
from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent
from ...base.text.terms import equivalent
from ...memory.records import CARRIED, STATED, Core, Proposal, cores, drafts
from ...memory.store import ids
from ..night import Night
from ..sleep import revise
from ..sleep.compare import Comparison
from ..sleep.facts import BY_MODEL, OWN_WORDS, order_of
from ..sleep.rationale import difference
from . import targets
from .denial import Denial

_ADDS = 0.5
_UNREVISED = "It was a change to a core that no longer stands, so these are the entry's own words."


def _into_history(aimed: Proposal, core: Core) -> Proposal:
    latest = 1 + max((source.value for source in aimed.sources), default=STATED)
    return replace(
        aimed,
        kind="attach",
        sources=tuple(replace(source, value=source.value or latest) for source in aimed.sources),
        rationale=f"It conflicts with core {ids.short(core.id)}, which is newer, so it goes into history.",
    )


def by_descent(denial: Denial, proposal: Proposal) -> Proposal | None:
    """With no judge, what became of the target says where the statement belongs. None if it has no place."""
    night, alone = denial.night, _alone(denial, proposal)
    line = [core for core_id in proposal.target_ids for core in cores.line_from(night.ledger, core_id)]
    if not line:
        return alone
    core, moved_on = line[-1], line[0].status == "superseded"
    aimed = replace(alone, kind=proposal.kind, target_ids=(core.id,))
    if not holds(night, aimed) or (proposal.ends_at and not core.ends_at):
        return None if moved_on and proposal.kind == "attach" else alone
    name = ids.short(core.id)
    made_by = drafts.by_ids(night.ledger, [str(each.operation_id) for each in line[1:]])
    confirms = proposal.kind == "attach" and sum(op.kind == "merge" for op in made_by) == len(line) - 1
    stating = any(source.value == STATED for source in aimed.sources)
    if moved_on and stating and equivalent(proposal.content, core.content):
        return replace(aimed, kind="attach", rationale=f"It confirms core {name}.")
    if aimed.sources and not confirms and (not stating or denial.claims[-1].order < order_of(core)):
        return _into_history(aimed, core)
    if confirms or not moved_on:
        checked = "Check it against the core's new words."
        lost = absent(proposal.content, core.content) if proposal.restated else []
        if proposal.kind == "supersede":
            lost = phrases_only_in(core.content, proposal.content)
        return replace(aimed if moved_on else proposal, restated=None, dropped=tuple(lost), rationale=checked)
    if proposal.kind == "attach" and not stating:
        return None
    why = f"Check that it outdates core {name}. {difference(core.content, aimed.content)}"
    newer = replace(aimed, kind="supersede", dropped=tuple(phrases_only_in(core.content, aimed.content)), rationale=why)
    return newer if holds(night, newer) else None


def _is_revised(denial: Denial, proposal: Proposal) -> bool:
    """Whether its words are the old target's as a note changed them, and no reviewer has shaped them since."""
    is_as_drafted = all(each.text == proposal.content for each in (*denial.earlier, denial))
    return bool(proposal.extra.get(CARRIED) and denial.claims) and is_as_drafted


def _alone(denial: Denial, proposal: Proposal) -> Proposal:
    alone = replace(
        proposal,
        kind="new_core",
        target_ids=(),
        restated=None,
        dropped=(),
        sources=tuple(source for source in proposal.sources if source.value >= STATED),
        rationale="No current core states this fact.",
    )
    if not _is_revised(denial, proposal):
        return alone
    extra = proposal.extra | {CARRIED: False}
    return replace(alone, content=denial.claims[-1].text, worded_by=OWN_WORDS, warnings=(_UNREVISED,), extra=extra)


def _confirming(night: Night, aimed: Proposal, found: Comparison, core: Core) -> Proposal:
    why = f"It confirms core {ids.short(core.id)} ({found.chance('same'):.0%} sure)."
    if not absent(found.claim.text, core.content) and found.finding.share("adds") < _ADDS:
        return replace(aimed, rationale=why)
    if core.verbatim:
        raise BadReply("That one keeps its exact words.")
    text = revise.extended(night, found.claim, found.fact).text
    if equivalent(text, core.content):
        return replace(aimed, rationale=why)
    dropped = tuple(phrases_only_in(core.content, text))
    return replace(aimed, restated=text, dropped=dropped, rationale=f"{why} {difference(core.content, text)}")


def _outdating(night: Night, aimed: Proposal, found: Comparison, core: Core) -> Proposal:
    worded = revise.changed(night, found.claim, found.fact, found.finding)
    why = f"It outdates core {ids.short(core.id)} ({found.chance('changed'):.0%} sure)."
    is_revised = worded is not found.claim.worded and worded.by == BY_MODEL
    return replace(
        aimed,
        kind="supersede",
        content=worded.text,
        worded_by=worded.by,
        warnings=aimed.warnings + worded.warnings,
        dropped=tuple(phrases_only_in(core.content, worded.text)),
        rationale=f"{why} {difference(core.content, worded.text)}",
        extra=aimed.extra | {CARRIED: is_revised or bool(aimed.extra.get(CARRIED))},
    )


def by_meaning(denial: Denial, proposal: Proposal) -> Proposal | None:
    """The judge says where the statement belongs. None if it has no place."""
    if not denial.claims:
        return by_descent(denial, proposal)
    night, alone = denial.night, _alone(denial, proposal)
    claim = denial.claims[-1] if _is_revised(denial, proposal) else denial.stating(proposal.content)
    found = targets.placed(denial, claim, targets.faulted(denial))
    if found is None or found.fact.core is None:
        # Evidence for an outdated core is no new fact, whatever the judge makes of its successor.
        outdated = any(core.status == "superseded" for core in cores.by_ids(night.ledger, proposal.target_ids))
        return by_descent(denial, proposal) if outdated and proposal.kind == "attach" else alone
    core, sure = found.fact.core, found.chance(found.relation)
    warnings = tuple(warning for warning in alone.warnings if warning != _UNREVISED)
    aimed = replace(alone, kind="attach", target_ids=(core.id,), confidence=round(sure, 3), warnings=warnings)
    if found.relation == "changed" and claim.order < order_of(core):
        return _into_history(aimed, core)
    try:
        return (_confirming if found.relation == "same" else _outdating)(night, aimed, found, core)
    except BadReply:
        bears = "repeat part of" if found.relation == "same" else "contradict"
        return replace(alone, warnings=(f"It may {bears} core {ids.short(core.id)} ({sure:.0%}); both are kept.",))


def re_aimed(night: Night, proposal: Proposal) -> Proposal | None:
    """The same statement, for when its target is no longer what it was drafted against."""
    if proposal.kind == "retire":
        return None  # Its words are those of the core that has gone.
    return night.drafter.re_aim(Denial(night, drafts.operation(night.ledger, str(proposal.previous_id))), proposal)


def holds(night: Night, proposal: Proposal) -> bool:
    try:
        drafts.validate(night.ledger, proposal)
    except (Refused, NotFound):
        return False
    return True
