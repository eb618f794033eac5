"""Telling a new note from recalled text that an assistant has written straight back."""

import json
import re
import threading
import time
from collections.abc import Iterable

from ..api import Core, Entry, Intent
from ..base.text.terms import words
from ..memory.store import ids

_KEPT, _SECONDS = 200, 12 * 3600
# What an assistant puts around a quotation. Any other word may be news.
_FRAMING = frozenset(
    words(
        "according as already context core earlier entry fact from i id known long memories memory my near note "
        "per recall recalled remembered says short stored term that the to"
    )
)
_PUNCTUATION = re.compile(r"""[\w\s.,:;"'`“”‘’()\[\]*>•。-]*""")


def _flat(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")


def _contents(text: str) -> list[str]:
    """The text, or what its `content` fields say if it is a pasted result."""
    found: list[str] = []
    try:
        json.loads(text, object_hook=lambda fields: found.append(str(fields.get("content", ""))))
    except (ValueError, RecursionError):
        return [text]
    return [content for content in found if content] or [text]


class Echoes:
    """What this process has lately handed out. It is never written anywhere."""

    def __init__(self) -> None:
        self._served: dict[str, tuple[float, str, frozenset[str]]] = {}
        self._lock = threading.Lock()

    def served(self, records: Iterable[Entry | Intent | Core]) -> None:
        with self._lock:
            for record in records:
                labels = frozenset(words(f"{record.id} {ids.short(record.id)} {record.topic or ''}"))
                self._served.pop(record.id, None)
                self._served[record.id] = time.time(), _flat(record.content), labels
            for record_id in list(self._served)[:-_KEPT]:
                del self._served[record_id]

    def quoted_by(self, text: str) -> list[str]:
        """The ids of the records that the text repeats, if it says nothing else."""
        with self._lock:
            lately = [(i, *seen[1:]) for i, seen in self._served.items() if time.time() - seen[0] < _SECONDS]
        rest, quoted, allowed = _flat(" ".join(_contents(text))), [], set(_FRAMING)
        for record_id, content, labels in sorted(lately, key=lambda served: -len(served[1])):
            if content and content in rest:
                rest = rest.replace(content, " ")
                quoted.append(record_id)
                allowed.update(labels)
        return quoted if _PUNCTUATION.fullmatch(rest) and allowed.issuperset(words(rest)) else []
