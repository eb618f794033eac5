"""New words for a denied operation. Raises BadReply rather than give any that are worse."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from ...base.errors import BadReply
from ...base.text.diffs import phrases_only_in
from ...base.text.literals import absent, holds
from ...base.text.sentences import clauses, is_joiner, sentences, standalone
from ...base.text.terms import content_terms, equivalent, identifiers, numbers, overlap, share, words
from ..sleep import check, relate
from ..sleep.facts import BY_MODEL, Worded
from . import reading
from .denial import Denial

_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|'(.+)')(?!\w)|: +(.+)$""")
_LEAST_QUOTED_WORDS, _MOST_WORDS_AROUND = 3, 8
_SAME_AS_QUOTED = 0.75
_STANDS_ALONE = 0.6
_STATES_SOMETHING = 0.15
_CONTRADICTED, _MOSTLY = 0.5, 0.5
_MOST_NOTES = 2
_TERSE = 6
"""Words."""
_LIMIT = re.compile(r"(\d{1,4}) (word|char)")


def _quotations(denial: Denial) -> list[str]:
    """The spans of the critique that could be a whole new statement."""
    found = []
    for match in _QUOTED.finditer(denial.operation.critique or ""):
        text = next(filter(None, match.groups())).strip()
        inner = _QUOTED.fullmatch(text)
        text = next(filter(None, inner.groups())) if inner else text
        if len(words(text)) >= _LEAST_QUOTED_WORDS and not equivalent(text, denial.text):
            found.append(text)
    return found


def _dictated(denial: Denial, repair: str, written: str) -> str | None:
    """Replacement text is the reviewer's own, so code copies it."""
    for text in _quotations(denial):
        if overlap(text, written) >= _SAME_AS_QUOTED and not absent(written, text):
            return text
        is_all_it_says = len(words(denial.critique)) - len(words(text)) <= _MOST_WORDS_AROUND
        is_in_quotes = f": {text}" not in (denial.operation.critique or "")
        # A quotation of the draft may as well be the part that is faulted.
        is_new = text.rstrip(".") not in denial.text
        lead_in = (denial.operation.critique or "").partition(text)[0]
        is_dictated = repair == "reword" or reading.asks_to_reword(denial, lead_in)
        is_dictated = is_dictated or (is_in_quotes and repair in ("correct", "shorten"))
        if is_all_it_says and is_dictated and (is_new or not is_in_quotes):
            found = relate.kind(denial.night, text, denial.quoted)
            if found.chances["lasting"] * found.share("clean") >= _STANDS_ALONE:
                return text
    return None


def _removed_earlier(denial: Denial) -> frozenset[str]:
    """The terms that an earlier critique had taken out, unless this one asks for them back."""
    gone: set[str] = set()
    for before, after in pairwise([*denial.earlier, denial]):
        asked = reading.main(before)
        if asked and asked.repair in ("remove", "correct"):
            gone |= content_terms(before.text) - content_terms(after.text)
    return frozenset(gone - content_terms(denial.critique) - content_terms(denial.text))


def _cuts_only_what_is_meant(denial: Denial, text: str) -> None:
    """If the critique speaks of some clauses, one that it does not speak of is not cut short."""
    asked, kept = content_terms(denial.critique), content_terms(text)
    others = [part for part in (*sentences(denial.text), *clauses(denial.text)) if not content_terms(part) & asked]
    for clause in others if asked & content_terms(denial.text) else ():
        terms = content_terms(clause)
        ends_early = len(terms - kept) > 1 and not content_terms(clause.split()[-1]) <= kept
        if share(terms, kept) >= _MOSTLY and (ends_early or identifiers(clause) - identifiers(text)):
            raise check.Dropped(phrases_only_in(clause, text))


def _keeps_the_lead(denial: Denial, text: str) -> None:
    """A draft that opens with a clean statement is about that, so a shorter one is too."""
    lead, *rest = (part.strip() for part in sentences(denial.text))
    terms, exact = content_terms(lead), identifiers(lead)
    is_kept = any(holds(text, each) for each in exact) if exact else terms & content_terms(text)
    if rest and not is_kept and not terms & content_terms(denial.critique):
        found = relate.kind(denial.night, lead, denial.quoted)
        if found.chances["lasting"] * found.share("clean") >= _STANDS_ALONE:
            raise check.Dropped(absent(lead, text) or phrases_only_in(lead, text))


def _keeps_the_rest(denial: Denial, repair: str, text: str) -> None:
    """What the critique did not ask to change stays."""
    lost = absent(denial.text, text)
    if repair != "add":
        lost = [literal for literal in lost if not holds(denial.critique, literal)]
    new = len(absent(text, denial.text))
    allowed = {"add": 0, "split": new, "correct": new + 1}.get(repair, len(lost))
    if len(lost) > allowed:
        raise check.Dropped(lost)
    if repair == "remove":
        _cuts_only_what_is_meant(denial, text)
    if repair == "shorten":
        _keeps_the_lead(denial, text)
    if not content_terms(text) & content_terms(denial.text):
        raise BadReply("It is about something else.")


def _new_values(denial: Denial) -> frozenset[str]:
    return numbers(denial.critique) - numbers(denial.text)


def _on_offer(denial: Denial) -> list[str]:
    """What a redraft that changed nothing may have missed, in the critique or else in the notes."""
    notes = " ".join(denial.notes)
    is_terse = len(words(denial.critique)) <= _TERSE
    removed = _removed_earlier(denial)
    noted = [literal for literal in absent(notes, denial.text) if not content_terms(literal) & removed]
    exact = absent(denial.critique, denial.text) or noted
    phrases = phrases_only_in(denial.critique, denial.text) if is_terse else phrases_only_in(notes, denial.text)
    terms = [word for phrase in phrases for word in phrase.split() if content_terms(word) - removed]
    return exact or sorted(terms, key=lambda term: -relate.likeness(denial.night, term, " ".join(phrases)))[:1]


def _does_as_asked(denial: Denial, repair: str, text: str) -> None:
    if any(equivalent(text, each.text) for each in (*denial.earlier, denial)):
        supplied = _on_offer(denial)
        raise check.Dropped(supplied) if supplied and repair in ("add", "correct") else BadReply("It changes nothing.")
    wanted = content_terms(denial.critique) & content_terms(" ".join(denial.notes)) - content_terms(denial.text)
    if repair == "add" and wanted and not (wanted & content_terms(text) or absent(text, denial.text)):
        raise check.Dropped([word for word in words(denial.critique) if content_terms(word) & wanted])
    if repair == "shorten" and len(text) >= len(denial.text):
        raise BadReply("It is no shorter.")
    limit = _LIMIT.search(denial.critique) if repair == "shorten" else None
    if limit and (len(text.split()) if limit[2] == "word" else len(text)) > int(limit[1]):
        raise BadReply("It is still too long.")
    if content_terms(text) & _removed_earlier(denial):
        raise BadReply("It brings back what an earlier critique removed.")


def _follows(denial: Denial, statement: str, sources: list[str]) -> None:
    """From the notes or the draft alone, or else with all that the critiques supply."""
    asker = denial.night.asker
    for premise in dict.fromkeys([" ".join(denial.notes), denial.text]):
        with suppress(BadReply):
            return check.follows(asker, statement, [premise], denial.quoted)
    supplied = content_terms(denial.critique) & content_terms(statement) - content_terms(denial.text)
    _, contradicted = check.entailment(asker, " ".join(sources), statement, denial.quoted)
    # A critique is seldom a sentence that implies what it asks for, so with its words it is enough not to clash.
    if supplied and content_terms(statement) <= content_terms(" ".join(sources)) and contradicted < _CONTRADICTED:
        return None
    return check.follows(asker, statement, sources, denial.quoted)


def _linked_as_given(denial: Denial, statement: str, sources: list[str]) -> str:
    """A clause from the critique stands as a sentence, if the writer tied it on with a word that nobody used."""
    *head, tail = clauses(statement)
    link, _, rest = tail.partition(" ")
    is_made_up = head and is_joiner(link) and f"{link} {rest.split(' ')[0]}" not in " ".join(sources)
    if not is_made_up or len(words(rest)) <= _LEAST_QUOTED_WORDS or rest.rstrip(".") not in denial.critique:
        return statement
    return f"{standalone(''.join(head))} {standalone(rest)}"


def _is_sound(denial: Denial, repair: str, statements: list[str], sources: list[str]) -> None:
    if repair == "split" and len(statements) == 1:
        raise BadReply("It is still one statement.")
    for statement in statements:
        check.invents_nothing(statement, sources)
        # A correction contradicts its notes on purpose.
        if repair != "correct" and not (repair == "split" and numbers(statement) & _new_values(denial)):
            _follows(denial, statement, sources)
        is_the_critique = share(content_terms(statement), content_terms(" ".join([denial.text, *denial.notes]))) == 0
        if (
            is_the_critique
            or relate.kind(denial.night, statement, denial.quoted).chances["lasting"] < _STATES_SOMETHING
        ):
            raise BadReply("It does not read as a fact.")
    _keeps_the_rest(denial, repair, " ".join(statements))
    _does_as_asked(denial, repair, "\n".join(statements) if repair != "split" else statements[0])


def _attempt(denial: Denial, repair: str, fault: BadReply | None) -> list[Worded]:
    asker, core = denial.night.asker, denial.target and denial.target.content
    critiques = [each.critique for each in (*denial.earlier, denial)]
    sources = [denial.text, *denial.notes, *critiques, core or ""]
    keep = fault.lost[:3] if isinstance(fault, check.Dropped) else []
    if fault and not keep and repair == "split":
        written = asker.statements("word", sources, denial.quoted, notes=[denial.text], keep=[], fault=None)
    elif fault and not keep and repair == "reword":
        written = asker.statements("word", sources, denial.quoted, notes=denial.notes[-1:], keep=[], fault=None)
    elif fault and not keep and repair == "shorten":
        written = asker.statements("shorten", sources, denial.quoted, fact=denial.text)
    else:
        # Without the notes, a second try has less to stray to.
        notes = [denial.text] if fault and not keep else denial.notes[-_MOST_NOTES:]
        shown = {"notes": notes, "core": core, "draft": denial.text, "critiques": critiques}
        written = asker.statements("redraft", sources, denial.quoted, **shown, most_words=None, keep=keep)
    dictated = _dictated(denial, repair, " ".join(written))
    if dictated:
        return [Worded(dictated, "reviewer")]
    written = [_linked_as_given(denial, statement, sources) for statement in written] if repair == "add" else written
    _is_sound(denial, repair, written, sources)
    return [Worded(text, BY_MODEL) for text in written]


def _with_new_values(denial: Denial, statements: list[Worded]) -> list[Worded]:
    """A critique that asks for a split or a cut may correct a value too, in a sentence of its own."""
    found, parts = list(statements), sentences(denial.critique)
    for part in parts if len(parts) > 1 else ():
        if not numbers(part) & _new_values(denial) - numbers(" ".join(each.text for each in found)):
            continue
        place = max(range(len(found)), key=lambda each: overlap(found[each].text, part))
        if found[place].by == BY_MODEL and overlap(found[place].text, part):
            alone = Denial(
                denial.night, replace(denial.operation, content=found[place].text, restated=None, critique=part)
            )
            with suppress(BadReply):
                found[place : place + 1] = _attempt(alone, "correct", BadReply("It has the old value."))
    return found


def _without_its_end(denial: Denial) -> Worded:
    """Where the critique speaks of the last clause alone, and the rest is a clean statement."""
    *head, tail = clauses(denial.text)
    rest, asked = standalone("".join(head)), content_terms(denial.critique)
    if head and asked & content_terms(tail) and not asked & content_terms(rest):
        found = relate.kind(denial.night, rest, denial.quoted)
        if found.chances["lasting"] * found.share("clean") >= _STANDS_ALONE:
            return Worded(rest, denial.operation.worded_by)
    raise BadReply("No wording leaves out only that.")


def rewrite(denial: Denial, repair: str) -> list[Worded]:
    """One statement, or several for a split."""
    dictated = _dictated(denial, repair, "")
    if dictated:
        return [Worded(dictated, "reviewer")]
    if not denial.night.uses("wording"):
        raise BadReply("Wording is switched off.")
    try:
        return _with_new_values(denial, _attempt(denial, repair, None))
    except BadReply as fault:
        # The writer reads the critique for itself, and may have read it better.
        for other in reading.other_wordings(denial, repair):
            with suppress(BadReply):
                return _attempt(denial, other, None)
        try:
            return _attempt(denial, repair, fault)
        except BadReply:
            if repair != "remove":
                raise
            return [_without_its_end(denial)]
