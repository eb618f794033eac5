"""CSV and TSV, with whatever a spreadsheet put above and between the rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice

from ...base.errors import InvalidInput
from ..store.admission import MAX_CHARACTERS
from .row import NAMES, Malformed, Record, field_of, plain_name

_SEPARATORS = ",;\t|"
# In a table of one column, a comma is part of the note.
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 50
# A number, a sentence or many words: what a row holds, and a column is seldom called.
_DATA = re.compile(r"^\s*\d|[.!。]\s*$|(?:\S++\s++){3}\S")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    has_data: bool

    @property
    def fields(self) -> set[str]:
        return set(filter(None, map(field_of, self.names)))

    @property
    def width(self) -> int:
        return max(place for place, name in enumerate(self.names, start=1) if name)

    def is_title_of(self, later: "Header") -> bool:
        """A title such as "Notes" looks like a header too, and so does a row with the cell "note"."""
        wider = later.width > self.width
        if len(later.fields) > len(self.fields):
            return wider or (not later.has_data and (self.has_data or all(map(field_of, filter(None, later.names)))))
        return wider and not later.has_data

    @property
    def merit(self) -> tuple[int, int, int]:
        """To choose among the separators of one line."""
        best = min(place for place, name in enumerate(NAMES["content"].split()) if name in self.names)
        return len(self.fields), len(list(filter(None, self.names))), -best


def _top_lines(text: str) -> list[str]:
    return [line[:10_000] for line in islice(io.StringIO(text[:500_000]), _HEADER_WITHIN)]


def header_of(text: str) -> Header | None:
    candidates = []
    for number, line in enumerate(_top_lines(text), start=1):
        for separator in [each for each in _SEPARATORS if each in line] or [_NO_SEPARATOR]:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                # "Date (UTC)" is the date.
                names = [plain_name(re.sub(r"\([^()]*\)\s*$", "", cell)) for cell in cells]
                candidates.append(Header(number, separator, names, any(_DATA.search(cell[:200]) for cell in cells)))
    # A header of one known name must come before the data, or any note that reads "text" would be one.
    first_rows = [header.line for header in candidates if any(header.names)][:8]
    headers = [h for h in candidates if "content" in h.fields and (len(h.fields) > 1 or h.line in first_rows)]
    chosen: Header | None = None
    for _, readings in groupby(headers, key=lambda header: header.line):
        best = max(readings, key=lambda header: header.merit)
        if chosen is None or chosen.is_title_of(best):
            chosen = best
    return chosen


def _rows(body: str, header: Header, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(body),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        long = f"A cell is over the limit of {MAX_CHARACTERS:,} characters, or its quote is never closed."
        raise Malformed(line, long if "limit" in str(error) else "A quote is out of place or never closed.") from error


def _all_rows(body: str, header: Header) -> Iterable[tuple[int, list[str]]]:
    if header.separator != "\t" or '"' not in body:
        return _rows(body, header, quoted=True)
    try:
        return list(_rows(body, header, quoted=True))
    except Malformed:
        # Many programs write tab-separated files with no quoting at all.
        return _rows(body, header, quoted=False)


def read(text: str) -> Iterator[Record]:
    header = header_of(text)
    if header is None:
        raise Malformed(1, "No header names the column of notes; call it content, text or note.")
    names, width = header.names, header.width
    twice = next((name for name in names if field_of(name) and names.count(name) > 1), None)
    if twice:
        raise Malformed(header.line, f"Two columns are called {twice}.")
    body = "".join(text.split("\n", header.line)[header.line :])
    for line, cells in _all_rows(body, header):
        if not "".join(cells).strip() or (width > 1 and list(map(plain_name, cells[:width])) == names[:width]):
            continue
        if len(cells) < width or "".join(cells[max(width, len(names)) :]).strip():
            hint = "; put quotes around a cell that holds the separator" if len(cells) > width else ""
            yield line, InvalidInput(f"The header has {width} columns and this row has {len(cells)}{hint}.")
        else:
            yield line, dict(zip(names, cells, strict=False))
