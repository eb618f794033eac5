"""JSON and JSON Lines: values one after another, an array of them, or an object around such an array."""

import json
import re
from collections.abc import Iterator

from ...base.errors import InvalidInput
from .row import MAX_DEPTH, NAMES, Malformed, Record, field_of, plain_name

_OF_NOTES = ("notes", "entries", "memories", "facts")
_WRAPPERS = (*_OF_NOTES, "items", "records", "results", "data", "rows")
# Beside an array of notes, these describe the file or the reply that it came in.
_CAPTIONS = ("message", "description", "summary", "comment")
_BETWEEN = re.compile(r"(?:[\s,]++|//[^\n]*+)*+")
_TOO_DEEP = f"It is nested more than {MAX_DEPTH} deep."
# People paste tabs into strings, and nothing is lost by taking them.
_DECODER = json.JSONDecoder(strict=False)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not nested:
            return False
        level = [item for items in nested for item in items]
    return True


def _holds_notes(key: str, items: list[object]) -> bool:
    named = (name for item in items if isinstance(item, dict) for name in item)
    return bool(items) and (key.casefold() in _OF_NOTES or any(field_of(name) == "content" for name in named))


def _unwrapped(value: dict[str, object]) -> tuple[dict[str, object] | None, list[str]]:
    """The object's own note, if it has one, and the keys of its arrays of notes."""
    arrays = {key: item for key, item in value.items() if key.casefold() in _WRAPPERS and isinstance(item, list)}
    if not arrays or isinstance(value.get("content"), str):
        return value, []
    own = {key: item for key, item in value.items() if key not in arrays}
    texts = {plain_name(key) for key, item in own.items() if isinstance(item, str) and item.strip()}
    texts &= set(NAMES["content"].split())
    if not texts:
        return None, list(arrays)
    keys = [key for key, items in arrays.items() if _holds_notes(key, items)]
    return None if keys and texts.issubset(_CAPTIONS) else own, keys


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self._line, self._counted = 1, 0

    def line(self) -> int:
        self._line += self.text.count("\n", self._counted, self.position)
        self._counted = self.position
        return self._line

    def peek(self) -> str:
        between = _BETWEEN.match(self.text, self.position)
        self.position = between.end() if between else self.position
        return self.text[self.position : self.position + 1]

    def value(self) -> object:
        line = self.line()
        try:
            value, self.position = _DECODER.raw_decode(self.text, self.position)
        except json.JSONDecodeError as error:
            # A line that is cut short is noticed only on the next, so a value spread over lines names both.
            where = f"column {error.colno}" if error.lineno == line else f"line {error.lineno}"
            raise Malformed(
                line, f"It is not valid JSON: {error.msg.removesuffix(' at').lower()} at {where}."
            ) from error
        except RecursionError as error:
            raise Malformed(line, _TOO_DEEP) from error
        except ValueError as error:
            raise Malformed(line, "It holds a number that is too long.") from error
        return value

    def record(self) -> Record:
        line, value = self.line(), self.value()
        return line, InvalidInput(_TOO_DEEP) if _is_too_deep(value) else value

    def array(self) -> Iterator[Record]:
        opened = self.line()
        self.position += 1
        while self.peek() != "]":
            if not self.peek():
                raise Malformed(opened, "The array that starts here is never closed.")
            yield self.record()
        self.position += 1

    def wrapped(self, keys: list[str]) -> Iterator[Record]:
        """The object here is known to be valid, so its members can be walked without checks."""
        self.position += 1
        while self.peek() != "}":
            name = self.value()
            self.position = self.text.index(":", self.position) + 1
            if self.peek() == "[" and name in keys:
                yield from self.array()
            else:
                self.value()
        self.position += 1


def read(text: str) -> Iterator[Record]:
    reader = _Reader(text)
    while reader.peek():
        start = reader.position
        if reader.peek() == "[":
            yield from reader.array()
            continue
        line, value = reader.record()
        own, keys = _unwrapped(value) if isinstance(value, dict) else (value, [])
        if own is not None or not keys:
            yield line, own
        if keys:
            reader.position = start
            yield from reader.wrapped(keys)
