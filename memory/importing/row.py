"""One note as a file gives it, whatever the format."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ...base.errors import InvalidInput
from ...base.times import AmbiguousDate, DateOrder, parse_time

MAX_DEPTH = 30

# Where a file has several names for one field, the earliest here wins.
NAMES = {
    "content": "content text note notes memory fact body message statement observation entry description summary "
    "notetext comment value notiz inhalt texte contenu nota texto contenido",
    "topic": "topic category subject tag tags label labels section heading title thema sujet tema",
    "ts": "ts timestamp observedat datetime date time createdat created createdon createdtime creationdate dateadded "
    "datecreated when updatedat updated datum fecha",
    "id": "id uuid uid noteid entryid memoryid",
    "verbatim": "verbatim",
    "scope": "scope",
    "paths": "paths applyto globs glob",
}
# Fields that a reader adds. They are not texts, so that no file can give them.
FIRST_READ_AS, FILE_DATE, ENDS, DETAILS, UNORDERED = range(5)
_YES = ("true", "yes", "y", "1", "x", "on", "wahr", "vrai", "verdadero")
_NO = ("false", "no", "n", "0", "off", "falsch", "faux", "falso")
_CLOCK = re.compile(r"(?i)\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:[a-z]{1,4}|[+-][\d:]{2,5}))?")


class Malformed(InvalidInput):
    """The reader can go no further than this line."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


Record = tuple[int, object]
"""A line's number, and the text or the named fields that start there."""


@dataclass(frozen=True)
class Included:
    """A record that names another file to read."""

    name: str


@dataclass(frozen=True, kw_only=True)
class Row:
    content: str
    topic: str | None
    observed_at: datetime | None
    id: str | None
    verbatim: bool
    scope: str | None
    paths: str | None
    first_read_as: str
    """Its words as format 1 read them, by which a home may know it already, or have purged it."""
    file_date: datetime | None
    """Its file's date, which moves with any edit and so is no part of what makes it the same note."""
    ends_at: datetime | None
    details: dict[str, str]
    is_unordered: bool
    """Whether it is no newer than the notes above it, as in a document and unlike in a log."""


def plain_name(name: str) -> str:
    """`Created At`, `created_at` and `createdAt` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def field_of(name: str) -> str | None:
    return next((field for field, names in NAMES.items() if plain_name(name) in names.split()), None)


def _pick(fields: Mapping[str, object], field: str) -> object:
    """A table's columns keep their meaning from row to row, so an empty cell does not fall to the next name."""
    return next((fields[name] for name in NAMES[field].split() if name in fields), None)


def _text(value: object, what: str, joiner: str | None = None) -> str | None:
    if joiner and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = joiner.join(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise InvalidInput(f"Its {what} is not text.")
    return None if value is None else str(value).strip() or None


def _as_typed(text: str) -> str:
    """macOS keeps accents apart from their letters, and web pages are full of no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip()


def _flag(value: object) -> bool:
    word = "" if value is None else str(value).strip().casefold()
    if word and word not in _YES + _NO:
        raise InvalidInput("Its verbatim mark is neither true nor false.")
    return word in _YES


def _time(fields: Mapping[str, object], order: DateOrder | None) -> datetime | None:
    given, clock = _text(_pick(fields, "ts"), "time"), fields.get("time")
    if given and ":" not in given and isinstance(clock, str) and _CLOCK.fullmatch(clock.strip()):
        given = f"{given} {clock}"
    return _moment(given, order)


def _moment(given: str | None, order: DateOrder | None) -> datetime | None:
    try:
        moment = parse_time(given, order) if given else None
    except AmbiguousDate as error:
        raise InvalidInput(f"{str(error)[:-1]}, or give --dates day-first or --dates month-first.") from error
    if moment and not 1970 < moment.year < 3000:
        raise InvalidInput(f"{moment.date()} cannot be when a note was written.")
    return moment


def row_of(given: object, order: DateOrder | None) -> Row:
    if isinstance(given, InvalidInput):
        raise given
    if isinstance(given, list):
        raise InvalidInput("It is a list within a list, which is no shape that Nightcap knows; save a table as CSV.")
    if not isinstance(given, str | dict):
        raise InvalidInput("It is neither an object nor a text.")
    whole: dict[Any, Any] = given if isinstance(given, dict) else {"content": given}
    fields = {plain_name(name): value for name, value in whole.items() if isinstance(name, str)}
    content, verbatim = _pick(fields, "content"), _flag(fields.get("verbatim"))
    if fields and not fields.keys() & NAMES["content"].split():
        named = ", ".join(repr(str(name)[:30]) for name in list(whole)[:8])
        raise InvalidInput(f"It has no content. Its fields ({named}) make no shape that Nightcap knows.")
    if not isinstance(content, str) or not content.strip():
        raise InvalidInput(
            "It has no content." if content is None or isinstance(content, str) else "Its content is not text."
        )
    topic, scope = _text(_pick(fields, "topic"), "topic", ", "), _text(fields.get("scope"), "scope")
    tidy = str.strip if verbatim else _as_typed
    return Row(
        content=tidy(content),
        topic=topic and _as_typed(topic),
        observed_at=_time(fields, order),
        id=_text(_pick(fields, "id"), "id"),
        verbatim=verbatim,
        scope=scope and (scope if ":" in scope else scope.casefold()),
        paths=_text(_pick(fields, "paths"), "paths glob", ","),
        first_read_as=tidy(whole.get(FIRST_READ_AS, content)),
        file_date=_moment(_text(whole.get(FILE_DATE), "time"), order),
        ends_at=_moment(_text(whole.get(ENDS), "end"), order),
        details=whole.get(DETAILS, {}),
        is_unordered=UNORDERED in whole,
    )
