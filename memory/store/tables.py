"""The ledger as plain rows, whatever tables it has, and those rows as JSON Lines."""

import base64
import json
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any, TextIO

MARK = "nightcap_export"
LOCAL = "local:"
"""Starts a key of `meta` that describes this home's files, and so never travels."""

ABOUT_FILES = ("projects", "links", "linked_files", "skill_files")
"""These say what lies outside the home, which a restore does not turn back."""

# Triggers fill these from the others.
_DERIVED = ("documents", "changes", "evidence_vectors")

Row = tuple[str, dict[str, Any]]


def is_local(key: str) -> bool:
    return key == "index" or key.startswith(LOCAL)


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def names(connection: Connection) -> list[str]:
    """The tables that hold records, in the order in which they were made."""
    listed = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY rowid").fetchall()
    virtual = [name for name, sql in listed if sql.upper().startswith("CREATE VIRTUAL")]
    inner = ("sqlite_", *(f"{name}_" for name in virtual))
    return [name for name, _ in listed if name not in (*_DERIVED, *virtual) and not name.startswith(inner)]


def rows(connection: Connection) -> Iterator[Row]:
    """Oldest first within a table, since records are listed in that order."""
    for table in names(connection):
        cursor = connection.execute(f"SELECT * FROM {quoted(table)} NOT INDEXED")
        columns = [column[0] for column in cursor.description]
        for values in cursor:
            if table != "meta" or not is_local(values[0]):
                yield table, dict(zip(columns, values, strict=True))


def insert(connection: Connection, given: Iterable[Row]) -> None:
    """The caller holds the transaction, at whose end references are checked."""
    connection.execute("PRAGMA defer_foreign_keys = ON")
    known = names(connection)
    for table, row in given:
        if table not in known:
            raise ValueError(f"there is no table {table!r}")
        columns, slots = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        connection.execute(f"INSERT INTO {quoted(table)} ({columns}) VALUES ({slots})", list(row.values()))


def write_lines(file: TextIO, format_number: int, given: Iterable[Row]) -> int:
    """The last line counts the rows, so that a file cut short is noticed."""
    file.write(json.dumps({MARK: format_number}) + "\n")
    escaped = str(file.encoding).lower().replace("-", "") != "utf8"
    count = 0
    for table, row in given:
        line = json.dumps(
            {"table": table, "row": row},
            ensure_ascii=escaped,
            default=lambda blob: {"base64": base64.b64encode(blob).decode()},
        )
        # Some readers end a line at these too.
        file.write(line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n")
        count += 1
    file.write(json.dumps({"rows": count}) + "\n")
    return count


def read_lines(file: TextIO) -> Iterator[Row]:
    """The rows after the first line. Raises ValueError, with no text from the file."""
    count, promised = 0, None
    for number, line in enumerate(file, start=2):
        if not line.strip():
            continue
        try:
            read = json.loads(line)
            if "rows" in read:
                promised = read["rows"]
                continue
            row = {k: base64.b64decode(v["base64"]) if isinstance(v, dict) else v for k, v in read["row"].items()}
            table = read["table"]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ValueError(f"line {number} is malformed") from error
        count += 1
        yield table, row
    if promised != count:
        raise ValueError("it is cut short" if promised is None else "its last line does not match its rows")
