"""The fields above a Markdown file. Assistants write YAML that is not valid, so it is read a line at a time."""

import re
from contextlib import suppress

import yaml

_BLOCK = re.compile(r"\s*+---[ \t]*\n(?=[\w-]++:)(?:(?:[\w-]++:|[ \t#-]|(?=\n))[^\n]*+\n)*?---[ \t]*(?:\n|$)")
_PATHS = re.compile(r"(?m)^(?:applyTo|paths|globs):(.*+(?:\n[ \t]*+- .*+)*+)")
# A value goes on over the lines that are indented further, unless it is empty and they are fields themselves.
_FIELD = re.compile(r"(?m)^([ \t]*+)([\w-]++):[ \t]*+(\S.*+(?:\n\1[ \t]++\S.*+)*+)")
_LONGEST_VALUE = 2000


def split(text: str) -> tuple[str, str]:
    """The front matter, and the text with empty lines in its place, so that line numbers hold."""
    match = _BLOCK.match(text)
    front = match[0] if match else ""
    return front, "\n" * front.count("\n") + text[len(front) :]


def paths(front: str) -> str | None:
    given = _PATHS.search(front)
    lines = given[1].split("\n") if given else []
    globs = ",".join(filter(None, (re.sub(r"^\s*(?:- |\[)|\]\s*$|[\"']", "", line).strip() for line in lines)))
    return None if globs in ("", "**", "**/*") else re.sub(r", +", ",", globs)


def _unquoted(value: str) -> str:
    if value[0] in "\"'>|" and len(value) <= _LONGEST_VALUE:
        with suppress(yaml.YAMLError):
            value = str(yaml.load(value, yaml.BaseLoader))
    return " ".join(value.split())


def fields(front: str) -> dict[str, str]:
    """The fields that hold a text, at whatever depth. Of two with one name, the first."""
    found: dict[str, str] = {}
    for _, name, value in _FIELD.findall(front):
        found.setdefault(name.casefold(), _unquoted(value))
    return found
