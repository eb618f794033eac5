"""A note as one or more short statements. If no wording passes the checks, its own words stand."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import BadReply
from ...base.text import dates
from ...base.text.literals import absent, holds, literals
from ...base.text.sentences import clauses, sentences, standalone
from ...base.text.terms import CODE_SPAN, content_terms, identifiers, overlap, share
from ..ask.asker import Asked
from ..ask.judge import Query
from ..night import Night
from . import check, relate
from .facts import BY_MODEL, Claim, Worded

_MESSY, _SEVERAL, _SURELY_SEVERAL = 0.5, 0.6, 0.7
_AN_EVENT_FROM = 0.8
_HOLDS_THE_NOTE, _SURELY_HOLDS_IT = 0.35, 0.8
_ALIKE = 0.7
# A sentence with less of its words in the statements has been left out.
_COVERED = 0.4
_RELATED = 0.25
_LASTS, _A_FACT, _SURELY_A_FACT = 0.4, 0.7, 0.85
_COPIED, _LEANS = 0.8, 0.15
_A_STORY = 3
"""Sentences."""
MOST_CHARACTERS = 280
"""Up to this length, a core may take a statement as one more sentence."""
_NO_SUBJECT = "Without its story it names no subject, so these are the entry's own words."
AN_EVENT = "An event took place."


def _holds(night: Night, claim: Claim, statement: str) -> float:
    return relate.holds_all(night, claim.quote, statement, [claim.entry.id])


def _holds_the_note(night: Night, claim: Claim, statement: str) -> None:
    lost = absent(max(sentences(claim.quote), key=lambda part: overlap(part, statement)), statement)
    is_whole = not lost
    if night.asker.opinion:
        parts = _read_each(night, claim, [part.strip() for part in sentences(claim.quote)])
        values = [
            literal for part in parts if part.lasting >= _SURELY_A_FACT for literal in absent(part.quote, statement)
        ]
        is_whole = _holds(night, claim, statement) >= (_SURELY_HOLDS_IT if values else _HOLDS_THE_NOTE)
        lost = lost or values
    if not is_whole:
        lost = lost or absent(claim.quote, statement)
        raise check.Dropped(lost) if lost else BadReply("It leaves out part of the note.")


def _read(night: Night, claim: Claim, text: str) -> Claim:
    """A sentence of the note, or a statement, as the judge reads it alone."""
    return _read_each(night, claim, [text])[0]


def _read_each(night: Night, claim: Claim, texts: Sequence[str]) -> list[Claim]:
    """In one batch, which is quicker."""
    readings = night.judge.decide([Query("lasting", (text,), (claim.entry.id,)) for text in texts])
    return [replace(claim, quote=text, reading=reading) for text, reading in zip(texts, readings, strict=True)]


def _drops_only_story(night: Night, claim: Claim, statements: Sequence[str]) -> None:
    """A literal may go with the story that it was in, but not out of a sentence that states a fact."""
    said = " ".join(statements)
    for sentence in map(str.strip, sentences(claim.quote)):
        kept = share(content_terms(sentence), content_terms(said))
        lost = [literal for literal in absent(sentence, said) if kept >= _COVERED or literal in identifiers(sentence)]
        if lost and kept and sentence != claim.quote:
            part = _read(night, claim, sentence)
            if part.lasting * part.is_a("clean") >= _A_FACT:
                raise check.Dropped(lost)


def _keeps_a_value(night: Night, claim: Claim, statements: Sequence[str]) -> None:
    """The writer may keep only a reason or a consequence, which shows in having none of the note's exact values."""
    said = " ".join(statements)
    values = [literal for literal in literals(claim.quote) if literal in claim.quote]  # Not a number in words.
    if night.asker.opinion is None or any(holds(said, value) for value in values):
        return
    parts = _read_each(night, claim, [part.strip() for part in sentences(claim.quote) if literals(part)])
    lost = [literal for part in parts if part.lasting >= _A_FACT for literal in absent(part.quote, said)]
    if lost:
        raise check.Dropped(lost)


def _tells_no_story(night: Night, claim: Claim, statement: str) -> None:
    """A model that was not trained for this may copy a long note whole."""
    is_long = len(sentences(statement)) >= _A_STORY and night.asker.opinion is not None
    if is_long and _without_story(night, replace(claim, quote=statement)) != statement:
        raise BadReply("It retells the story.")


def _left_out(night: Night, claim: Claim, statements: Sequence[str]) -> list[Claim]:
    """The sentences that are facts by themselves, and about something else than any statement."""
    said = content_terms(" ".join(statements))
    found = []
    for sentence in map(str.strip, sentences(claim.quote)):
        if sentence == claim.quote or share(content_terms(sentence), said) >= _COVERED:
            continue
        if all(relate.likeness(night, sentence, statement) < _RELATED for statement in statements):
            part = _read(night, claim, sentence)
            is_exact = len(statements) > 1 or absent(sentence, statements[0])
            if is_exact and part.lasting * (1 - part.is_a("fragment")) >= _SURELY_A_FACT:
                found.append(part)
    return found


def _lasting(night: Night, claim: Claim, statements: Sequence[str]) -> list[str]:
    """The writer may make a statement of an aside, or of how the story ended."""
    if claim.ends_at or night.asker.opinion is None or claim.lasting < _A_FACT:
        return list(statements)
    found = [part.quote for part in _read_each(night, claim, statements) if part.lasting >= _LASTS]
    if not found:
        raise BadReply("It states nothing that lasts.")
    return found


def _is_one_fact(night: Night, claim: Claim) -> bool:
    return night.asker.opinion is not None and claim.is_a("several") < _SEVERAL


def _with_the_lesson(night: Night, claim: Claim, statements: list[str]) -> list[str]:
    """The writer may take a remark on a clean statement for the lesson, and pass over the statement."""
    said = content_terms(" ".join(statements))
    parts = [part.strip() for part in sentences(claim.quote)]
    last = max(range(len(parts)), key=lambda place: overlap(parts[place], statements[0]))
    missed = _read_each(night, claim, [part for part in parts[:last] if share(content_terms(part), said) < _COVERED])
    return [part.quote for part in missed if part.lasting * part.is_a("clean") >= _A_FACT] + statements


def _untrimmed(night: Night, claim: Claim, statement: str) -> str:
    """What the writer trims from a sentence that was clean already is likely a condition."""
    source = max(sentences(claim.quote), key=lambda part: overlap(part, statement)).strip()
    mine, theirs = content_terms(statement), content_terms(source)
    is_trimmed = theirs - mine and share(mine, theirs) >= _COPIED and not absent(statement, source)
    if not is_trimmed or source == claim.quote or night.asker.opinion is None:
        return statement
    part = _read(night, claim, source)
    return standalone(source) if part.lasting * part.is_a("clean") >= _A_FACT else statement


def _without_false_reason(night: Night, claim: Claim, statement: str) -> str:
    """The writer may hang an incident from the story on the rule, as if that were its reason."""
    if night.asker.opinion is None:
        return statement

    def source(text: str) -> str:
        return max(sentences(claim.quote), key=lambda part: overlap(part, text)).strip()

    def is_incident(clause: str, rule: str) -> bool:
        is_from_elsewhere = source(clause) != source(rule) and not identifiers(clause)
        return is_from_elsewhere and _read(night, claim, source(clause)).lasting < _LASTS

    kept = clauses(statement)
    while len(kept) > 1 and is_incident(kept[-1], "".join(kept[:-1])):
        kept.pop()
    if kept == clauses(statement):
        return statement
    rule = standalone("".join(kept))
    alone = _read(night, claim, rule)
    return rule if alone.lasting * alone.is_a("clean") >= _A_FACT else statement


def _one_a_fact(night: Night, claim: Claim, statements: list[str]) -> list[str]:
    """The writer may make a statement of a reason or a detail, which means little without its fact."""
    facts = statements[:1]
    for statement in statements[1:]:
        belongs = _is_one_fact(night, claim) or _read(night, claim, statement).is_a("fragment") >= _A_FACT
        if belongs and len(facts[-1]) + len(statement) < MOST_CHARACTERS:
            facts[-1] = f"{standalone(facts[-1])} {statement}"
        else:
            facts.append(statement)
    return facts


def _hang_together(night: Night, parts: Sequence[str]) -> bool:
    """Apart, sentences on one subject would lose it, since only the first may name it."""
    return all(
        relate.likeness(night, part, " ".join(parts[:place])) >= _RELATED for place, part in enumerate(parts) if place
    )


def _is_reference(night: Night, claim: Claim) -> bool:
    """Sentences on one subject that all last: there is no story to leave out."""
    parts = [part.strip() for part in sentences(claim.quote)]
    if len(parts) == 1 or night.asker.opinion is None:
        return False
    if claim.is_a("several") >= _SURELY_SEVERAL and not _hang_together(night, parts):
        return False
    first, *rest = _read_each(night, claim, parts)
    states = [first.is_a("clean"), *(part.is_a("clean") + part.is_a("fragment") for part in rest)]
    return all(part.lasting >= _A_FACT for part in (first, *rest)) and min(states) >= _LASTS


def _lesson(night: Night, claim: Claim) -> str | None:
    """The sentence that is a clean statement and holds all that lasts."""
    parts = [part.strip().rstrip(";；") for part in sentences(claim.quote)]
    if len(parts) == 1 or not _is_one_fact(night, claim):
        return None
    read = _read_each(night, claim, parts)
    clean = [part.quote for part in read if part.lasting * part.is_a("clean") >= _A_FACT]
    if len(clean) != 1 or any(part.lasting >= _A_FACT and absent(part.quote, clean[0]) for part in read):
        return None
    # A rule that has no word of the story's opening, or of the sentence before it, may lean on them for its subject.
    story = parts[: parts.index(clean[0])]
    if not all(content_terms(clean[0]) & content_terms(part) for part in (*story[:1], *story[-1:])):
        return None
    # So may one that lacks something which the story names in code.
    if not all(holds(clean[0], code) for code in CODE_SPAN.findall(" ".join(story))):
        return None
    return clean[0] if _holds(night, claim, clean[0]) >= _SURELY_HOLDS_IT else None


def _mended(night: Night, claim: Claim, statements: list[str]) -> list[str]:
    statements = [_without_false_reason(night, claim, statement) for statement in statements]
    if not night.asker.prompts.is_overridden("word"):
        statements = list(dict.fromkeys(_untrimmed(night, claim, statement) for statement in statements))
    return _with_the_lesson(night, claim, statements) if _is_one_fact(night, claim) else statements


def _foresee_checks(night: Night, claim: Claim, note: str, statements: Sequence[str], mended: Sequence[str]) -> None:
    quoted = [claim.entry.id]
    asked: list[Asked] = [("entailment", (note, statement), quoted) for statement in statements]
    if len(mended) == 1:
        asked += relate.asking(claim.quote, mended[0], quoted)
    night.asker.foresee(asked)


def _attempt(night: Night, claim: Claim, fault: BadReply | None) -> list[str]:
    keep = fault.lost[:3] if isinstance(fault, check.Dropped) else []
    # With nothing to be told, a second try would only repeat the first, unless it has less to read.
    note = [claim.quote if keep or not fault else _without_story(night, claim)]
    written = night.asker.statements("word", note, [claim.entry.id], notes=note, keep=keep, fault=fault and str(fault))
    statements: list[str] = []
    for statement in written:
        check.invents_nothing(statement, note)
        if all(overlap(statement, other) < _ALIKE or literals(statement) != literals(other) for other in statements):
            statements.append(statement)
    statements = _lasting(night, claim, statements)
    mended = _mended(night, claim, statements)
    _foresee_checks(night, claim, note[0], statements, mended)
    for statement in statements:
        _tells_no_story(night, claim, statement)
        check.follows(night.asker, statement, note, [claim.entry.id])
    _drops_only_story(night, claim, mended)
    _keeps_a_value(night, claim, mended)
    if len(mended) == 1:
        _holds_the_note(night, claim, mended[0])
    return _one_a_fact(night, claim, mended)


def _without_story(night: Night, claim: Claim) -> str:
    """The note, less the sentences that the judge finds passing."""
    parts = sentences(claim.quote)
    if len(parts) < _A_STORY or night.asker.opinion is None:
        return claim.quote
    kept = [part for part in parts if _read(night, claim, part.strip()).lasting >= _LASTS]
    return "".join(kept).strip() or claim.quote


def _passages(night: Night, claim: Claim) -> list[Claim]:
    """The sentences that last. One with no subject takes the sentence before it along."""
    texts: list[str] = []
    for sentence in sentences(claim.quote):
        part = _read(night, claim, sentence.strip())
        if texts and part.lasting * part.is_a("fragment") >= _LEANS:
            texts[-1] += sentence
        else:
            texts.append(sentence)
    read = _read_each(night, claim, [text.strip() for text in texts])
    return [passage for passage in read if passage.lasting >= _LASTS]


def _written(night: Night, claim: Claim) -> list[Worded]:
    try:
        statements = _attempt(night, claim, None)
    except BadReply as fault:
        statements = _attempt(night, claim, fault)
    found = [Worded(text, BY_MODEL) for text in statements]
    for part in [] if _is_one_fact(night, claim) else _left_out(night, claim, statements):
        # A sentence of the story that cannot be distilled is no fact.
        found += [worded for worded in _wordings(night, part) if not worded.warnings]
    return found


def part_stating(note: str, statement: str, statements: Sequence[str]) -> str:
    """The run of the note's sentences that are closer to this statement than to the others."""
    parts = sentences(note)
    best = max(range(len(parts)), key=lambda place: overlap(parts[place], statement))
    mine = {best}
    for place, part in enumerate(parts):
        if overlap(part, statement) and max(statements, key=lambda each: overlap(part, each)) == statement:
            mine.add(place)
    start, end = best, best + 1
    while start - 1 in mine:
        start -= 1
    while end in mine:
        end += 1
    return "".join(parts[start:end]).strip()


def dated(night: Night, claim: Claim, worded: Worded) -> Worded:
    """A relative date is resolved where it dates an event or a limit, and not where it is part of a rule."""
    resolved = dates.resolve(worded.text, claim.entry.observed_at.date())
    if resolved == worded.text:
        return worded
    is_event = (
        claim.ends_at or check.entailment(night.asker, worded.text, AN_EVENT, [claim.entry.id])[0] >= _AN_EVENT_FROM
    )
    return replace(worded, text=resolved) if is_event else worded


def _wordings(night: Night, claim: Claim) -> list[Worded]:
    # A fragment or a retraction means something only beside the fact that it is about, so it is not distilled either.
    is_messy = claim.is_a("messy") + claim.is_a("several") >= _MESSY
    if not is_messy or "```" in claim.quote or not night.uses("wording"):
        return [Worded(claim.quote)]
    if _is_reference(night, claim):
        return [Worded(claim.quote)]
    # The smallest writer could only copy a lesson, or spoil it. Whoever edits the template wants it to see each story.
    is_spared = night.asker.is_smallest and not night.asker.prompts.is_overridden("word")
    if is_spared and (lesson := _lesson(night, claim)):
        return [Worded(lesson)]
    try:
        return _written(night, claim)
    except BadReply as fault:
        warning = f"The model's wording failed twice, so these are the entry's own words. {fault}"
        if lesson := _lesson(night, claim):
            return [Worded(lesson, warnings=(warning,))]
        passages = [] if _is_one_fact(night, claim) or night.asker.opinion is None else _passages(night, claim)
        if len(passages) > 1:
            return [worded for passage in passages for worded in _wordings(night, passage)]
        return [Worded(_without_story(night, claim), warnings=(warning,))]


def distil(night: Night, claim: Claim) -> list[Claim]:
    wordings = _wordings(night, claim)
    texts = [worded.text for worded in wordings]
    if len(texts) == 1 and texts[0] != claim.quote and _read(night, claim, texts[0]).is_a("fragment") >= _A_FACT:
        # The story may hold its subject, or else a core does.
        claim = replace(claim, lacks_subject=True)
        wordings = [Worded(claim.quote, warnings=(_NO_SUBJECT,))]
    claims = []
    for worded in wordings:
        quote = part_stating(claim.quote, worded.text, texts) if len(texts) > 1 else claim.quote
        claims.append(replace(claim, quote=quote, worded=dated(night, claim, worded), signals=dict(claim.signals)))
    return claims
