"""Each repair, carried out. One that cannot be raises BadReply."""

from contextlib import suppress
from dataclasses import replace

from ...base.errors import BadReply
from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent
from ...base.text.terms import content_terms, equivalent, overlap, share
from ...memory.records import STATED, Core, Kind, Proposal, Source, cores, drafts
from ...memory.store import ids
from ..ask.judge import Finding
from ..sleep import relate, revise
from ..sleep.distil import distil, part_stating
from ..sleep.facts import Claim, Fact, Value, Worded
from ..sleep.rationale import difference
from . import targets
from .denial import Denial
from .reading import AIMING, WORDING
from .rewrite import rewrite

_SURE_OF_KIND = 0.9
_IN_PART = Finding({"same": 0.0, "changed": 1.0, "different": 0.0}, {}, {"amends": 1.0})


class NoCoreFits(BadReply):
    pass


def _sources(denial: Denial, *, same_target: bool) -> tuple[Source, ...]:
    sources = denial.operation.sources
    if same_target:
        return sources
    kept = [source for source in sources if source.value >= STATED]
    if not kept or any(source.value == STATED for source in kept):
        return tuple(kept)
    # All of it was to go into history, so the latest of that is what it now states.
    latest = max(source.value for source in kept)
    return tuple(replace(source, value=STATED) if source.value == latest else source for source in kept)


def _next(denial: Denial, kind: Kind, worded: Worded, target: Core | None, why: str) -> Proposal:
    operation = denial.operation
    same_target = kind == operation.kind and operation.target_id == (target and target.id)
    replaces = target.content if target and kind == "supersede" else ""
    is_carried = share(content_terms(worded.text) & content_terms(replaces), content_terms(" ".join(denial.notes))) < 1
    return drafts.as_proposal(
        operation,
        kind=kind,
        content=worded.text,
        worded_by=worded.by,
        warnings=worded.warnings,
        dropped=tuple(phrases_only_in(replaces, worded.text)),
        restated=None,
        target_ids=(target.id,) if target else (),
        sources=_sources(denial, same_target=same_target),
        rationale=why,
        extra=operation.extra | {"carried": is_carried},
    )


def _superseding(core: Core, text: str) -> str:
    return f"It now supersedes core {ids.short(core.id)}. {difference(core.content, text)}"


def _restating(attach: Proposal, core: Core, text: str) -> Proposal:
    dropped = (*phrases_only_in(core.content, text), *absent(attach.content, text))
    return replace(attach, restated=None if equivalent(text, core.content) else text, dropped=dropped)


def _distilled(denial: Denial, claim: Claim) -> Worded:
    read = replace(claim, reading=relate.kind(denial.night, claim.quote, denial.quoted))
    found = distil(denial.night, read)
    return found[0].worded if len(found) == 1 else claim.worded


def _statement(denial: Denial) -> Worded:
    """The denied words, unless they hold what only the old target said, or were an attach's mere evidence."""
    operation = denial.operation
    is_founded = not absent(operation.content, " ".join([*denial.notes, *(each.critique for each in denial.earlier)]))
    if not denial.claims or (is_founded and (denial.earlier or operation.kind != "attach")):
        return Worded(operation.content, operation.worded_by)
    return _distilled(denial, denial.claims[-1])


def _aimed(denial: Denial, repair: str) -> Proposal:
    operation = denial.operation
    if not denial.claims:
        raise BadReply("It cites no entry to aim elsewhere.")
    is_elsewhere = repair in ("retarget", f"to_{operation.kind}")
    excluded = targets.faulted(denial) - {core.id for core in denial.named.values()}
    claim = replace(denial.claims[-1], worded=_statement(denial))
    found = targets.choose(denial, claim, excluded | set(operation.target_ids if is_elsewhere else ()))
    if found is None or found.fact.core is None:
        raise NoCoreFits("No other core fits it.")
    if repair == "retarget" and denial.target is None and targets.is_unrelated(denial, found):
        raise NoCoreFits("No core fits it.")
    core, name = found.fact.core, ids.short(found.fact.core.id)
    attaches = repair in ("to_attach", "merge")
    if repair == "retarget":
        is_sure = max(found.chance("same"), found.chance("changed")) >= _SURE_OF_KIND or not operation.target_id
        attaches = found.chance("same") > found.chance("changed") if is_sure else operation.kind == "attach"
    if not attaches:
        worded = claim.worded
        with suppress(BadReply):
            worded = revise.changed(denial.night, claim, found.fact, found.finding)
        return _next(denial, "supersede", worded, core, _superseding(core, worded.text))
    proposal = _next(denial, "attach", claim.worded, core, f"It is now evidence for core {name}.")
    if repair != "merge" and not absent(claim.text, core.content):
        return proposal
    try:
        merged = revise.extended(denial.night, claim, found.fact).text
    except BadReply:
        if repair == "merge":
            raise
        return replace(proposal, dropped=tuple(absent(claim.text, core.content)))
    why = f"{proposal.rationale} {difference(core.content, merged)}"
    return _restating(replace(proposal, rationale=why), core, merged)


def _verbatim(denial: Denial) -> Proposal:
    if not denial.claims:
        raise BadReply("It cites no entry to copy.")
    cited = [claim.entry for claim in denial.claims]
    entry = max(cited, key=lambda e: (e.verbatim, overlap(e.content, denial.critique), overlap(e.content, denial.text)))
    why = f"It now copies entry {ids.short(entry.id)} word for word."
    return _next(denial, "verbatim", Worded(entry.content, "copy"), None, why)


def _retired(denial: Denial) -> Proposal:
    core = next(iter(denial.named_others), denial.target)
    if core is None:
        raise BadReply("It names no core to retire.")
    proposal = _next(denial, "retire", Worded(core.content, "copy"), core, f"It now retires core {ids.short(core.id)}.")
    return replace(proposal, dropped=(core.content,))


def _standing_alone(denial: Denial) -> list[Proposal]:
    """Either the target is still true, or one of the earlier values that were to go into history."""
    history = [source for source in denial.operation.sources if source.value > STATED]
    meant = max(history, key=lambda source: targets.pointed_at(denial, source.quote), default=None)
    target = denial.target
    is_all_history = len(history) == len(denial.operation.sources)
    if (
        meant is None
        or is_all_history
        or (target and targets.pointed_at(denial, target.content) >= targets.pointed_at(denial, meant.quote))
    ):
        return [_next(denial, "new_core", _statement(denial), None, "It now stands alone, and changes no core.")]
    kept = tuple(source for source in denial.operation.sources if source.value != meant.value)
    freed = tuple(Source(source.entry_id, source.quote) for source in history if source.value == meant.value)
    alone = _next(denial, "new_core", Worded(meant.quote), None, "It was to go into history, and now stays true.")
    rest = drafts.as_proposal(denial.operation, sources=kept, rationale="It is as it was, less one line of history.")
    return [rest, replace(alone, sources=freed)]


def _split(denial: Denial, statements: list[Worded]) -> list[Proposal]:
    """The likest statement keeps the target, and the judge places the others."""
    operation, target = denial.operation, denial.target
    keeper = max(
        statements, key=lambda each: relate.likeness(denial.night, each.text, target.content if target else "")
    )
    texts = [each.text for each in statements]
    proposals = []
    for number, worded in enumerate(statements, start=1):
        why = f"It is fact {number} of the {len(statements)} in its sources."
        if target and worded is keeper:
            proposal = _next(denial, operation.kind, worded, target, why)
        else:
            proposal = _next(denial, "new_core", worded, None, why)
        closest = max((overlap(source.quote, worded.text) for source in proposal.sources), default=0)
        own = [s for s in proposal.sources if s.value == STATED and overlap(s.quote, worded.text) >= closest / 2]
        own = [replace(s, quote=part_stating(s.quote, worded.text, texts)) for s in own]
        history = [s for s in proposal.sources if s.value != STATED and worded is keeper]
        proposals.append(replace(proposal, sources=(*own, *history)))
    return proposals


def _rewritten(denial: Denial, repair: str) -> list[Worded]:
    """What is missing from a supersede may be the rest of its core, which a revision keeps."""
    try:
        return rewrite(denial, repair)
    except BadReply:
        target = denial.target
        if repair != "add" or denial.operation.kind != "supersede" or not (target and denial.claims):
            raise
        if not content_terms(denial.critique) & content_terms(target.content) - content_terms(denial.text):
            raise
        fact = Fact([Value.of(target)], drafted_in=(denial.operation.id,))
        return [revise.changed(denial.night, denial.stating(denial.text), fact, _IN_PART)]


def _reworded(denial: Denial, repair: str) -> list[Proposal]:
    operation, target = denial.operation, denial.target
    worded, *more = _rewritten(denial, repair)
    if more and not operation.restated:
        return _split(denial, [worded, *more])
    text = " ".join(each.text for each in (worded, *more))
    why = f"It is reworded. {difference(denial.text, text)}"
    if operation.restated and target:
        proposal = _next(denial, "attach", Worded(operation.content, operation.worded_by), target, why)
        return [_restating(proposal, target, text)]
    return [_next(denial, "new_core" if operation.kind == "verbatim" else operation.kind, worded, target, why)]


def carry_out(denial: Denial, repair: str) -> list[Proposal]:
    """An empty list is a withdrawal."""
    if repair in WORDING:
        return _reworded(denial, repair)
    if repair in AIMING:
        return [_aimed(denial, repair)]
    if repair == "to_new_core":
        return _standing_alone(denial)
    if repair == "withdraw":
        return []
    return [_verbatim(denial) if repair == "to_verbatim" else _retired(denial)]


def carry_out_both(denial: Denial, wording: str, other: str) -> list[Proposal]:
    """Another kind or target, with the new words if there are any."""
    proposals = carry_out(denial, other)
    if len(proposals) == 1 and proposals[0].kind in ("new_core", "supersede"):
        with suppress(BadReply):
            aimed, written = proposals[0], rewrite(denial, wording)
            worded = Worded(" ".join(each.text for each in written), written[0].by)
            target = next(iter(cores.by_ids(denial.night.ledger, aimed.target_ids)), None)
            why = _superseding(target, worded.text) if target else aimed.rationale
            return [_next(denial, aimed.kind, worded, target, why)]
    return proposals
