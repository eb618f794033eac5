"""A stale operation's statement, aimed again at memory as it now is."""

from dataclasses import replace

from ...base.errors import BadReply, NotFound, Refused
from ...base.text.diffs import phrases_only_in
from ...base.text.terms import equivalent
from ...memory.records import STATED, Core, Proposal, cores, drafts
from ...memory.store import ids
from ..night import Night
from ..sleep import revise
from ..sleep.facts import order_of
from ..sleep.rationale import difference
from . import targets
from .denial import Denial


def _into_history(aimed: Proposal, core: Core) -> Proposal:
    latest = 1 + max((source.value for source in aimed.sources), default=STATED)
    return replace(
        aimed,
        kind="attach",
        sources=tuple(replace(source, value=source.value or latest) for source in aimed.sources),
        rationale=f"It conflicts with core {ids.short(core.id)}, which is newer, so it goes into history.",
    )


def _by_descent(denial: Denial, proposal: Proposal, alone: Proposal) -> Proposal | None:
    """With no judge, what became of the target says where the statement belongs. None if it has no place."""
    night = denial.night
    line = [core for core_id in proposal.target_ids for core in cores.line_from(night.ledger, core_id)]
    if not line:
        return alone
    core, moved_on = line[-1], line[0].status == "superseded"
    aimed = replace(alone, kind=proposal.kind, target_ids=(core.id,))
    if not holds(night, aimed):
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
        return replace(aimed if moved_on else proposal, restated=None, rationale=checked)
    if proposal.kind == "attach" and not stating:
        return None
    change = difference(core.content, proposal.content)
    newer = replace(aimed, kind="supersede", rationale=f"Check that it outdates core {name}. {change}")
    return newer if holds(night, newer) else None


def re_aimed(night: Night, proposal: Proposal) -> Proposal | None:
    """The same statement, for when its target is no longer what it was drafted against."""
    denial = Denial(night, drafts.operation(night.ledger, str(proposal.previous_id)))
    alone = replace(
        proposal,
        kind="new_core",
        target_ids=(),
        restated=None,
        dropped=(),
        sources=tuple(source for source in proposal.sources if source.value >= STATED),
        rationale="No current core states this fact.",
    )
    if night.panel is None or not denial.claims:
        return _by_descent(denial, proposal, alone)
    # A revised statement has the old target's words in it, so it is the note that is judged anew.
    is_revised = proposal.extra.get("carried") and denial.operation.attempt == 1
    claim = denial.claims[-1] if is_revised else denial.stating(proposal.content)
    found = targets.placed(denial, claim, targets.faulted(denial))
    if found is None or found.fact.core is None:
        # Evidence for an outdated core is no new fact, whatever the judge makes of its successor.
        outdated = any(core.status == "superseded" for core in cores.by_ids(night.ledger, proposal.target_ids))
        return _by_descent(denial, proposal, alone) if outdated and proposal.kind == "attach" else alone
    core, sure = found.fact.core, found.chance(found.relation)
    aimed = replace(alone, kind="attach", target_ids=(core.id,), confidence=round(sure, 3))
    if found.relation == "same":
        return replace(aimed, rationale=f"It confirms core {ids.short(core.id)} ({sure:.0%} sure).")
    if claim.order < order_of(core):
        return _into_history(aimed, core)
    try:
        text = revise.changed(night, claim, found.fact, found.finding).text
    except BadReply:
        return replace(alone, warnings=(f"It may contradict core {ids.short(core.id)} ({sure:.0%}); both are kept.",))
    why = f"It outdates core {ids.short(core.id)} ({sure:.0%} sure). {difference(core.content, text)}"
    return replace(
        aimed, kind="supersede", content=text, dropped=tuple(phrases_only_in(core.content, text)), rationale=why
    )


def holds(night: Night, proposal: Proposal) -> bool:
    try:
        drafts.validate(night.ledger, proposal)
    except (Refused, NotFound):
        return False
    return True
