"""Stage 7: a fact as an operation."""

from dataclasses import replace

from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent
from ...base.text.sentences import sentences
from ...base.text.terms import content_terms
from ...memory.records import CARRIED, STATED, TARGET_STATED, Kind, Proposal, Source
from ..night import Night
from .facts import Fact, Worded
from .rationale import name_of, rationale


def _sources(fact: Fact) -> tuple[Source, ...]:
    sources = [claim.source() for claim in fact.retractions]
    for number, value in enumerate(fact.values, start=1):
        is_stated = value is fact.latest and not fact.retractions
        mark = STATED if is_stated else TARGET_STATED if value.core else number
        sources += [claim.source(mark) for claim in value.claims]
    return tuple(sources)


def _doubts(fact: Fact) -> tuple[str, ...]:
    named = {name_of(other): chance for other, chance in fact.doubts if other.values}
    return tuple(f"It may contradict {name} ({chance:.0%}); both are kept." for name, chance in named.items())


def _kind_and_words(fact: Fact) -> tuple[Kind, Worded]:
    if fact.core and fact.retractions:
        return "retire", Worded(fact.core.content, "copy")
    if fact.latest.core:
        evidence = (fact.stating or fact.claims)[-1].worded
        return "attach", replace(evidence, warnings=fact.latest.worded.warnings)
    if fact.core:
        return "supersede", fact.latest.worded
    if fact.latest.verbatim:
        return "verbatim", Worded(fact.text, "copy")
    return "new_core", fact.latest.worded


def _dropped(fact: Fact, kind: Kind) -> tuple[str, ...]:
    """What leaves recall: of the core, of the values before the latest, and of the entries."""
    if fact.core and kind == "retire":
        return (fact.core.content,)
    earlier = [value.core.content if value.core else value.worded.text for value in fact.values[:-1]]
    if fact.latest.core:
        earlier.append(fact.latest.core.content)
    found = [phrase for text in earlier for phrase in phrases_only_in(text, fact.text)]
    for claim in fact.stating:
        for sentence in map(str.strip, sentences(claim.quote)):
            is_left_out = sentence != claim.quote and not content_terms(sentence) & content_terms(fact.text)
            found += [sentence] if is_left_out else absent(sentence, fact.text)
    return tuple(dict.fromkeys(found))


def stamped(night: Night, proposal: Proposal) -> Proposal:
    return replace(proposal, model=night.drafter.name, prompt_version=night.drafter.prompt_version)


def compose(night: Night, fact: Fact) -> Proposal:
    kind, worded = _kind_and_words(fact)
    core, entry = fact.core, (fact.stating or fact.claims)[-1].entry
    topics = [claim.entry.topic for claim in fact.claims[::-1]] + [core.topic if core else None]
    is_restated = core and kind == "attach" and fact.text != core.content
    proposal = Proposal(
        kind=kind,
        content=worded.text,
        scope=entry.scope,
        paths=entry.paths,
        topic=next(filter(None, topics), None),
        sources=_sources(fact),
        target_ids=(core.id,) if core else (),
        restated=fact.text if is_restated else None,
        rationale=rationale(night, fact, kind),
        signals={name: round(value, 3) for name, value in fact.signals.items()},
        warnings=tuple(dict.fromkeys(worded.warnings + _doubts(fact))),
        dropped=_dropped(fact, kind),
        ends_at=fact.ends_at,
        worded_by=worded.by,
        previous_id=fact.pending.id if fact.pending else None,
        extra={CARRIED: True} if kind == "supersede" and fact.latest.carried else {},
    )
    return stamped(night, replace(proposal, confidence=night.drafter.confidence(fact, proposal)))
