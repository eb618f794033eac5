"""Editing JSON with comments and trailing commas. Whatever is not edited stays as it was, to the byte."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}

Place = Sequence[str | int]
"""Keys and indexes, from the top of the document down."""


@dataclass
class _Node:
    start: int
    end: int = 0
    value: Any = None
    members: list["_Member"] = field(default_factory=list)


@dataclass
class _Member:
    key: str | int
    start: int
    node: _Node
    comma: int | None


def _skip(text: str, at: int, gap: re.Pattern[str] = _GAP) -> int:
    found = gap.match(text, at)
    assert found is not None
    return found.end()


def _key(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
    key, at = json.JSONDecoder().raw_decode(text, at)
    at = _skip(text, at)
    if not text.startswith(":", at):
        raise json.JSONDecodeError("Expecting a colon", text, at)
    return key, _skip(text, at + 1)


def _parse(text: str, start: int) -> _Node:
    closer, node = _CLOSERS.get(text[start : start + 1]), _Node(start)
    if closer is None:
        node.value, node.end = json.JSONDecoder().raw_decode(text, start)
        return node
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if node.members and node.members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting a comma or {closer}", text, at)
        key, value_at = _key(text, at) if closer == "}" else (len(node.members), at)
        child = _parse(text, value_at)
        after = _skip(text, child.end)
        comma = after if text.startswith(",", after) else None
        node.members.append(_Member(key, at, child, comma))
        at = after if comma is None else _skip(text, comma + 1)
    values = {member.key: member.node.value for member in node.members}
    node.value, node.end = values if closer == "}" else list(values.values()), at + 1
    return node


class Document:
    """Raises `json.JSONDecodeError` for anything else. A text with no value in it reads as an empty object."""

    def __init__(self, text: str) -> None:
        self._newline = next(iter(re.findall(r"\r\n|\r|\n", text)), "\n")
        if _skip(text, 0) == len(text):
            text += self._newline * bool(text.strip() and text[-1] not in "\r\n") + "{}" + self._newline
        self._read(text)
        top = self._root.members
        self._step = (top and self._indent_at(top[0].start).removeprefix(self._indent_at(self._root.start))) or "  "

    def _read(self, text: str) -> None:
        self.text, self._root = text, _parse(text, _skip(text, 0))
        end = _skip(text, self._root.end)
        if end < len(text):
            raise json.JSONDecodeError("Expecting nothing more", text, end)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in edits[::-1]:
            text = text[:start] + new + text[end:]
        self._read(text)

    def _line_start(self, at: int) -> int:
        return max(self.text.rfind(ending, 0, at) for ending in "\r\n") + 1

    def _indent_at(self, at: int) -> str:
        line = self.text[self._line_start(at) : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _written(self, value: object, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + indent)

    def _member(self, place: Place) -> _Member | None:
        parent = self._node(place[:-1])
        # Of two equal keys, readers take the last.
        return next((each for each in parent.members[::-1] if each.key == place[-1]), None) if parent else None

    def _node(self, place: Place) -> _Node | None:
        if not place:
            return self._root
        member = self._member(place)
        return member.node if member else None

    def get(self, place: Place) -> Any:
        node = self._node(place)
        return node.value if node else None

    def _add(self, parent: _Node, label: str, value: object) -> None:
        last, outer = parent.members[-1] if parent.members else None, self._indent_at(parent.start)
        on_own_line = last is not None and self._line_start(last.start) > parent.start
        indent = self._indent_at(last.start) if last and on_own_line else outer + self._step
        added = self._newline + indent + label + self._written(value, indent) + "," * bool(last and last.comma)
        # After the comment that ends the last member's line, so that it stays with that member.
        after = parent.start + 1 if last is None else last.comma + 1 if last.comma else last.node.end
        end = _skip(self.text, after, _REST_OF_LINE)
        added += (self._newline + outer) * (end == parent.end - 1)
        comma = [(after, after, ",")] if last and not last.comma else []
        self._splice(*comma, (end, end, added))

    def put(self, place: Place, value: object) -> None:
        """Set a value, adding the objects above it. An index one past a list's end appends to it."""
        node, parent, key = self._node(place), self._node(place[:-1]), place[-1]
        if node:
            if node.value != value:
                self._splice((node.start, node.end, self._written(value, self._indent_at(node.start))))
        elif parent is None or parent.value is None:
            self.put(place[:-1], [value] if isinstance(key, int) else {key: value})
        else:
            self._add(parent, "" if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: ", value)

    def remove(self, place: Place) -> None:
        """Comments beside the member stay."""
        parent, member = self._node(place[:-1]), self._member(place)
        if parent is None or member is None:
            return
        line = self._line_start(member.start)
        alone = line > 0 and not self.text[line : member.start].strip()
        ends_line = self.text.startswith(self._newline, (member.comma or member.node.end - 1) + 1)
        whole_line = alone and ends_line and self.text.endswith(self._newline, 0, line)
        edits = [(line - len(self._newline) if whole_line else member.start, member.node.end, "")]
        # A last member's comma is the one before it: strict JSON has no trailing one.
        comma = member.comma or (parent.members[-2].comma if len(parent.members) > 1 else None)
        self._splice(*sorted([*edits, (comma, comma + 1, "")] if comma else edits))
