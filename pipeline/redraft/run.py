"""Redrafting all that waits: denied operations from their critiques, stale ones against memory as it is."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...base.errors import BadReply
from ...base.progress import tracked
from ...memory.records import Operation, Proposal, drafts
from ...memory.review import verdicts
from ..drafters import Mechanical
from ..night import Night
from ..reports import RedraftReport
from ..sleep.compose import stamped
from ..sleep.facts import why_it_failed
from . import stale
from .denial import Denial

_TERMINAL = "This is the terminal attempt, unchanged: edit it as you approve, or deny it for good."
_OUTDATED = "Its operation was withdrawn, as the core that it was aimed at is outdated."


@dataclass(frozen=True)
class _Answer:
    operation: Operation
    proposals: list[Proposal]
    attempt: int
    terminal: bool
    if_withdrawn: str = "Its operation was withdrawn, as the critique asked."


def _placed(night: Night, operation: Operation, proposals: list[Proposal]) -> list[Proposal]:
    """Memory may have changed since the denial."""
    found = []
    for proposal in proposals:
        is_overtaken = operation.status == "stale" and proposal.target_ids == operation.target_ids
        is_sound = stale.holds(night, proposal) and not (is_overtaken and proposal.kind == "supersede")
        found.append(proposal if is_sound else stale.re_aimed(night, proposal))
    return [proposal for proposal in found if proposal]


def _unchanged(night: Night, operation: Operation, why: str) -> _Answer:
    rationale = f"Nothing better than the denied operation was found. {why} {_TERMINAL}"
    same = drafts.as_proposal(operation, confidence=None, rationale=rationale)
    attempt = max(operation.attempt + 1, night.settings.max_attempts)
    return _Answer(operation, _placed(night, operation, [same]), attempt, True, _OUTDATED)


def _answer(night: Night, operation: Operation) -> _Answer:
    if operation.status == "stale" and not operation.critique:
        fresh = stale.re_aimed(night, drafts.as_proposal(operation))
        again = [replace(fresh, rationale=f"{operation.note} {fresh.rationale}")] if fresh else []
        return _Answer(operation, again, operation.attempt, operation.terminal, _OUTDATED)
    try:
        proposals = night.drafter.repair(Denial(night, operation))
    except BadReply as fault:
        return _unchanged(night, operation, str(fault))
    attempt = operation.attempt + 1
    answer = _Answer(operation, _placed(night, operation, proposals), attempt, attempt >= night.settings.max_attempts)
    return replace(answer, if_withdrawn=_OUTDATED) if proposals else answer


def _answer_alone(night: Night, operation: Operation) -> _Answer | None:
    """One odd critique must never stop a sleep. Without the models, the operation goes back to its reviewer."""
    try:
        return _answer(night, operation)
    except Exception as error:  # noqa: BLE001
        why = why_it_failed(error)
    try:
        answer = _unchanged(replace(night, drafter=Mechanical()), operation, why)
    except Exception as error:  # noqa: BLE001
        drafts.set_failure(night.ledger, operation.id, why_it_failed(error))
        return None
    return replace(answer, proposals=[drafts.with_failure(proposal, why) for proposal in answer.proposals])


def _submit(night: Night, answers: list[_Answer]) -> RedraftReport:
    ledger, withdrawn, submitted = night.ledger, [], []
    groups: dict[tuple[str, int, bool], list[Proposal]] = defaultdict(list)
    for answer in answers:
        # It may have been rejected, or its new target changed, while the model was thinking.
        waits = any(each.awaits_redraft for each in drafts.by_ids(ledger, [answer.operation.id]))
        if waits and not answer.proposals:
            withdrawn.append(verdicts.close(ledger, answer.operation, "withdrawn", answer.if_withdrawn))
        elif waits and all(stale.holds(night, proposal) for proposal in answer.proposals):
            chain_id = drafts.chain_of(ledger, answer.operation)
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
    waiting = drafts.awaiting_redraft(night.ledger)
    answers = [
        _answer_alone(night, operation)
        for operation in tracked(waiting, "redrafting", night.progress)
        if operation is waiting[0] or not night.is_over
    ]
    with night.ledger.transaction():
        return _submit(night, [answer for answer in answers if answer])
