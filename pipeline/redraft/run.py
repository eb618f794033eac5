"""Redrafting all that waits: denied operations from their critiques, stale ones against memory as it is."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...base.errors import NotFound, PromptTooLong, Refused
from ...base.progress import tracked
from ...base.text.terms import equivalent
from ...memory.records import STATED, Core, Operation, Proposal, cores, drafts
from ...memory.records.entries import OPEN
from ...memory.review import verdicts
from ...memory.store import ids
from ...memory.store.ledger import AMONG
from ..night import Claim, Night, order_of
from ..reports import RedraftReport
from ..sleep import word
from ..sleep.compose import difference, stamped
from . import nearby, repairs, targets
from .denial import Denial

_NOTHING_BETTER = "so this is the terminal attempt: edit it as you approve, or deny it for good."
_OUTDATED = "Its operation was withdrawn, as the core that it confirmed is outdated."


@dataclass(frozen=True)
class _Answer:
    operation: Operation
    proposals: list[Proposal]
    attempt: int
    terminal: bool
    if_withdrawn: str = "Its operation was withdrawn, as the critique asked."


def _is_repeat(denial: Denial, proposal: Proposal) -> bool:
    return any(
        (old.kind, old.target_ids, old.restated) == (proposal.kind, proposal.target_ids, proposal.restated)
        and (equivalent(old.content, proposal.content) or (old.kind == "attach" and old.sources == proposal.sources))
        for old in (each.operation for each in (*denial.earlier, denial))
    )


def _repaired(denial: Denial) -> list[Proposal] | None:
    for repair in denial.repairs:
        proposals = repairs.carry_out(denial, repair)
        if proposals is not None and not (len(proposals) == 1 and _is_repeat(denial, proposals[0])):
            chance = denial.chances[repair]
            reading = f"The critique was read as: {repair.replace('_', ' ')} ({chance:.0%} sure)."
            return [
                replace(
                    proposal,
                    confidence=round(chance, 3),
                    rationale=" ".join(
                        [
                            reading,
                            proposal.rationale,
                            word.reason(denial.night, proposal.content, denial.quoted, denial.text, denial.critique),
                        ]
                    ).strip(),
                )
                for proposal in proposals
            ]
    return None


def _into_history(aimed: Proposal, core: Core) -> Proposal:
    latest = 1 + max((source.value for source in aimed.sources), default=STATED)
    return replace(
        aimed,
        kind="attach",
        sources=tuple(replace(source, value=source.value or latest) for source in aimed.sources),
        rationale=f"It conflicts with core {ids.short(core.id)}, which is newer, so it goes into history.",
    )


def _line_from(night: Night, core_id: str) -> list[Core]:
    """The core, and then each core that took the last one's place."""
    line = cores.by_ids(night.ledger, [core_id])
    while line and (successor := line[-1].superseded_by) and all(core.id != successor for core in line):
        if not (found := cores.by_ids(night.ledger, [successor])):
            break
        line += found
    return line


def _by_descent(denial: Denial, proposal: Proposal, alone: Proposal) -> Proposal | None:
    """With no judge, what became of the target says where the statement belongs. None if it has no place."""
    night = denial.night
    if not (line := [core for core_id in proposal.target_ids for core in _line_from(night, core_id)]):
        return alone
    core, moved_on = line[-1], line[0].status == "superseded"
    aimed = replace(alone, kind=proposal.kind, target_ids=(core.id,))
    if not _holds(night, aimed):
        return None if moved_on and proposal.kind == "attach" else alone
    name = ids.short(core.id)
    made_by = drafts.operations(night.ledger, f"operations.id {AMONG}", [each.operation_id for each in line[1:]])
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
    newer = replace(aimed, kind="supersede", rationale=f"Check that it outdates core {name}: {change}.")
    return newer if _holds(night, newer) else None


def _re_aimed(night: Night, proposal: Proposal) -> Proposal | None:
    """The same statement, for when its target is no longer what it was drafted against."""
    denial = Denial(night, drafts.operation(night.ledger, str(proposal.previous_id)))
    alone = replace(
        proposal,
        kind="new_core",
        target_ids=(),
        restated=None,
        sources=tuple(source for source in proposal.sources if source.value >= STATED),
        rationale="No current core states this fact.",
    )
    if night.panel is None or not denial.claims:
        return _by_descent(denial, proposal, alone)
    claim = Claim(denial.claims[-1].entry, proposal.content)
    found = nearby.placed(night, denial.operation, claim, targets.faulted(denial))
    if found is None or not isinstance(found.node, Core):
        # Evidence for an outdated core is no new fact, whatever the judge makes of its successor.
        outdated = any(core.status == "superseded" for core in cores.by_ids(night.ledger, proposal.target_ids))
        return _by_descent(denial, proposal, alone) if outdated and proposal.kind == "attach" else alone
    name, sure = ids.short(found.node.id), found.chance(found.relation)
    aimed = replace(alone, kind="attach", target_ids=(found.node.id,), confidence=round(sure, 3))
    if found.relation == "same":
        return replace(aimed, rationale=f"It confirms core {name} ({sure:.0%} sure).")
    if claim.order >= order_of(found.node):
        change = difference(found.node.content, proposal.content)
        return replace(aimed, kind="supersede", rationale=f"It outdates core {name} ({sure:.0%} sure): {change}.")
    return _into_history(aimed, found.node)


def _holds(night: Night, proposal: Proposal) -> bool:
    try:
        drafts.validate(night.ledger, proposal)
    except (Refused, NotFound):
        return False
    return True


def _answer(night: Night, operation: Operation) -> _Answer:
    same = drafts.as_proposal(operation)
    if operation.status == "stale":
        fresh = _re_aimed(night, same)
        again = [replace(fresh, rationale=f"{operation.note} {fresh.rationale}")] if fresh else []
        return _Answer(operation, again, operation.attempt, operation.terminal, _OUTDATED)
    why = "Without a model no critique can be read,"
    try:
        proposals = _repaired(Denial(night, operation)) if night.panel else None
        why = "Nothing better than the denied operation was found," if night.panel else why
    except PromptTooLong:
        proposals, why = None, "It is too long for the model's context,"
    attempt = operation.attempt + 1
    if proposals is None:
        proposals, attempt = (
            [replace(same, confidence=None, rationale=f"{why} {_NOTHING_BETTER}")],
            max(attempt, night.settings.max_attempts),
        )
    placed = list(filter(None, (p if _holds(night, p) else _re_aimed(night, p) for p in proposals)))
    answer = _Answer(operation, placed, attempt, attempt >= night.settings.max_attempts)
    return replace(answer, if_withdrawn=_OUTDATED) if proposals else answer


def _submit(night: Night, answers: list[_Answer]) -> RedraftReport:
    ledger, withdrawn, submitted = night.ledger, [], []
    groups: dict[tuple[str, int, bool], list[Proposal]] = defaultdict(list)
    for answer in answers:
        # It may have been rejected, or its new target changed, while the model was thinking.
        waits = ledger.value("SELECT awaits_redraft FROM operations WHERE id = ?", answer.operation.id)
        if waits and not answer.proposals:
            withdrawn.append(verdicts.close(ledger, answer.operation, "withdrawn", answer.if_withdrawn))
        elif waits and all(_holds(night, proposal) for proposal in answer.proposals):
            chain_id = ledger.value("SELECT chain_id FROM drafts WHERE id = ?", answer.operation.draft_id)
            groups[chain_id, answer.attempt, answer.terminal] += [stamped(night, p) for p in answer.proposals]
    for (chain_id, attempt, terminal), proposals in sorted(groups.items(), key=lambda group: group[0][1]):
        submitted.append(
            drafts.submit(
                ledger,
                proposals,
                source="redraft",
                chain_id=chain_id,
                attempt=attempt,
                terminal=terminal,
                sleep_id=night.sleep_id,
            )
        )
    return RedraftReport(drafts=tuple(submitted), withdrawn=tuple(withdrawn))


def redraft(night: Night) -> RedraftReport:
    """The caller is `alone`."""
    waiting = drafts.operations(night.ledger, f"{OPEN} AND awaits_redraft")
    answers = [
        _answer(night, operation)
        for operation in tracked(waiting, "redrafting", night.progress)
        if operation is waiting[0] or not night.is_over
    ]
    with night.ledger.transaction():
        return _submit(night, answers)
