"""Plain text: a note a line, except where an editor wrapped a sentence."""

import re
from collections.abc import Iterator
from itertools import groupby

from .row import Record

_MARKER = re.compile(r"\s*(?:[-*+•–]|\d{1,3}[.)])\s+")
_RULE = re.compile(r"[-=_*~§#\s]*")
_SENTENCE_END = re.compile(r"[.!?。！？][\"')\]”]*\s*$")
_WRAPPED_AT = range(50, 121)


def _continues(earlier: str, line: str, is_prose: bool) -> bool:
    if _MARKER.match(line):
        return False
    hangs = line[0].isspace() and bool(_MARKER.match(earlier))
    return hangs or (is_prose and len(earlier.rstrip()) in _WRAPPED_AT and not _SENTENCE_END.search(earlier[-20:]))


def read(text: str) -> Iterator[Record]:
    numbered = enumerate(text.split("\n"), start=1)
    for is_gap, group in groupby(numbered, key=lambda each: bool(_RULE.fullmatch(each[1]))):
        if is_gap:
            continue
        lines = list(group)
        # A list of jottings has short lines and often no full stop; a wrapped paragraph has neither.
        is_prose = bool(_SENTENCE_END.search(lines[-1][1][-20:])) and all(
            len(line.rstrip()) in _WRAPPED_AT or _SENTENCE_END.search(line[-20:]) for _, line in lines
        )
        notes: list[tuple[int, list[str]]] = []
        for number, line in lines:
            if notes and _continues(notes[-1][1][-1], line, is_prose):
                notes[-1][1].append(line)
            else:
                notes.append((number, [line]))
        for number, parts in notes:
            note = " ".join(part.strip() for part in parts)
            marker = _MARKER.match(note)
            yield number, note[marker.end() :] if marker else note
