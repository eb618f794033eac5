"""Recognising a purged record's words in other text, where no link says that it was quoted."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any

from ...base.text.terms import STOP_WORDS, names

BLANK = "[purged]"

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# Slow to compile, so that is left until a purge needs it.
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]+(?:[-_./:@]+[^\W_]+)+")
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_RUN, _SHORTEST_CODE, _LONG_WORD = 4, 4, 8
# A reason for forgetting is likely to share these with the record, and they give nothing away.
_ABOUT_SECRETS = frozenset(
    """confidential credential credentials customer customers incorrect information internal obsolete outdated
    passphrase password passwords personal sensitive forgotten""".split()  # noqa: SIM905
)

Phrase = tuple[str, ...]


class Strength(IntEnum):
    """How surely a phrase came from the purged text."""

    WORD = 0
    """A name or a long word."""
    RUN = 1
    """A few words in a row."""
    CODE = 2
    """An identifier or a long number."""
    WHOLE = 3


def phrase_of(text: str) -> Phrase:
    return tuple(word.casefold() for word in re.findall(_WORD, text))


def contains(text: str, part: str) -> bool:
    """Whatever the case, spacing and punctuation."""
    wanted = " ".join(phrase_of(part))
    return f" {wanted} " in f" {' '.join(phrase_of(text))} " if wanted else bool(part) and part in text


def _is_code(word: str) -> bool:
    marked = any(char.isdigit() for char in word) or word[1:] != word[1:].lower()
    return marked and len(word) >= _SHORTEST_CODE and not _DATE.fullmatch(word)


def _phrases(text: str) -> Iterator[tuple[Phrase, Strength]]:
    whole = phrase_of(text)
    telling = {word for word in whole if len(word) >= _LONG_WORD} | {name.casefold() for name in names(text)}
    yield from (((word,), Strength.WORD) for word in telling - _ABOUT_SECRETS)
    for start in range(len(whole) - _RUN + 1):
        if sum(word not in STOP_WORDS for word in whole[start : start + _RUN]) >= 2:
            yield whole[start : start + _RUN], Strength.RUN
    codes = [word for word in re.findall(_WORD, text) if _is_code(word)]
    codes += [word for word in _COMPOUND.findall(text) if len(word) > _SHORTEST_CODE and not _DATE.fullmatch(word)]
    yield from ((phrase_of(code), Strength.CODE) for code in codes)
    if any(word not in STOP_WORDS for word in whole):
        yield whole, Strength.WHOLE if len(whole) > 1 else Strength.RUN


class Traces:
    """The phrases of `purged` that none of `kept` has. What a surviving memory also says is no trace."""

    def __init__(self, purged: Iterable[str], kept: Iterable[str] = ()) -> None:
        self._strengths: dict[Phrase, Strength] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in set(purged):
            for phrase, strength in _phrases(text):
                self._strengths[phrase] = max(strength, self._strengths.get(phrase, strength))
                self._lengths[phrase[0]].add(len(phrase))
        for text in kept if self._strengths else ():
            words = phrase_of(text)
            for start, end in list(self._matches(words, Strength.WORD)):
                self._strengths.pop(words[start:end], None)

    def _matches(self, words: Phrase, at_least: Strength) -> Iterator[tuple[int, int]]:
        for start, word in enumerate(words):
            for end in (start + length for length in self._lengths.get(word, ())):
                if end <= len(words) and self._strengths.get(words[start:end], -1) >= at_least:
                    yield start, end

    def found_in(self, text: str | None, at_least: Strength = Strength.RUN) -> bool:
        return any(self._matches(phrase_of(text or ""), at_least))

    def redact(self, text: str, at_least: Strength = Strength.RUN) -> str:
        """The text with each trace blanked. In JSON, only the strings among its values change."""
        if text[:1] in ("[", "{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
                redacted = self._within(value, at_least)
                return text if redacted == value else json.dumps(redacted, ensure_ascii=False)
        return self._blanked(text, at_least)

    def _within(self, value: Any, at_least: Strength) -> Any:
        if isinstance(value, dict):
            return {key: self._within(item, at_least) for key, item in value.items()}
        if isinstance(value, list):
            return [self._within(item, at_least) for item in value]
        return self._blanked(value, at_least) if isinstance(value, str) else value

    def _blanked(self, text: str, at_least: Strength) -> str:
        blanked = {place for start, end in self._matches(phrase_of(text), at_least) for place in range(start, end)}
        if not blanked:
            return text
        parts, copied = [], 0
        for place, word in enumerate(re.finditer(_WORD, text)):
            if place in blanked:
                parts += [] if place - 1 in blanked else [text[copied : word.start()], BLANK]
                copied = word.end()
        return "".join(parts) + text[copied:]
