"""A critique of wording, read into things that can be checked."""

import math
import re
from dataclasses import dataclass

from ...base.text import sentences
from ...base.text.terms import content_terms, identifiers, names, numbers, share
from ..sleep import check, diary
from .denial import Denial

WORDING_REPAIRS = ("add", "remove", "correct", "shorten", "reword")

# Words about the draft, which are not words of the fact.
_REVIEW_WORDS = content_terms(
    """draft core memory entry note source statement sentence part bit fact rule wording text please drop remove cut
    leave omit delete add include mention say says missing left keep wrong right correct instead rather only need
    needs must never always thing one make put use"""
)
_PRAISE = re.compile(
    r"(?i)\b(?:keep|retain|fine|good|right|correct|ok|okay|stays?|matters|useful|just|only|enough|need)\b"
)
_BLAME = re.compile(r"(?i)\b(?:drop|remove|cut|omit|delete|lose|strip|out|off|without|not|no|never)\b|n't")
_QUOTATION = re.compile(r"\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)")
_SORTS = {
    r"e-?mail": r"\S+@\S+\w",
    r"\b(?:url|link)s?\b": r"https?://\S+\w",
    r"\b(?:ticket|issue|pr)\b": r"\b[A-Z]+-\d+|#\d+",
    r"\bpaths?\b": r"\S*/\S+\w",
    r"\b(?:ip|phone)\b": r"\+?\d[\d. -]{6,}\d",
    r"\b(?:dates?|day|when)\b": r"\d{4}-\d\d-\d\d|\b(?:[A-Z][a-z]+day|yesterday|today|last \w+)\b",
}
_PERSON = re.compile(r"(?i)\b(?:who|nam(?:e|es|ing)|person|people|blam\w+|colleague|attribution|identity)\b")
_LIMIT = re.compile(r"(?i)(under|below|less than|fewer than)?\s*\b(\d+|[a-z]+)[ -]+(char|word)")
_CHARACTERS_A_LINE = 100


@dataclass(frozen=True)
class Demand:
    wanted: frozenset[str] = frozenset()
    unwanted: frozenset[str] = frozenset()
    most_characters: float = math.inf
    most_words: float = math.inf
    most_sentences: float = math.inf
    swaps: tuple[tuple[str, str], ...] = ()
    """(wrong, right), as spelt."""

    def __or__(self, later: "Demand") -> "Demand":
        """Both, and the later where they disagree."""
        return Demand(
            (self.wanted - later.unwanted) | later.wanted,
            (self.unwanted - later.wanted) | later.unwanted,
            min(self.most_characters, later.most_characters),
            min(self.most_words, later.most_words),
            min(self.most_sentences, later.most_sentences),
            self.swaps + later.swaps,
        )

    def shortfall(self, text: str) -> float:
        """0 if the text meets every part."""
        terms = content_terms(text)
        excess = max(len(text) / self.most_characters, len(text.split()) / self.most_words)
        return (
            (1 - share(self.wanted, terms))
            + (0.5 + share(self.unwanted, terms) if self.unwanted & terms else 0)
            + (min(2, excess) - 0.5 if excess > 1 else 0)
            + 0.5 * (len(sentences.sentences(text)) > self.most_sentences)
        )


def _praised_and_blamed(critique: str) -> tuple[frozenset[str], frozenset[str]]:
    parts = sentences.clauses(critique)
    praised = " ".join(part for part in parts if _PRAISE.search(part) and not _BLAME.search(part))
    blamed = " ".join(part for part in parts if _BLAME.search(part) or not _PRAISE.search(part))
    return content_terms(praised) - _REVIEW_WORDS, content_terms(blamed) - _REVIEW_WORDS


def _supported(denial: Denial) -> frozenset[str]:
    return content_terms(" ".join([*denial.notes, *(claim.entry.content for claim in denial.claims)]))


def _add(denial: Denial, critique: str) -> Demand:
    have, said = content_terms(denial.text), content_terms(critique) - _REVIEW_WORDS
    stated = content_terms(" ".join(check.literals(critique))) - have
    missing = content_terms(" ".join(denial.notes)) - have - diary.WORDS
    return Demand(wanted=((_supported(denial) - have) & said | stated) or missing or _supported(denial) - have)


def _singled_out(denial: Denial, critique: str) -> frozenset[str]:
    """Terms of the draft that the critique quotes, or describes by their sort."""
    blaming = " ".join(p for p in sentences.clauses(critique) if _BLAME.search(p) or not _PRAISE.search(p))
    found = ["".join(groups) for groups in _QUOTATION.findall(blaming)]
    for sort, pattern in _SORTS.items():
        if re.search(sort, blaming, re.IGNORECASE):
            found += re.findall(pattern, denial.text)
    return content_terms(" ".join(found)) & content_terms(denial.text)


def _remove(denial: Denial, critique: str) -> Demand:
    text, parts = denial.text, sentences.clauses(denial.text)
    praised, blamed = _praised_and_blamed(critique)
    singled, invented = _singled_out(denial, critique), content_terms(text) - _supported(denial)
    literal = content_terms(" ".join(check.literals(text))) & blamed - praised
    people = content_terms(" ".join(names(f"a {text}"))) if _PERSON.search(critique) else frozenset()
    if len(parts) == 1:
        return Demand(unwanted=singled or literal or invented or (blamed - praised) & content_terms(text) or people)
    vectors = denial.night.index.embedder.embed([critique, *parts])
    passing = [0.0] * len(parts)
    if denial.asker.opinion:
        answers = denial.asker.opine("lasting", [((sentences.standalone(part),), denial.quoted) for part in parts])
        passing = [math.exp(chatter) for _, chatter in answers]
    own = [content_terms(part) - content_terms("".join(parts[:i] + parts[i + 1 :])) for i, part in enumerate(parts)]
    faults = [
        3 * bool(terms & singled)
        + min(2, len(terms & blamed)) * 0.6
        - min(2, len(terms & praised)) * 0.8
        + 1.5 * len(terms & invented) / max(1, len(terms))
        + 0.5 * bool(terms & people)
        + float(vectors[0] @ vectors[i + 1])
        + 1.2 * passing[i]
        if terms
        else -math.inf
        for i, terms in enumerate(own)
    ]
    worst, best = (faults.index(pick(faults)) for pick in (max, lambda all: min(f for f in all if f > -math.inf)))
    also = [terms for i, terms in enumerate(own) if i != best and passing[i] > 0.8 and terms & blamed]
    pointed = singled or (literal & own[worst] if passing[worst] < 0.2 and worst == 0 else frozenset())
    return Demand(wanted=praised & content_terms(text) - own[worst], unwanted=(pointed or own[worst]).union(*also))


def _sort_of(literal: str) -> str:
    return "number" if literal[0].isdigit() else "word"


def _spelt_literals(text: str) -> set[str]:
    whole = identifiers(text) | names(text)
    return set(whole) | {n for n in numbers(text) if re.search(rf"(?<![\w.-]){re.escape(n)}(?!\.?\d)", text)}


def _contrast(critique: str, text: str) -> list[tuple[str, str]]:
    """From "X, not Y" and its like, where the draft has Y and lacks X."""
    value = r"[\"'`]?([^\s,;\"'`]*\w)[\"'`]?"
    pairs = [(b, a) for a, b in re.findall(rf"{value},? (?:not|rather than|instead of) {value}", critique)]
    pairs += re.findall(
        rf"(?:not |replace |change )?{value}(?: should be| ->| →| with|,? but|, it'?s| to) {value}", critique
    )

    def has(term: str) -> bool:
        return bool(content_terms(term)) and content_terms(term) <= content_terms(text)

    return [(a, b) for a, b in pairs if has(a) and content_terms(b) and not has(b) and _sort_of(a) == _sort_of(b)]


def _correct(denial: Denial, critique: str) -> Demand:
    text, supported = denial.text, _supported(denial)
    have, drafted = content_terms(text), _spelt_literals(text)
    stated = {literal for literal in _spelt_literals(critique) if not content_terms(literal) <= have}
    unfounded = {literal for literal in drafted if not content_terms(literal) <= supported}
    swaps = _contrast(critique, text)
    for right in sorted(stated) if not swaps else []:
        alike = {literal for literal in drafted if _sort_of(literal) == _sort_of(right)}
        wrong = alike & unfounded or alike & _spelt_literals(critique) or alike
        if len(wrong) == 1 and sum(_sort_of(other) == _sort_of(right) for other in stated) == 1:
            swaps.append((wrong.pop(), right))
    wrongs, rights = (content_terms(" ".join(side)) for side in ([a for a, _ in swaps], [b for _, b in swaps]))
    named = (content_terms(critique) - _REVIEW_WORDS) & supported - have
    unwanted = (wrongs or content_terms(" ".join(unfounded)) - supported) - rights
    return Demand(wanted=rights or named | content_terms(" ".join(stated)), unwanted=unwanted, swaps=tuple(swaps))


def _shorten(denial: Denial, critique: str) -> Demand:
    length, praised = len(denial.text), _praised_and_blamed(critique)[0]
    named = praised | content_terms(" ".join(check.literals(critique)))
    wanted = named & content_terms(denial.text)
    sentences = 1 if re.search(r"(?i)\b(?:one|a|single)(?: \w+)? (?:sentence|line)|one-liner", critique) else math.inf
    for strictly, count, unit in _LIMIT.findall(critique):
        if limit := next((int(n) - bool(strictly) for n in numbers(count) if int(n) > 1), None):
            limits = {"most_words" if unit.lower() == "word" else "most_characters": limit}
            return Demand(wanted, most_sentences=sentences, **limits)  # type: ignore[arg-type]
    fraction = next(
        (f for word, f in (("third", 1 / 3), ("quarter", 0.25), ("hal", 0.5)) if word in critique.lower()), 0.6
    )
    most = min(length * fraction, _CHARACTERS_A_LINE if sentences == 1 else math.inf)
    return Demand(wanted, most_characters=most, most_sentences=sentences)


def demand(denial: Denial, repair: str, critique: str) -> Demand:
    reader = {"add": _add, "remove": _remove, "correct": _correct, "shorten": _shorten}.get(repair)
    return reader(denial, critique) if reader else Demand()


def standing(denial: Denial) -> Demand:
    """What the chain's earlier critiques still ask."""
    total = Demand()
    for earlier in denial.earlier:
        total |= demand(earlier, earlier.repairs[0], earlier.critique)
    return total
