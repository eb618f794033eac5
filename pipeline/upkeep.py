"""Making room in a budgeted file that overflows: shorter and merged wordings, drafted for review."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ..base.errors import BadPrompt, BadReply
from ..base.text.diffs import phrases_only_in
from ..base.text.sentences import sentences
from ..base.text.terms import content_terms, numbers, overlap
from ..memory.exporting import budgets, links, markdown
from ..memory.exporting.budgets import BudgetedFile
from ..memory.exporting.marks import digest
from ..memory.records import Core, Proposal, cores, drafts, reviewed
from ..memory.review import rewording
from .night import Night
from .sleep import check
from .sleep.compose import stamped
from .sleep.facts import BY_MODEL, OWN_WORDS

SOURCE = "upkeep"
_MOST_WAITING, _MOST_MERGES, _MOST_REWORDINGS = 20, 10, 30
_RELATED = 0.25
_WORTH_REVIEWING = 8
"""Characters saved."""


def _saving(targets: Sequence[Core], text: str) -> int:
    return sum(map(budgets.size, targets)) - len(markdown.item(text, targets[0].paths))


def _loses_nothing(night: Night, targets: Sequence[Core], text: str) -> None:
    """The new words and the old must each follow from the other."""
    facts, quoted = [core.content for core in targets], [core.id for core in targets]
    check.invents_nothing(text, facts)
    check.follows(night.asker, text, facts, quoted)
    for fact in facts:
        check.keeps_literals(text, fact)
        if rewording.inverts(fact, text):
            raise BadReply("It flips the meaning.")
        check.follows(night.asker, fact, [text], quoted)


def _by_model(night: Night, targets: Sequence[Core]) -> str | None:
    if not night.uses("wording"):
        return None
    facts, quoted = [core.content for core in targets], [core.id for core in targets]
    template, values = ("shorten", {"fact": facts[0]}) if len(facts) == 1 else ("merge", {"facts": facts})
    try:
        text = " ".join(night.asker.statements(template, facts, quoted, **values))
        _loses_nothing(night, targets, text)
    except (BadReply, BadPrompt):
        return None
    return text if _saving(targets, text) >= _WORTH_REVIEWING else None


def _proposal(file: BudgetedFile, targets: Sequence[Core], text: str, by: str) -> Proposal:
    return Proposal(
        kind="merge" if len(targets) > 1 else "reword",
        content=text,
        scope=file.scope,
        paths=targets[0].paths,
        topic=targets[0].topic,
        target_ids=tuple(core.id for core in targets),
        rationale=f"{file.name} is full at {file.budget:,} characters, and this saves {_saving(targets, text)}.",
        dropped=tuple(phrases_only_in(" ".join(core.content for core in targets), text)),
        worded_by=by,
    )


def _merged(night: Night, file: BudgetedFile, pair: Sequence[Core]) -> Proposal | None:
    shorter, longer = sorted((core.content for core in pair), key=len)
    if set(sentences(f"{shorter} ")) <= set(sentences(f"{longer} ")):
        return _proposal(file, pair, longer, OWN_WORDS)
    text = _by_model(night, pair)
    return _proposal(file, pair, text, BY_MODEL) if text else None


def _shortened(night: Night, file: BudgetedFile, core: Core) -> Proposal | None:
    text = _by_model(night, [core])
    return _proposal(file, [core], text, BY_MODEL) if text else None


def _may_merge(first: Core, second: Core) -> bool:
    """Two cores that differ only in a number may contradict each other, which a merge would hide."""
    differing = content_terms(first.content) ^ content_terms(second.content)
    only_numbers = bool(differing) and all(numbers(term) for term in differing)
    hold_alike = (first.paths, first.ends_at) == (second.paths, second.ends_at)
    return hold_alike and not only_numbers and overlap(first.content, second.content) >= _RELATED


def _proposals(night: Night, file: BudgetedFile, free: list[Core]) -> Iterator[Proposal]:
    used: set[str] = set()
    pairs = [pair for pair in combinations(free, 2) if _may_merge(*pair)]
    for pair in sorted(pairs, key=lambda pair: -overlap(pair[0].content, pair[1].content))[:_MOST_MERGES]:
        if night.is_over or used & {core.id for core in pair}:
            continue
        merged = _merged(night, file, pair)
        if merged:
            used.update(merged.target_ids)
            yield merged
    for core in sorted((core for core in free if core.id not in used), key=budgets.size)[::-1][:_MOST_REWORDINGS]:
        shortened = None if night.is_over else _shortened(night, file, core)
        if shortened:
            yield shortened


def _tend(night: Night, file: BudgetedFile) -> None:
    ledger = night.ledger
    waiting = budgets.waiting(ledger, file, _MOST_WAITING)
    needed = file.used + sum(map(budgets.size, waiting)) - file.budget
    state = digest(file.budget, sorted((core.id, core.version) for core in (*file.holds, *waiting)))
    # One draft for one state of the file: a reviewer who turned it down is not asked again until memory changes.
    if needed <= 0 or reviewed.was_drafted_for(ledger, SOURCE, state):
        return
    earlier = reviewed.already_asked(ledger, SOURCE, file.scope)
    for operation in (op for op in earlier if op.status == "pending" and op.kind in ("reword", "merge")):
        needed -= _saving(cores.by_ids(ledger, operation.target_ids), operation.content)
    taken = {core_id for operation in earlier for core_id in operation.target_ids}
    # Lists and code lose their shape in a sentence.
    free = [c for c in (*file.holds, *waiting) if not (c.pinned or c.verbatim or c.id in taken or "\n" in c.content)]
    chosen: list[Proposal] = []
    night.progress(f"making room in {file.name}", 0, 1)
    for proposal in _proposals(night, file, free[: 4 * _MOST_REWORDINGS]) if needed > 0 else ():
        chosen.append(stamped(night, proposal))
        needed -= _saving([core for core in free if core.id in proposal.target_ids], proposal.content)
        if needed <= 0:
            break
    night.progress(f"making room in {file.name}", 1, 1)
    with ledger.transaction():
        # A core may have changed while the model was thinking.
        now = {(core.id, core.version, core.scope) for core in cores.in_scopes(ledger, [file.scope])}
        changed = {core.id for core in free if (core.id, core.version, core.scope) not in now}
        chosen = [proposal for proposal in chosen if not changed & set(proposal.target_ids)]
        if chosen:
            drafts.submit(ledger, chosen, source=SOURCE, terminal=True, sleep_id=night.sleep_id, extra={"state": state})


def make_room(night: Night) -> None:
    """Only for budgeted files that are linked. Pinned and verbatim cores keep their words."""
    for scope in links.budgeted_scopes(night.ledger):
        _tend(night, budgets.fill(night.ledger, night.settings, scope))
