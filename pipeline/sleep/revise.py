"""A fact as it stands after a note that changes it or adds to it. Each raises BadReply if no wording passes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import dropwhile

from ...base.errors import BadReply
from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent, holds
from ...base.text.sentences import clauses, is_joiner, sentences, standalone
from ...base.text.terms import content_terms, equivalent, numbers, overlap, share
from ...memory.review import rewording
from ..ask.judge import Finding
from ..night import Night
from . import check, relate
from .compare import DOUBT
from .distil import MOST_CHARACTERS, dated
from .exchange import exchanged
from .facts import BY_MODEL, Claim, Fact, Worded, quoted_by

# The judge's share for "gives the whole fact anew", from which the note's own statement is tried first.
_WHOLE = 0.6
_SURELY_PARTIAL = 0.8
_STILL_OUTDATED = 0.7
_SAYS_IT_ALL = 0.6
# A wording that loses so many terms is shown to the judge, which may find a part missing.
_MAY_BE_A_PART = 3
_STILL_THERE = 0.5
_SURELY_A_DETAIL, _SURELY_A_RULE = 0.85, 0.85
_MOST_OF_IT = 0.7


class _MayDrop(check.Dropped):
    """What is lost may only have explained the old value, or belong to the note's story."""

    def __init__(self, lost: list[str], text: str) -> None:
        super().__init__(lost)
        self.text = text


def _with_the_rest(night: Night, claim: Claim, fact: Fact, text: str) -> str:
    """The writer may stop after one sentence of a longer fact. Those that the note does not bear on stay."""
    parts = [part.strip() for part in sentences(fact.text)]
    revised = max(parts, key=lambda part: overlap(part, text))
    for part in parts[parts.index(revised) + 1 :]:
        is_left_out = share(content_terms(part), content_terms(text)) < _STILL_THERE
        if is_left_out and relate.relation(night, claim.quote, part, quoted_by(claim, fact)).chances["changed"] < DOUBT:
            text = f"{text} {part}"
    return text


def _written(
    night: Night, claim: Claim, fact: Fact, passes: Callable[[str], None], *, adds: bool, is_whole: bool = False
) -> Worded:
    """The second try is told what the first one lost, or is shown the distilled note."""
    if not night.uses("wording"):
        raise BadReply("Wording is switched off.")

    def attempt(note: str, keep: list[str]) -> Worded:
        sources, values = [fact.text, note], {"fact": fact.text, "note": note, "adds": adds, "keep": keep}
        text = " ".join(night.asker.statements("revise", sources, quoted_by(claim, fact), **values))
        check.invents_nothing(text, [fact.text, claim.quote, claim.text])
        text = text if is_whole else _with_the_rest(night, claim, fact, text)
        passes(text)
        return dated(night, claim, Worded(text, BY_MODEL))

    def warned(fault: _MayDrop) -> Worded:
        return dated(night, claim, Worded(fault.text, BY_MODEL, (f"{fault} See whether that matters.",)))

    try:
        return attempt(claim.quote, [])
    except _MayDrop as fault:
        with suppress(BadReply):
            return attempt(claim.quote, fault.lost[:3])
        return warned(fault)
    except check.Dropped as fault:
        note, keep = claim.quote, fault.lost[:3]
    except BadReply:
        note, keep = claim.text, absent(claim.text, fact.text)[:2]
    try:
        return attempt(note, keep)
    except _MayDrop as fault:
        return warned(fault)


def _unexplained(claim: Claim, old: str, text: str) -> list[str]:
    """The old literals that are lost, if there are more than the note names or has new ones for."""
    lost = absent(old, text)
    # Two words of one name count once.
    lost = [literal for literal in lost if not any(f"{other} {literal}" in old for other in lost if other.istitle())]
    unnamed = [literal for literal in lost if not holds(claim.quote, literal)]
    new = len(absent(text, old))
    allowed = max(1, new) if unnamed == lost else max(0, new - len(lost) + len(unnamed))
    if len(unnamed) <= allowed:
        return []

    def nearness(literal: str) -> float:
        return max((overlap(clause, claim.quote) for clause in clauses(old) if holds(clause, literal)), default=0)

    # Those in the clauses that are most like the note are probably the ones that it changes.
    return sorted(unnamed, key=nearness)[: len(unnamed) - allowed]


def _says_it_all(night: Night, claim: Claim, fact: Fact, text: str) -> bool:
    return relate.holds_all(night, claim.quote, text, quoted_by(claim, fact)) >= _SAYS_IT_ALL


def _changes_soundly(night: Night, claim: Claim, fact: Fact, text: str) -> None:
    old, quoted = fact.text, quoted_by(claim, fact)
    if equivalent(text, old):
        raise BadReply("It changes nothing.")
    new = absent(claim.text, old)
    gone = content_terms(old) - content_terms(text)
    has_none_of_them = new and not any(holds(text, literal) for literal in new)
    # Where only plain words go, the note's literals may all belong to its story.
    if has_none_of_them and (not gone or absent(old, text) or not _says_it_all(night, claim, fact, text)):
        raise check.Dropped(new)
    if not gone and numbers(old) and numbers(old) < numbers(text):
        raise BadReply("It keeps the old value beside the new.")
    news = content_terms(claim.text) - content_terms(old)
    if not gone and share(news, content_terms(text)) < _MOST_OF_IT:
        raise BadReply("It only tacks part of the note on.")
    unnamed = gone - content_terms(claim.quote)
    # Where the note names what goes, the new value is in its place. Else the judge must find it so.
    if (unnamed or not gone) and relate.relation(night, claim.quote, text, quoted).chances[
        "changed"
    ] >= _STILL_OUTDATED:
        raise BadReply("It does not say what the note says.")
    if len(unnamed) >= _MAY_BE_A_PART and relate.relation(night, text, old, quoted).share("amends") >= _SURELY_PARTIAL:
        lost = absent(old, f"{text} {claim.quote}")
        raise check.Dropped(lost) if lost else _MayDrop(phrases_only_in(old, text), text)
    if has_none_of_them:
        raise _MayDrop(new, text)


def _keeps_the_subject(claim: Claim, old: str) -> bool:
    """What the note and the fact both speak of. The writer distilled the note without knowing that it mattered."""
    subject = content_terms(claim.quote) & content_terms(old)
    return not subject or share(subject, content_terms(claim.text)) >= _STILL_THERE


def _keeps_the_new_value(claim: Claim, old: str) -> bool:
    """The writer may distil a change into its consequence, so that the old value goes and none takes its place."""
    new = absent(claim.quote, old)
    return not new or not absent(old, claim.quote) or any(holds(claim.text, literal) for literal in new)


def _still_says_it(night: Night, claim: Claim, fact: Fact) -> bool:
    """Whether the writer's statement holds the very fact that its note outdates."""
    if claim.worded.by != BY_MODEL or absent(fact.text, claim.text):
        return False
    return check.entailment(night.asker, claim.text, fact.text, quoted_by(claim, fact))[0] >= _STILL_OUTDATED


def changed(night: Night, claim: Claim, fact: Fact, finding: Finding) -> Worded:
    """The whole fact as it now stands."""
    if claim.entry.verbatim:
        return claim.worded
    old = fact.text
    is_whole = finding.share("replaces") >= _WHOLE and not claim.is_vague
    is_fit = is_whole and _keeps_the_subject(claim, old) and _keeps_the_new_value(claim, old)
    if is_fit and not _unexplained(claim, old, claim.text) and not _still_says_it(night, claim, fact):
        return claim.worded

    def passes(text: str) -> None:
        lost = _unexplained(claim, old, text)
        if lost and not is_whole:
            raise check.Dropped(lost)
        _changes_soundly(night, claim, fact, text)

    try:
        worded = _written(night, claim, fact, passes, adds=False, is_whole=is_whole)
    except BadReply:
        with suppress(BadReply):
            return Worded(exchanged(night, claim, fact), BY_MODEL)
        # A terse note may still name all that the core is about, as when it lifts a ban.
        names_the_subject = share(content_terms(old), content_terms(claim.text)) >= _MOST_OF_IT
        if (claim.is_vague and not names_the_subject) or finding.share("amends") >= _SURELY_PARTIAL:
            raise
        passes(claim.text)
        worded = claim.worded
    lost = _unexplained(claim, old, worded.text)
    if lost:
        warning = f"It drops {check.listed(lost)}, which the note does not mention."
        return Worded(worded.text, worded.by, (warning,))
    return worded


def instead(night: Night, claim: Claim, fact: Fact) -> Worded | None:
    """A retraction may go on to say what holds in the fact's place."""
    # A clause that is joined to the first is part of the withdrawal.
    rest = "".join(dropwhile(lambda clause: is_joiner(clause.split()[0]), clauses(claim.quote)[1:]))
    quoted = quoted_by(claim, fact)
    if not overlap(rest, fact.text) or night.asker.opinion is None or fact.latest.verbatim:
        return None
    kind = relate.kind(night, rest, quoted)
    if kind.chances["lasting"] * (1 - kind.share("retraction") - kind.share("temporary")) < _SURELY_A_RULE:
        return None
    found = relate.relation(night, rest, fact.text, quoted)
    if found.chances["changed"] * (1 - found.share("retracts")) < DOUBT:
        return None
    with suppress(BadReply):
        return _written(night, claim, fact, partial(_changes_soundly, night, claim, fact), adds=False)
    return Worded(claim.quote, warnings=("No wording turns the fact round, so these are the entry's own words.",))


def _is_a_detail(night: Night, claim: Claim, fact: Fact) -> bool:
    """Asked of the statement as well as of the note, since a long core seems to be about anything."""
    found = relate.relation(night, claim.text, fact.text, quoted_by(claim, fact))
    return len(sentences(fact.text)) == 1 and found.chances["same"] >= _SURELY_A_DETAIL


def extended(night: Night, claim: Claim, fact: Fact, *, may_append: bool = True) -> Worded:
    """The fact with what the note adds, and nothing lost."""

    def passes(text: str) -> None:
        check.keeps_literals(text, fact.text)
        check.keeps_literals(text, claim.text)
        harm = rewording.objection(fact.text, text)
        if harm:
            raise BadReply(f"It would {harm}.")
        # Beside a longer list, the judge takes the core's own for one that has lost an item.
        is_lengthened = text == claim.quote and content_terms(fact.text) <= content_terms(text)
        if not is_lengthened and relate.relation(night, fact.text, text, quoted_by(claim, fact)).answer != "same":
            raise BadReply("It no longer says what the core says.")

    with suppress(BadReply):
        passes(claim.text)
        return claim.worded
    try:
        return _written(night, claim, fact, passes, adds=True)
    except BadReply:
        both = f"{standalone(fact.text)} {standalone(claim.text)}"
        if not may_append or len(both) > MOST_CHARACTERS or not _is_a_detail(night, claim, fact):
            raise
        return Worded(both, claim.worded.by, ("No wording joins the two, so the core takes it as one more sentence.",))
