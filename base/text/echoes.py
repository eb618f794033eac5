"""Telling a new note from known text that is only said again, and so is no evidence for it."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from .terms import words

# What an assistant puts around a quotation. Any other word may be news.
_FRAMING = frozenset(
    words(
        "according as already context core earlier entry fact from i id known long memories memory my near note "
        "per recall recalled remembered says short stored term that the to"
    )
)
_PUNCTUATION = re.compile(r"""[\w\s.,:;"'`“”‘’()\[\]*>•。-]*""")


# A server holds every new note against the same 200 texts.
@lru_cache(maxsize=256)
def _flat(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!。")


def _contents(text: str) -> list[str]:
    """The text, or what its `content` fields say if it is a pasted result."""
    found: list[str] = []
    try:
        json.loads(text, object_hook=lambda fields: found.append(str(fields.get("content", ""))))
    except (ValueError, RecursionError):
        return [text]
    return [content for content in found if content] or [text]


def quoted_by(text: str, known: Mapping[str, str], labels: Callable[[str], str] = lambda key: "") -> list[str]:
    """The keys of the known texts that this one repeats, if it says nothing else.

    `labels` gives the words that may stand beside each, such as its id and its topic.
    """
    rest = _flat(" ".join(_contents(text)))
    quoted = []
    allowed = set(_FRAMING)
    for key in sorted(known, key=lambda key: -len(known[key])):
        content = _flat(known[key])
        if content and content in rest:
            rest = rest.replace(content, " ")
            quoted.append(key)
            allowed.update(words(labels(key)))
    return quoted if _PUNCTUATION.fullmatch(rest) and allowed.issuperset(words(rest)) else []


def is_echo(text: str, known: str) -> bool:
    return bool(quoted_by(text, {"": known}))
