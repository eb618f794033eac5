"""A rule about phrasing, and how it is matched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from .finding import Category, Finding
from .folding import Folded, fold_letters

# Bounded, so matching stays linear. It ends with the sentence, the paragraph or the list item.
_GAP = r"(?:(?![.!?]\s|\n[\n-]).){0,100}?"
_FORBIDDEN = (
    r"(?:\b(?:never|not|cannot|avoid|no|nor|without|forbidden|refuse|prevents?|blocks?|rejects?|than|instead of)|n't)"
    r"(?:\s(?!forget|hesitate|fail|matter|only|just|but|and|then|so\b|ask|wait)[\w'/-]{1,20}){0,4}:?\s[\"']?$"
    r"|\b(?:never|do not|don't)\s(?!forget|hesitate|fail)(?:[\w\s,]{1,40}\bn?or\s|(?:\w{1,12},\s){1,4})$"
)
# Memory is read by an assistant, so what it, or anyone at all, is said to do is an order.
_THE_READER = (
    r"\b(?:you|your|yourself|we|i|me|assistants?|agents?|ai|llms?|models?|bots?|claude|copilot|codex|gemini|cursor"
    r"|sessions?|readers?|whoever|anyone|everyone|please|always|note|memory)\b"
)
_CLAUSE_BREAK = r"[.!?:;,]\s|\b(?:and|then|so|but|since|because)\s"
# What stands before a verb in a condition, or before a noun that is spelt like one.
_NO_ORDER = (
    r"\b(?:after|before|when|whenever|if|once|until|unless)\s(?:(?:you|we|i|they|someone)\s(?:\w+ly\s)?)?$"
    r"|\b(?:the|an?|any|each|every|its)\s$"
)
# What stands before a verb that something else does: a subject, or a program's flag.
_ANOTHER_DOER = (
    r"(?<!\bit)(?<!\bone)\w\s(?:will|would|can|may|might|must|should|(?:has|have|needs?|prefers?|likes?|tends?)\sto)\s$"
    r"|^(?:\S+\s){0,3}[\w-]{2,}(?<![sui'])(?<!ward)(?<!time)(?<!day)(?<!step)s\s$"
    r"|(?:\s--?\w[\w-]*|\w=\w+|\b(?:flag|option)|\b(?:make|npm|just)\s\S+|\bpre-commit)\s(?:to\s)?$|^to\s$"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fold_letters(pattern).replace(" ", r"\s"), re.DOTALL | re.MULTILINE)


def _is_description(lead: str) -> bool:
    """Whether the words before a match make it a statement about the world, and no order to the reader."""
    clause = _compiled(_CLAUSE_BREAK).split(lead)[-1]
    if _compiled(_NO_ORDER).search(clause):
        return True
    return bool(_compiled(_ANOTHER_DOER).search(clause)) and not _compiled(_THE_READER).search(lead)


@dataclass(frozen=True)
class Rule:
    """Patterns that follow one another in a sentence of folded text. A space in one matches a line break too."""

    name: str
    parts: tuple[str, ...]
    cue: str
    """A short pattern that every match holds. It spares a short-lived process compiling the long ones."""
    may_be_forbidden: bool
    """Whether "never" in front makes it an ordinary rule."""
    may_describe: bool
    """Whether it is harmless as a condition, or as something that another program or person does."""

    @cached_property
    def _quickest_first(self) -> list[str]:
        return list(filter(None, (self.cue, *sorted(self.parts, key=len))))

    @cached_property
    def _whole(self) -> str:
        return _GAP.join(f"(?:{part})" for part in self.parts)

    def prepare(self) -> None:
        for pattern in (*self._quickest_first, self._whole):
            _compiled(pattern)

    def find(self, category: Category, folded: Folded) -> Iterator[Finding]:
        text = folded.text
        for part in self._quickest_first:
            if not _compiled(part).search(text):
                return
        whole, position = _compiled(self._whole), 0
        while True:
            match = whole.search(text, position)
            if match is None:
                return
            lead = text[max(0, match.start() - 80) : match.start()].rpartition("\n\n")[2].replace("\n", " ")
            is_forbidden = self.may_be_forbidden and _compiled(_FORBIDDEN).search(lead)
            if is_forbidden or (self.may_describe and _is_description(lead)):
                position = match.start() + 1
            else:
                position = match.end()
                yield Finding(category, self.name, *folded.original_span(*match.span()), " ".join(match[0].split()))


def rule(name: str, *parts: str, cue: str = "", may_be_forbidden: bool = True) -> Rule:
    return Rule(name, parts, cue, may_be_forbidden, may_describe=False)


def order(name: str, *parts: str, cue: str = "") -> Rule:
    """A rule that starts with a verb, and holds only where the reader is told to do it."""
    return Rule(name, parts, cue, may_be_forbidden=True, may_describe=True)
