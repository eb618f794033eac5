"""Making room in a budgeted file that overflows: shorter and merged wordings, drafted for review."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from ..base.errors import PromptTooLong
from ..base.text.terms import STOP_WORDS, content_terms, numbers, overlap, stem, words
from ..memory.exporting import budgets, links, markdown
from ..memory.exporting.budgets import BudgetedFile
from ..memory.exporting.marks import digest
from ..memory.records import Core, Proposal, cores, drafts
from ..memory.records.entries import OPEN
from ..memory.review import rewording
from .night import Night
from .redraft import edits
from .sleep import check
from .sleep.compose import stamped
from .sleep.word import BY_MODEL, OWN_WORDS, Statement, room_for

SOURCE = "upkeep"
_MOST_WAITING, _MOST_MERGES, _MOST_REWORDINGS = 20, 10, 30
_RELATED = 0.25
_MODEL_MAY_DROP = 2
"""Words that are not padding. With more, it cuts whole qualifications."""
_WORTH_REVIEWING = 8
"""Characters saved."""
_CONDITION = re.compile(
    r"(?i)\b(?:because|unless|except|only|until|if|when|before|after|should|may|usually|sometimes|least|most"
    r"|always|later|earlier)\b"
)
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|nobody|nothing|cannot|without)\b|n't\b")
_PADDING = content_terms(
    "really very basically actually simply just quite currently generally essentially absolutely definitely course "
    "fact please total important note remember mind keep make sure ensure order way general rule worth noting "
    "mentioning knowing aware able case decided agreed configured going supposed"
)
_LONG_WAYS = {"in order to": "to", "due to the fact that": "because", "prior to": "before", "is able to": "can"}


def _terms_in_order(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def _dropped(before: Sequence[str], after: str) -> list[str]:
    lost = content_terms(" ".join(before)) - content_terms(after) - _PADDING
    return list(dict.fromkeys(word for word in words(" ".join(before)) if content_terms(word) & lost))


def _trimmed(text: str) -> str:
    for phrase, short in _LONG_WAYS.items():
        text = re.sub(rf"\b{phrase}\b", short, text).replace(phrase.capitalize(), short.capitalize())
    return text


def _keeps(before: str, after: str) -> bool:
    before = _trimmed(before)
    conditions = Counter(_CONDITION.findall(before.lower()))
    unpadded = " ".join(
        token for token in before.split() if not (content_terms(token) and content_terms(token) <= _PADDING)
    )
    same_negations = len(_NEGATION.findall(after)) >= len(_NEGATION.findall(before))
    return same_negations and conditions <= Counter(words(after)) and rewording.objection(unpadded, after) is None


def _saving(targets: Sequence[Core], text: str) -> int:
    return sum(map(budgets.size, targets)) - len(markdown.item(text, targets[0].paths))


def _is_sound(targets: Sequence[Core], text: str) -> bool:
    return _saving(targets, text) >= _WORTH_REVIEWING and all(_keeps(core.content, text) for core in targets)


def _by_model(night: Night, targets: Sequence[Core]) -> str | None:
    if night.panel is None or not night.uses("wording"):
        return None
    asker, facts, quoted = night.panel.asker, [core.content for core in targets], [core.id for core in targets]
    template, values = ("shorten", {"fact": facts[0]}) if len(facts) == 1 else ("merge", {"facts": facts})
    with suppress(PromptTooLong):
        reply = asker.write(template, Statement, room_for(*facts), quoted, **values)
        text = "" if isinstance(reply, str) else reply.fact.strip()
        if check.invention(text, [*facts, *map(_trimmed, facts)]) or not _is_sound(targets, text):
            return None
        # A merge stands for both cores, so it may lose nothing of either.
        if len(facts) > 1 and (
            _dropped(facts, text) or not all(check.is_entailed(asker, f, [text], quoted) for f in facts)
        ):
            return None
        return text if check.is_entailed(asker, text, facts, quoted) else None
    return None


def _proposal(file: BudgetedFile, targets: Sequence[Core], text: str, by: str) -> Proposal:
    dropped = _dropped([_trimmed(core.content) for core in targets], text)
    return Proposal(
        kind="merge" if len(targets) > 1 else "reword",
        content=text,
        scope=file.scope,
        paths=targets[0].paths,
        topic=targets[0].topic,
        target_ids=tuple(core.id for core in targets),
        rationale=f"{file.name} is full at {file.budget:,} characters, and this saves {_saving(targets, text)}.",
        warnings=(f"It leaves out: {', '.join(dropped)}.",) if dropped else (),
        worded_by=by,
    )


def _merged(night: Night, file: BudgetedFile, pair: Sequence[Core]) -> Proposal | None:
    shorter, longer = sorted((core.content for core in pair), key=len)
    rest = iter(_terms_in_order(longer))
    contained = all(term in rest for term in _terms_in_order(shorter)) and not _CONDITION.search(longer)
    if contained and _is_sound(pair, longer):
        return _proposal(file, pair, longer, OWN_WORDS)
    text = _by_model(night, pair)
    return _proposal(file, pair, text, BY_MODEL) if text else None


def _shortened(night: Night, file: BudgetedFile, core: Core) -> Proposal | None:
    """Code cannot tell which clause matters, so it cuts padding alone."""
    trimmed = _trimmed(core.content)
    plain = [trimmed, *edits.shortenings(trimmed)]
    candidates = {text: OWN_WORDS for text in plain if not _dropped([trimmed], text) and _is_sound([core], text)}
    if (text := _by_model(night, [core])) and len(_dropped([trimmed], text)) <= _MODEL_MAY_DROP:
        candidates[text] = BY_MODEL
    best = min(candidates, key=len, default=None)
    return _proposal(file, [core], best, candidates[best]) if best else None


def _may_merge(first: Core, second: Core) -> bool:
    """Two cores that differ only in a number may contradict each other, which a merge would hide."""
    differing = content_terms(first.content) ^ content_terms(second.content)
    only_numbers = bool(differing) and all(numbers(term) for term in differing)
    return first.paths == second.paths and not only_numbers and overlap(first.content, second.content) >= _RELATED


def _proposals(night: Night, file: BudgetedFile, free: list[Core]) -> Iterator[Proposal]:
    used: set[str] = set()
    pairs = [pair for pair in combinations(free, 2) if _may_merge(*pair)]
    for pair in sorted(pairs, key=lambda pair: -overlap(pair[0].content, pair[1].content))[:_MOST_MERGES]:
        if not night.is_over and not used & {core.id for core in pair} and (merged := _merged(night, file, pair)):
            used.update(merged.target_ids)
            yield merged
    for core in sorted((core for core in free if core.id not in used), key=budgets.size)[::-1][:_MOST_REWORDINGS]:
        if not night.is_over and (shortened := _shortened(night, file, core)):
            yield shortened


def _tend(night: Night, file: BudgetedFile) -> None:
    ledger = night.ledger
    waiting = budgets.waiting(ledger, file, _MOST_WAITING)
    needed = file.used + sum(map(budgets.size, waiting)) - file.budget
    state = digest(file.budget, sorted((core.id, core.version) for core in (*file.holds, *waiting)))
    # One draft for one state of the file: a reviewer who turned it down is not asked again until memory changes.
    if needed <= 0 or ledger.value(
        "SELECT 1 FROM drafts WHERE source = ? AND json_extract(extra, '$.state') = ?", SOURCE, state
    ):
        return
    earlier = drafts.operations(
        ledger, f"scope = ? AND (source = ? AND status != 'stale' OR {OPEN})", file.scope, SOURCE
    )
    for operation in (op for op in earlier if op.status == "pending" and op.kind in ("reword", "merge")):
        needed -= _saving(cores.by_ids(ledger, operation.target_ids), operation.content)
    taken = {core_id for operation in earlier for core_id in operation.target_ids}
    # Lists and code lose their shape in a sentence.
    free = [c for c in (*file.holds, *waiting) if not (c.pinned or c.verbatim or c.id in taken or "\n" in c.content)]
    chosen: list[Proposal] = []
    night.progress(f"making room in {file.name}", 0, 1)
    for proposal in _proposals(night, file, free[: 4 * _MOST_REWORDINGS]) if needed > 0 else ():
        chosen.append(stamped(night, proposal))
        if (needed := needed - _saving([c for c in free if c.id in proposal.target_ids], proposal.content)) <= 0:
            break
    night.progress(f"making room in {file.name}", 1, 1)
    with ledger.transaction():
        # A core may have changed while the model was thinking.
        now = {(core.id, core.version, core.scope) for core in budgets.in_order(ledger, "scope = ?", file.scope)}
        changed = {core.id for core in free if (core.id, core.version, core.scope) not in now}
        if chosen := [proposal for proposal in chosen if not changed & set(proposal.target_ids)]:
            drafts.submit(ledger, chosen, source=SOURCE, terminal=True, sleep_id=night.sleep_id, extra={"state": state})


def make_room(night: Night) -> None:
    """Only for budgeted files that are linked. Pinned and verbatim cores keep their words."""
    for scope in dict.fromkeys(link.scope for link in links.select(night.ledger, "target = 'memory' AND active")):
        _tend(night, budgets.fill(night.ledger, night.settings, scope))
