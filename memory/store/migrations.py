"""Bringing a ledger up to this version's format, one numbered script at a time."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import StorageError
from ..backup import backups

FILE_NAME = "ledger.sqlite3"
SCRIPTS = sorted(Path(__file__).with_name("schema").glob("[0-9]*.sql"))
"""A script's name starts with the format that it belongs to. A released format's scripts never change."""

FORMAT = int(SCRIPTS[-1].name[:3])


def _statements(script: Path) -> Iterator[str]:
    """`executescript` would commit half-way, so statements are run one by one."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _format(connection: sqlite3.Connection, home: Path | None) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StorageError(
            f"The ledger in {home} has format {found}, newer than this Nightcap knows; upgrade Nightcap."
        )
    return found


def migrate(connection: sqlite3.Connection, home: Path | None, up_to: int | None = None) -> None:
    """All of the scripts or none, and only after a backup."""
    wanted = up_to or FORMAT
    if _format(connection, home) == wanted:
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # Another process may have got there first.
        found = _format(connection, home)
        if home and 0 < found < wanted:
            backups.automatic(home / FILE_NAME, "before-migration")
        for script in (script for script in SCRIPTS if found < int(script.name[:3]) <= wanted):
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {wanted}")
