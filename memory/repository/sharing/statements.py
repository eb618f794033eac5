"""The text of one shared file: YAML front matter, then the core's words."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from ....base.errors import InvalidInput
from ....base.files import decode
from ....base.times import now
from ...records import Core

Kind = Literal["core", "retirement", "purge"]

PURGED = ".purged"
"""Ends the name of the request to purge the file of the same name."""
NAME = re.compile(r"[0-9a-z][0-9a-z_-]{0,63}(\.purged)?")
MOST_REPLACED = 100

_FORMAT = "1"
_LONGEST_FRONT_MATTER = 8000
_CONFLICT_MARKS = (re.compile(r"(?m)^<{7} "), re.compile(r"(?m)^>{7} "))
_FENCE = re.compile(r"(?m)^---[ \t]*$")
_LISTS: dict[Kind, str] = {"core": "replaces", "retirement": "retires", "purge": "purges"}
_NO_DATE = datetime(1971, 1, 1, tzinfo=UTC)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _lines(text: str) -> str:
    """Git may change the line endings on the way."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def words_digest(content: str, paths: str | None, ends_at: datetime | None) -> str:
    return digest(json.dumps([_lines(content), paths, ends_at and int(ends_at.timestamp())]).encode())


def words_of(core: Core) -> str:
    return words_digest(core.content, core.paths, core.ends_at)


def under_topic(words: str, topic: str | None) -> str:
    return digest(json.dumps([words, topic]).encode())


@dataclass(frozen=True, kw_only=True)
class Statement:
    kind: Kind
    replaces: tuple[str, ...] = ()
    content: str = ""
    topic: str | None = None
    paths: str | None = None
    verbatim: bool = False
    apart: bool = False
    """Another core has the same words, as "Force push" may stand under "Never" and under "Allowed"."""
    observed_at: datetime | None = None
    approved_at: datetime | None = None
    ends_at: datetime | None = None

    @property
    def words(self) -> str:
        if self.kind != "core":
            return ""
        words = words_digest(self.content, self.paths, self.ends_at)
        return under_topic(words, self.topic) if self.apart else words

    @property
    def dated(self) -> datetime:
        return self.approved_at or self.observed_at or _NO_DATE


def _spelt(moment: datetime | None, timespec: str = "milliseconds") -> str | None:
    return moment.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z") if moment else None


def _body(statement: Statement) -> str:
    if statement.kind == "purge":
        return f"{statement.replaces[0]}.md was purged. Please forget what it said; `nightcap share` tells how."
    if statement.kind == "retirement":
        return "No longer true: " + ", ".join(f"[{name}]({name}.md)" for name in statement.replaces)
    return _lines(statement.content)


def render(statement: Statement) -> bytes:
    import yaml

    fields = {
        "topic": statement.topic,
        "paths": statement.paths,
        "verbatim": statement.verbatim,
        "apart": statement.apart,
        "observed": _spelt(statement.observed_at),
        "approved": _spelt(statement.approved_at),
        "until": _spelt(statement.ends_at, "seconds"),
        _LISTS[statement.kind]: list(statement.replaces),
    }
    given = {name: value for name, value in fields.items() if value}
    matter = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=_LONGEST_FRONT_MATTER)
    return f"---\n{matter}---\n{_body(statement)}\n".encode()


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    import yaml

    if all(mark.search(text) for mark in _CONFLICT_MARKS):
        raise InvalidInput("it holds a merge conflict")
    parts = _FENCE.split(text.lstrip(), maxsplit=2)
    if len(parts) < 3 or parts[0]:
        raise InvalidInput("it does not start with front matter between two lines of ---")
    _, matter, body = parts
    if len(matter) > _LONGEST_FRONT_MATTER:
        raise InvalidInput(f"its front matter has over {_LONGEST_FRONT_MATTER:,} characters")
    try:
        # This loader makes only text, lists and mappings.
        fields = yaml.load(matter, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InvalidInput("its front matter is not valid YAML") from error
    if not isinstance(fields, dict):
        raise InvalidInput("its front matter is not a list of fields")
    return fields, body.strip()


def _text(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name, "")
    if not isinstance(value, str):
        raise InvalidInput(f"its field {name} is not text")
    return value.strip() or None


def _time(fields: dict[str, Any], name: str) -> datetime | None:
    spelt = _text(fields, name)
    if spelt is None:
        return None
    try:
        moment = datetime.fromisoformat(spelt)
    except ValueError as error:
        raise InvalidInput(f"its field {name} is not a time such as 2026-01-31T09:00:00Z") from error
    if not 1970 < moment.year < 3000:
        raise InvalidInput(f"its field {name} is not between the years 1971 and 2999")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _past(fields: dict[str, Any], name: str) -> datetime | None:
    """A date in the future would outrank every later note."""
    moment = _time(fields, name)
    return min(moment, now()) if moment else None


def _names(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    value = fields.get(name) or []
    names = value if isinstance(value, list) else [value]
    if len(names) > MOST_REPLACED or not all(isinstance(each, str) and NAME.fullmatch(each) for each in names):
        raise InvalidInput(f"its field {name} is not a list of up to {MOST_REPLACED} shared files' names")
    return tuple(dict.fromkeys(names))


def parse(name: str, raw: bytes) -> Statement:
    """A refusal is a clause about the file, and quotes none of it."""
    try:
        text = decode(raw)
    except UnicodeDecodeError as error:
        raise InvalidInput("it is not UTF-8 text") from error
    fields, body = _front_matter(_lines(text))
    if fields.get("format", _FORMAT) != _FORMAT:
        raise InvalidInput("it is in a format that needs a newer Nightcap")
    kinds = [kind for kind, field in _LISTS.items() if field in fields]
    if len(kinds) > 1:
        raise InvalidInput("it has more than one of the fields replaces, retires and purges")
    kind = kinds[0] if kinds else "core"
    replaces = _names(fields, _LISTS[kind])
    if name.endswith(PURGED) != (kind == "purge") or (kind == "purge" and name.removesuffix(PURGED) not in replaces):
        raise InvalidInput(f"a request to purge NAME.md is called NAME{PURGED}.md, and lists NAME under purges")
    if kind != "core":
        return Statement(kind=kind, replaces=replaces, approved_at=_past(fields, "approved"))
    if not body:
        raise InvalidInput("it states nothing")
    return Statement(
        kind=kind,
        replaces=replaces,
        content=body,
        topic=_text(fields, "topic"),
        paths=_text(fields, "paths"),
        verbatim=_text(fields, "verbatim") == "true",
        apart=_text(fields, "apart") == "true",
        observed_at=_past(fields, "observed"),
        approved_at=_past(fields, "approved"),
        ends_at=_time(fields, "until"),
    )
