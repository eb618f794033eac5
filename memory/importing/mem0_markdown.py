"""The file that mem0's plugin for coding assistants exports: many memories, each under front matter of its own."""

import re
from collections.abc import Iterator

from . import front_matter
from .row import DETAILS, Record

_HEAD = re.compile(r"(?m)^---[ \t]*+\nid:.*+\ncreated_at:.*+\n(?:\w++:.*+\n)*+---[ \t]*+$")
_DETAILS = ("type", "branch", "files")


def is_one(text: str) -> bool:
    """One note under such a head may be anyone's, unless it has mem0's other fields too."""
    first = _HEAD.match(text.lstrip())
    return first is not None and all(f"\n{name}:" in first[0] for name in ("confidence", "categories"))


def read(text: str) -> Iterator[Record]:
    heads = list(_HEAD.finditer(text))
    ends = [head.start() for head in heads[1:]] + [len(text)]
    line = 1 + text.count("\n", 0, heads[0].start())
    for head, end in zip(heads, ends, strict=True):
        fields = front_matter.fields(head[0])
        note = {
            "id": fields.get("id"),
            "content": text[head.end() : end],
            "topic": fields.get("categories"),
            "ts": fields.get("created_at"),
            DETAILS: {name: fields[name] for name in _DETAILS if name in fields},
        }
        yield line, note
        line += text.count("\n", head.start(), end)
