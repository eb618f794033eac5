"""Whether a rewording still says what its core said."""

import re
from dataclasses import dataclass, field

from ...base.text.sentences import sentences
from ...base.text.terms import around_negations, content_terms, identifiers, names, numbers, share, stem, words
from ..records import Core

_OPPOSITES = (
    "always/never rarely sometimes",
    "enable on/disable off",
    "before/after",
    "allow permit/deny block reject refuse",
    "require mandatory must/optional may",
    "true/false",
    "include/exclude",
    "min minimum least/max maximum most",
    "above over more/below under less fewer",
    "first/last",
    "public/private",
    "safe/unsafe",
    "serial serially/parallel",
)
_KEEPS_AT_LEAST = 0.6

# Within a sentence, where a negation stops holding.
_NEGATION_END = re.compile(
    r":(?!\S)|[;()，—]|\s[-–]+\s"
    r"|\b(?:but|so|because|since|unless|until|except|if|when|while|though|although|instead|then)\b"
)
_ITEM_END = re.compile(r",\s|\band\b")
_AUXILIARY = re.compile(r"\b(?:do|does|did|is|are|was|were|has|have|can|may|must|should|will)\s*$")
_PERMITTED = re.compile(r"\s*(?:allowed|permitted)\b")
_REVERSING = ("without", "avoid", "forbid")
_PASSIVE = ("forbidden", "banned", "avoided")
_PREPOSITIONS = frozenset({"in", "on", "at", "for", "to", "from", "during", "before", "after"})
_BOUNDS = {
    "lower": r">=|≥|>(?=[\s\d])|\b(?:at least|more than|above|over)\b",
    "upper": r"<=|≤|<(?=[\s\d])|\b(?:at most|less than|fewer than|below|under|up to)\b",
    "equal": "==",
    "unequal": "!=|≠",
}


@dataclass
class _Polarity:
    """The terms that a text affirms and those that it negates. A term may be both."""

    affirmed: set[str] = field(default_factory=set)
    negated: set[str] = field(default_factory=set)
    spans: list[str] = field(default_factory=list)
    """What each negation covers."""

    def note(self, span: str, negated: bool) -> None:
        (self.negated if negated else self.affirmed).update(content_terms(span))
        if negated:
            self.spans.append(span)

    def read(self, phrase: str, negated: bool) -> bool:
        """Gives whether the phrase ends under a negation."""
        lead, *rest = around_negations(phrase)
        if rest and (rest[0] in _PASSIVE or _PERMITTED.match(rest[1]) or not content_terms(" ".join(rest[1::2]))):
            # "npm is banned" negates what comes before.
            self.note(lead, True)
        else:
            self.note(lead, negated)
            if rest and _AUXILIARY.search(lead):
                # "Tests do not run" is also "no tests run", so a subject counts as both.
                self.negated |= content_terms(lead)
        for negation, span in zip(rest[::2], rest[1::2], strict=True):
            negated = not (negated and negation.startswith(_REVERSING))
            self.note(span, negated)
        return negated


def _polarity(text: str) -> _Polarity:
    text = re.sub(r"\b\w+n['’]t\b|\bcannot\b", "do not", text.casefold())
    found = _Polarity()
    # The "no" of --no-cache covers one word.
    text = re.sub(r"\bno-\w+", r"\g<0>;", text)
    for clause in _NEGATION_END.split(";".join(sentences(text))):
        negated = False
        for phrase in _ITEM_END.split(clause):
            # A negation runs on through a list, but not into the next statement.
            listed = len(content_terms(re.split(r"\bor\b", phrase)[0])) <= 1
            negated = found.read(phrase, negated and listed)
    return found


def _affirms_what_is_negated(one: _Polarity, other: _Polarity) -> bool:
    only_negated = one.negated - one.affirmed
    flipped, kept = only_negated & (other.affirmed - other.negated), only_negated & (other.negated - other.affirmed)
    for span in one.spans:
        holds = False
        for word in words(span):
            # "Never deploy on Friday" may become "On Friday, never deploy".
            if holds and word in _PREPOSITIONS:
                break
            if stem(word) in flipped:
                return True
            holds = holds or stem(word) in kept
    return False


def _bounds(text: str) -> dict[str, set[str]]:
    """The values that follow each sort of comparison. An arrow is none."""
    return {
        sort: set(re.findall(rf"(?<![-=<>])(?:{signs})\s*(\w+(?:\.\w+)*)", text.casefold()))
        for sort, signs in _BOUNDS.items()
    }


def _turns_a_comparison(before: str, after: str) -> bool:
    old, new = _bounds(before), _bounds(after)
    pairs = (("lower", "upper"), ("upper", "lower"), ("equal", "unequal"), ("unequal", "equal"))
    return any((old[one] - old[other]) & (new[other] - new[one]) for one, other in pairs)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text)}


def _swaps_opposites(before: str, after: str) -> bool:
    old, new = _stems(before), _stems(after)
    lost, gained = old - new, new - old
    for pair in _OPPOSITES:
        one, other = map(_stems, pair.split("/"))
        if (lost & one and gained & other) or (lost & other and gained & one):
            return True
    return False


def inverts(before: str, after: str) -> bool:
    """Only what both texts speak of can be inverted, so dropping or adding a whole clause is not."""
    was, now = _polarity(before), _polarity(after)
    if _affirms_what_is_negated(was, now) or _affirms_what_is_negated(now, was) or _turns_a_comparison(before, after):
        return True
    return _swaps_opposites(before, after)


def _reordered(before: str, after: str) -> bool:
    """Whether the two sides of "before", "than" or "not" changed places."""
    old, new = words(before), words(after)
    for pivot in {"before", "after", "than", "not", "instead", "over"}.intersection(old, new):
        (old_left, old_right), (new_left, new_right) = (
            (content_terms(" ".join(text[: text.index(pivot)])), content_terms(" ".join(text[text.index(pivot) + 1 :])))
            for text in (old, new)
        )
        if (old_left - old_right) & (new_right - new_left) and (old_right - old_left) & (new_left - new_right):
            return True
    return False


def objection(before: str, after: str) -> str | None:
    """What the rewording would do to the core, if it would wipe or invert it."""
    if inverts(before, after) or _reordered(before, after):
        return "turn its meaning round"
    lost = numbers(before) - numbers(after)
    lost |= {term for term in identifiers(before) | names(before) if term.casefold() not in after.casefold()}
    if lost:
        return f"drop {', '.join(sorted(lost))}"
    if share(content_terms(before), content_terms(after)) < _KEEPS_AT_LEAST:
        return "wipe most of what it says"
    if any(mark in after and mark not in before for mark in ("...", "…")):
        return "clip it"
    return None


def harm(core: Core, restated: str) -> str | None:
    """Why an attach may not restate this core so, unless a reviewer forces it."""
    if restated.strip() == core.content:
        return None
    if core.verbatim:
        return "change a verbatim core"
    halved = "halve it" if len(restated) < len(core.content) / 2 else None
    return objection(core.content, restated) or halved
