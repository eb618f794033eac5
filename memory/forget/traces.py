"""Recognising a purged record's words in other text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any

from ...base.text.sentences import statements
from ...base.text.terms import STOP_WORDS, content_terms, names
from .spelling import UNSPACED, is_unspaced

BLANK = "[purged]"

# Slow to compile, so that is left until a purge needs it. A symbol is a word, so that C++ is not C#.
_WORD = rf"[{UNSPACED}]|[^\W_{UNSPACED}]+|[+#$%&=<>~^\U0001f000-\U0001faff]"
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:[-_./:@]++[^\W_]++)+")
_GOES_ON = re.compile(r"[+#]|[-_./:@][^\W_]")

_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_RUN, _SHORTEST_CODE, _LONG_WORD = 4, 4, 8
_SHORTEST_SERIAL, _DIGITS_IN_ONE_PIECE, _DIGITS_IN_PIECES = 8, 4, 7
# A reason for forgetting is likely to share these with the record, and they give nothing away.
_ABOUT_SECRETS = frozenset(
    """confidential credential credentials customer customers incorrect information internal obsolete outdated
    passphrase password passwords personal sensitive forgotten""".split()  # noqa: SIM905
)

Phrase = tuple[str, ...]


class Strength(IntEnum):
    """How surely a phrase came from the purged text. Below COPY, only a link can make it sure enough to act on."""

    TERM = 0
    """Any word that is not a stop word."""
    WORD = 1
    """A name or a long word."""
    PAIR = 2
    """Two such words side by side."""
    RUN = 3
    """A few words in a row."""
    CODE = 4
    """An identifier or a long number."""
    COPY = 5
    """A whole sentence, or a serial: a key, an address or the like, which nobody writes by chance."""
    WHOLE = 6


def phrase_of(text: str) -> Phrase:
    return tuple(word.casefold() for word in re.findall(_WORD, text))


def sentences(text: str) -> list[str]:
    return [part.strip() for part in statements(text) if content_terms(part)]


def contains(text: str, part: str) -> bool:
    """Whatever the case, spacing and punctuation."""
    wanted = " ".join(phrase_of(part))
    return f" {wanted} " in f" {' '.join(phrase_of(text))} " if wanted else bool(part) and part in text


def _is_code(word: str) -> bool:
    marked = any(char.isdigit() for char in word) or word[1:] != word[1:].lower()
    return marked and len(word) >= _SHORTEST_CODE


def _is_serial(code: str) -> bool:
    """Not python3, ISO-8601, 127.0.0.1 or read-only, which unrelated notes share."""
    needed = _DIGITS_IN_ONE_PIECE if code.isalnum() else _DIGITS_IN_PIECES
    return len(code) >= _SHORTEST_SERIAL and len(re.findall(r"\d", code)) >= needed and not _DATE.match(code)


def _codes(text: str) -> Iterator[tuple[Phrase, Strength]]:
    codes = [word for word in re.findall(_WORD, text) if _is_code(word)]
    codes += [word for word in _COMPOUND.findall(text) if len(word) > _SHORTEST_CODE]
    for code in codes:
        if not _DATE.fullmatch(code):
            yield phrase_of(code), Strength.COPY if _is_serial(code) else Strength.CODE


def _telling(words: Phrase) -> int:
    """A character of a script without spaces is about half a word."""
    halves = [1 if is_unspaced(word) else 2 for word in words if word not in STOP_WORDS]
    return sum(halves)


def _phrases(text: str) -> Iterator[tuple[Phrase, Strength]]:
    whole = phrase_of(text)
    named = {name.casefold() for name in names(text)}
    for start, word in enumerate(whole):
        pair, triple, run = (whole[start : start + length] for length in (2, 3, _RUN))
        if is_unspaced(word):
            if _telling(pair) >= 2:
                yield pair, Strength.TERM
            if len(triple) == 3:
                yield triple, Strength.PAIR
        elif word not in STOP_WORDS and word not in _ABOUT_SECRETS:
            yield (word,), Strength.WORD if len(word) >= _LONG_WORD or word in named else Strength.TERM
            if _telling(pair) == 4:
                yield pair, Strength.PAIR
        if len(run) == _RUN and _telling(run) >= 4:
            yield run, Strength.RUN
    yield from _codes(text)
    for sentence in map(phrase_of, sentences(text)):
        if len(sentence) >= _RUN and _telling(sentence) >= 6:
            yield sentence, Strength.COPY
    if _telling(whole):
        yield whole, Strength.WHOLE if _telling(whole) > 2 else Strength.RUN


class Traces:
    """The phrases of `purged` that none of `kept` has. What a surviving memory also says is no trace.

    `labels` are topics and the like: too short to be known for a copy, they are traces only along a link.
    """

    def __init__(self, purged: Iterable[str], kept: Iterable[str] = (), labels: Iterable[str] = ()) -> None:
        self._strengths: dict[Phrase, Strength] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in set(purged):
            for phrase, strength in _phrases(text):
                self._add(phrase, strength)
        for label in filter(phrase_of, set(labels)):
            self._add(phrase_of(label), Strength.RUN)
            for phrase, strength in _codes(label):
                self._add(phrase, strength)
        for text in kept if self._strengths else ():
            for phrase in self.phrases_in(text, Strength.TERM):
                del self._strengths[phrase]

    def __bool__(self) -> bool:
        return bool(self._strengths)

    def _add(self, phrase: Phrase, strength: Strength) -> None:
        self._strengths[phrase] = max(strength, self._strengths.get(phrase, strength))
        self._lengths[phrase[0]].add(len(phrase))

    def _matches(self, text: str, at_least: Strength) -> Iterator[tuple[Phrase, int, int]]:
        """Each trace, with the characters where it starts and ends."""
        words, places = phrase_of(text), None
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                phrase = words[start : start + length] if start + length <= len(words) else ()
                strength = self._strengths.get(phrase, -1)
                if strength < at_least:
                    continue
                places = places or [found.span() for found in re.finditer(_WORD, text)]
                begin, end = places[start][0], places[start + length - 1][1]
                # "We use C#" is no copy of "We use C".
                if strength < Strength.COPY or length == 1 or not _GOES_ON.match(text, end):
                    yield phrase, begin, end

    def phrases_in(self, text: str, at_least: Strength) -> dict[Phrase, Strength]:
        return {phrase: self._strengths[phrase] for phrase, _, _ in self._matches(text, at_least)}

    def found_in(self, text: str | None, at_least: Strength = Strength.RUN) -> bool:
        return any(self._matches(text or "", at_least))

    def redact(self, text: str, at_least: Strength = Strength.RUN) -> str:
        """The text with each trace blanked. JSON stays JSON, and loses a key only if that is a copy."""
        if text[:1] in ("[", "{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
                redacted = self._within(value, at_least)
                return text if redacted == value else json.dumps(redacted, ensure_ascii=False)
        return self._blanked(text, at_least)

    def _within(self, value: Any, at_least: Strength) -> Any:
        if isinstance(value, dict):
            for_keys = max(at_least, Strength.COPY)
            return {self._blanked(key, for_keys): self._within(item, at_least) for key, item in value.items()}
        if isinstance(value, list):
            return [self._within(item, at_least) for item in value]
        if isinstance(value, int) and self.found_in(str(value), max(at_least, Strength.COPY)):
            return BLANK
        return self.redact(value, at_least) if isinstance(value, str) else value

    def _blanked(self, text: str, at_least: Strength) -> str:
        parts: list[str] = []
        copied = 0
        for _, begin, end in self._matches(text, at_least):
            between = text[copied:begin]
            if not parts or phrase_of(between):
                parts += [between, BLANK]
            copied = max(copied, end)
        return "".join(parts) + text[copied:]
