"""Times as people and programs write them."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Literal

from .errors import InvalidInput

DateOrder = Literal["day-first", "month-first"]

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
# Past this, a Unix time is in milliseconds or finer.
_YEAR_5138 = 1e11
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LONGEST = 80
_A_CENTURY = timedelta(days=36_500)
_LAST_SECOND = time(23, 59, 59)
# Only abbreviations with one common meaning: IST, say, is Indian, Irish or Israeli.
_ZONES = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4,
    "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}  # fmt: skip
_CLEAR_MONTH = r"(?i)\d{4}[/.-](?:0?[1-9]|1[0-2])[/.-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_YEAR_LAST = r"(?<![\d:./-])(\d\d?)([/. -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])"


class AmbiguousDate(InvalidInput):
    """The day, the month and the year could be in more than one order."""


def now() -> datetime:
    return datetime.now(UTC)


def aware(moment: datetime) -> datetime:
    """A time with no zone is local."""
    return moment if moment.tzinfo else moment.astimezone()


def _from_number(number: float) -> datetime:
    if 30_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if not 1e8 <= number < 1e20:
        raise ValueError("It is neither a spreadsheet's day nor a Unix time.")
    while number > _YEAR_5138:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _year_first(match: re.Match[str], order: DateOrder | None) -> str:
    first = int(match[1])
    second = int(match[3])
    year = match[4]
    # Nobody who puts the month first writes dots.
    either_way = match[2] != "." and first != second and max(first, second) <= 12
    if order is None and (either_way or (match[2] == "-" and len(year) == 2)):
        raise AmbiguousDate(f"The date {match[0]} can be read in more than one way; write it like 2026-03-01.")
    day, month = (second, first) if order == "month-first" or (order is None and second > 12) else (first, second)
    century = "" if len(year) == 4 else "20" if year < "70" else "19"
    return datetime(int(century + year), month, day).date().isoformat()


def _zone(name: str | None, seconds: int | None) -> int | None:
    return seconds if seconds is not None or name is None else 3600 * _ZONES[name]


def _from_words(text: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    text = re.sub(r"(\d{4})年 ?(\d\d?)月 ?(\d\d?)日", r"\1-\2-\3 ", text)
    text = re.sub(_YEAR_LAST, lambda match: _year_first(match, order), text, count=1)
    # dateutil reads GMT+1 as POSIX does, an hour behind, where people and JavaScript mean an hour ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=\d) \([\w ]+\)$|(?<=[+-]\d{4}) [A-Z]{3,4}$", " ", text)
    if not re.search(_CLEAR_MONTH, text):
        raise ValueError("dateutil would guess which number is the month.")
    # What the text leaves out is taken from the default, so two defaults show it.
    one, other = (
        parser.parse(text, default=default, tzinfos=_zone) for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError("It lacks a year, a month or a day.")
    return one


def _parsed(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError("It is too long.")
    if re.fullmatch(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?", text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = re.fullmatch(r"(\d+(?:[.,]\d+)?)|/Date\((\d+)(?:[+-]\d{4})?\)/", text)
    if number:
        return _from_number(float((number[1] or number[2]).replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text, order)


def parse_time(given: str | float, order: DateOrder | None = None) -> datetime:
    """A full date, with or without a time and a zone, in any spelling that docs/importing.md lists."""
    text = " ".join(str(given).split())
    try:
        moment = aware(_parsed(text, order))
        moment.astimezone(UTC)  # An impossible offset is noticed only when it is used.
    except (ValueError, ArithmeticError, OSError, KeyError) as error:
        # Anything but a short value with a date's punctuation may be a stray secret.
        shown = repr(text) if len(text) <= 40 and not re.search(r"\w{16}", text) else "The value"
        raise InvalidInput(f"{shown} is not a time; write it like 2026-03-01T09:30.") from error
    return moment


def _span(given: str) -> timedelta | None:
    span = re.fullmatch(r"(\d{1,5})\s*([mhdw])", given.strip())
    return timedelta(**{_UNITS[span[2]]: int(span[1])}) if span else None


def parse_future(given: str) -> datetime:
    """A time, or a span from now such as 3d."""
    span = _span(given)
    return parse_time(given) if span is None else now() + span


def parse_past(given: str) -> datetime:
    """A time, or a span before now such as 3d."""
    span = _span(given)
    if span is None:
        return parse_time(given)
    return now() - min(span, _A_CENTURY)


def through_the_day(moment: datetime, given: str) -> datetime:
    """A date that was given with no time of day includes all of that day."""
    if moment.time() == time() and ":" not in given:
        return datetime.combine(moment.date(), _LAST_SECOND).astimezone()
    return moment


def parse_end(given: str) -> datetime:
    return through_the_day(parse_future(given), given)


def end_in_words(moment: datetime) -> str:
    local = moment.astimezone()
    return str(local.date()) if local.time() == _LAST_SECOND else f"{local:%Y-%m-%d %H:%M}"
