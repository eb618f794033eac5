"""Each repair, carried out. One that cannot be gives None, and the next likeliest is tried."""

from dataclasses import replace

from ...base.text.terms import content_terms, equivalent, overlap
from ...memory.records import STATED, Core, Kind, Proposal, cores, drafts
from ...memory.store import ids
from ..night import Claim, order_of
from ..sleep import check, word
from ..sleep.compose import difference
from ..sleep.word import Worded
from . import demands, divide, nearby, rewrite, targets
from .denial import Denial


def _next(denial: Denial, kind: Kind, worded: Worded, target: Core | None, why: str) -> Proposal:
    operation = denial.operation
    same_target = kind == operation.kind and operation.target_id == (target and target.id)
    return drafts.as_proposal(
        operation,
        kind=kind,
        content=worded.text,
        worded_by=worded.by,
        warnings=worded.warnings,
        restated=None,
        target_ids=(target.id,) if target else (),
        sources=tuple(source for source in operation.sources if same_target or source.value >= STATED),
        rationale=why,
    )


def _statement(denial: Denial) -> Worded:
    """The words for a change of kind: the denied ones, unless they were an attach's mere evidence or unfounded."""
    operation = denial.operation
    founded = not check.invention(
        operation.content, [*denial.notes, *(each.critique for each in denial.earlier)], new_words=99
    )
    keep = not denial.claims or denial.earlier or (operation.kind != "attach" and founded)
    return Worded(operation.content, operation.worded_by) if keep else word.statement(denial.night, denial.claims)


def _as_claim(denial: Denial) -> Claim | None:
    return Claim(denial.claims[-1].entry, word.lead_of(denial.claims).text) if denial.claims else None


def _aimed(denial: Denial, repair: str) -> Proposal | None:
    operation, claim = denial.operation, _as_claim(denial)
    excluded = targets.faulted(denial) - {core.id for core in denial.named.values()}
    chosen = claim and targets.choose(
        denial, claim, excluded | set(operation.target_ids if repair == "retarget" else ())
    )
    if not chosen:
        return None
    core, finding = chosen
    kind: Kind = "attach" if repair == "to_attach" else "supersede"
    if repair == "retarget":
        by_judge: Kind = "attach" if finding.chances["same"] > finding.chances["changed"] else "supersede"
        kind = (
            operation.kind
            if (operation.target_id and finding.chances[finding.answer] < 0.9)
            or (finding.answer == "different" and operation.target_id)
            else by_judge
        )
    if kind == "attach":
        evidence = Worded(operation.content, operation.worded_by)
        return _next(denial, kind, evidence, core, f"It is now evidence for core {ids.short(core.id)}.")
    worded = _statement(denial)
    return _next(
        denial,
        kind,
        worded,
        core,
        f"It now supersedes core {ids.short(core.id)}: {difference(core.content, worded.text)}.",
    )


def _verbatim(denial: Denial) -> Proposal | None:
    if not denial.claims:
        return None
    asked = content_terms(denial.critique)
    entry = max(
        (c.entry for c in denial.claims),
        key=lambda e: (e.verbatim, len(asked & content_terms(e.content)), overlap(e.content, denial.text)),
    )
    return _next(
        denial,
        "verbatim",
        Worded(entry.content, "copy"),
        None,
        f"It now copies entry {ids.short(entry.id)} word for word.",
    )


def _split(denial: Denial) -> list[Proposal] | None:
    night, operation, groups = denial.night, denial.operation, divide.divide(denial)
    if len(groups) < 2:
        return None
    aims: dict[int, tuple[Kind, Core]] = {}
    for core in cores.by_ids(night.ledger, operation.target_ids):
        fits = [nearby.compared(night, group[0], core) for group in groups]
        aims[max(range(len(groups)), key=lambda i: fits[i][0] - fits[i][1].chances["different"])] = (
            operation.kind,
            core,
        )
    proposals = []
    for number, group in enumerate(groups):
        taken = targets.faulted(denial) | {core.id for _, core in aims.values()}
        found = None if number in aims else nearby.placed(night, operation, group[0], taken)
        if (
            found
            and isinstance(found.node, Core)
            and (found.relation == "same" or group[-1].order >= order_of(found.node))
        ):
            aims[number] = ("attach" if found.relation == "same" else "supersede", found.node)
        kind: Kind = aims[number][0] if number in aims else "new_core"
        target = aims[number][1] if number in aims else None
        worded = Worded(word.own_words(group[0])) if kind == "attach" else word.statement(night, group)
        proposal = _next(denial, kind, worded, target, f"It is fact {number + 1} of the {len(groups)} in its sources.")
        history = [s for s in proposal.sources if s.value != STATED] if number == min(aims, default=0) else []
        proposals.append(replace(proposal, sources=(*(claim.source() for claim in group), *history)))
    return proposals


def _reworded(denial: Denial, repair: str) -> Proposal | None:
    operation, worded = denial.operation, rewrite.rewrite(denial, repair, rewrite.all_demands(denial, repair))
    target = next(iter(cores.by_ids(denial.night.ledger, operation.target_ids)), None)
    if operation.restated and target:
        proposal = _next(
            denial, "attach", Worded(operation.content, operation.worded_by), target, "The core keeps its words."
        )
        changes = worded and not equivalent(worded.text, target.content)
        return (
            replace(proposal, restated=worded.text, rationale="The rewording is new.")
            if worded and changes
            else proposal
        )
    if worded is None:
        return None
    change = difference(denial.text, worded.text).replace("the core", "the denied statement")
    kind: Kind = "new_core" if operation.kind == "verbatim" else operation.kind
    return _next(denial, kind, worded, target, f"It is reworded: {change}.")


def _with_wording_repairs(denial: Denial, proposal: Proposal) -> Proposal:
    """A critique may ask for another kind or target, and for other words too."""
    asked = [repair for repair, _ in denial.further_repairs if repair in demands.WORDING_REPAIRS[:-1]]
    if asked and proposal.kind in ("new_core", "supersede"):
        demand = rewrite.all_demands(denial, "reword")
        if demand.shortfall(proposal.content) and (worded := rewrite.rewrite(denial, asked[0], demand)):
            return replace(proposal, content=worded.text, worded_by=worded.by)
    return proposal


def carry_out(denial: Denial, repair: str) -> list[Proposal] | None:
    """An empty list is a withdrawal."""
    if repair == "withdraw":
        return []
    if repair == "split":
        return _split(denial)
    if repair in demands.WORDING_REPAIRS:
        proposal = _reworded(denial, repair)
        return [proposal] if proposal else None
    if repair == "to_new_core":
        proposal = _next(denial, "new_core", _statement(denial), None, "It now stands alone, and changes no core.")
    else:
        proposal = _verbatim(denial) if repair == "to_verbatim" else _aimed(denial, repair)
    return [_with_wording_repairs(denial, proposal)] if proposal else None
