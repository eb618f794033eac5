"""Relative dates in English, resolved from the day on which a note was written."""

import re
from datetime import date, timedelta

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
    before, after = match.string[: match.start("phrase")], match.string[match.end() :]
    capitalised = re.search(r"\b[A-Z]\w* $", before) or re.match(r"(?: [A-Z][a-z]+){2}", after)
    return match["phrase"][0].isupper() and not match["before"] and bool(capitalised)


def resolve(text: str, day: date) -> str:
    """A day becomes its date. A looser span keeps its words, with the date in brackets."""

    def absolute(match: re.Match[str]) -> str:
        before = match["before"] or ""
        if not match["phrase"] or before.lower() in ("the ", "every ", "each ") or _is_in_a_name(match):
            return match[0]
        if match["side"]:
            return f"{match[0]} ({_span(1 if match['side'].lower() == 'next' else -1, match['span'].lower(), day)})"
        if match["day"]:
            offset = _DAYS[match["day"].lower()]
        else:
            count = _COUNTS.get(match["count"].lower()) or int(match["count"])
            offset = -count * (7 if match["unit"].lower() == "week" else 1)
        return f"{before or ('On ' if match[0][0].isupper() else 'on ')}{day + timedelta(days=offset)}"

    return _RELATIVE.sub(absolute, text)
