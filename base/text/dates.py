"""Relative dates in English, resolved from the day on which a note was written."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_RELATIVE = re.compile(
    r"`[^`]*`|\"[^\"]*\"|(?<![\w./=-])(?P<before>(?:the|every|each|of|since|from|until|by|for|starting|before|after) )?"
    rf"(?P<phrase>(?P<day>{'|'.join(_DAYS)})"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week)s? ago"
    rf"|(?P<side>last|next) (?P<span>week|month|year|{'|'.join(_WEEKDAYS)}))(?![\w'’(/=-]|\.\w| of\b)",
    re.IGNORECASE,
)
_LENGTHS = {"day": 1, "week": 7, "month": 30}
_HALF_A_YEAR = 183
_AROUND = 80
"""Characters in which the rest of a name is looked for."""
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_LIMIT = re.compile(
    rf"\b(?:(?P<date>\d{{4}}-\d\d-\d\d|(?:{_DAY_OF_MONTH} {_MONTH}|{_MONTH} {_DAY_OF_MONTH})(?:,? \d{{4}})?"
    rf"|{'|'.join(_WEEKDAYS)})|(?P<day>today|tonight|tomorrow)"
    rf"|(?:for|next|another) (?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month)s?"
    r"|(?P<which>this|next|end of(?: the)?) (?P<span>week|month))\b",
    re.IGNORECASE,
)


def _span(side: int, span: str, day: date) -> str:
    if span == "week":
        return f"the week of {day + timedelta(days=7 * side - day.weekday())}"
    if span == "month":
        year, month = divmod(day.year * 12 + day.month - 1 + side, 12)
        return f"{year}-{month + 1:02}"
    if span == "year":
        return str(day.year + side)
    return str(day + timedelta(days=side * ((side * (_WEEKDAYS.index(span) - day.weekday())) % 7 or 7)))


def _is_in_a_name(match: re.Match[str]) -> bool:
    """As in USA Today, or Tomorrow Never Dies."""
    start, end = match.span("phrase")
    before = match.string[max(0, start - _AROUND) : start]
    after = match.string[end : end + _AROUND]
    capitalised = re.search(r"\b[A-Z]\w* $", before) or re.match(r"(?: [A-Z][a-z]+){2}", after)
    return match["phrase"][0].isupper() and not match["before"] and bool(capitalised)


def _absolute(match: re.Match[str], day: date) -> str:
    if match["side"]:
        return _span(1 if match["side"].lower() == "next" else -1, match["span"].lower(), day)
    if match["day"]:
        return str(day + timedelta(days=_DAYS[match["day"].lower()]))
    count = _COUNTS.get(match["count"].lower()) or int(match["count"])
    return str(day - timedelta(days=count * (7 if match["unit"].lower() == "week" else 1)))


def resolve(text: str, day: date) -> str:
    """Each relative date keeps its words, and gains the date in brackets."""

    def dated(match: re.Match[str]) -> str:
        recurs = (match["before"] or "").lower() in ("the ", "every ", "each ")
        if not match["phrase"] or recurs or _is_in_a_name(match):
            return match[0]
        return f"{match[0]} ({_absolute(match, day)})"

    return _RELATIVE.sub(dated, text)


def _named_day(match: re.Match[str], day: date) -> date:
    from dateutil import parser

    midnight = datetime.combine(day, time())
    named = parser.parse(match["date"], default=midnight).date()
    is_long_past = (day - named).days > _HALF_A_YEAR and not re.search(r"\d{4}", match["date"])
    return named.replace(year=named.year + 1) if is_long_past else named


def _last_day_of(match: re.Match[str], day: date) -> date:
    if match["date"]:
        return _named_day(match, day)
    if match["day"]:
        return day + timedelta(days=_DAYS[match["day"].lower()])
    if match["count"]:
        count = _COUNTS.get(match["count"].lower()) or int(match["count"])
        return day + timedelta(days=count * _LENGTHS[match["unit"].lower()])
    later = match["which"].lower() == "next"
    if match["span"].lower() == "week":
        return day + timedelta(days=6 - day.weekday() + 7 * later)
    year, month = divmod(day.year * 12 + day.month + later, 12)
    return date(year, month + 1, 1) - timedelta(days=1)


def last_day(text: str, day: date) -> date | None:
    """The latest day that a text written on `day` names, such as "Friday", "this week" or "14 March"."""
    found = []
    for match in _LIMIT.finditer(text):
        with suppress(ValueError, OverflowError):
            found.append(_last_day_of(match, day))
    return max((each for each in found if each >= day), default=None)
