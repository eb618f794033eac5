"""SQL lives in memory/, whose named queries know what has been forgotten."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ("api", "cli", "integrations", "pipeline", "server")
SQL = re.compile(r"\b(?:SELECT|WHERE|INSERT|DELETE FROM|UPDATE \w+ SET|PRAGMA|IS (?:NOT )?NULL)\b")
TAKES_SQL = re.compile(r"ledger\.(?:all|column|value|run)$|\.(?:select|in_order)$|^drafts\.operations$|^sleeps\.calls$")
WRITES_ROWS = re.compile(r"ledger\.(?:insert|update)$")
# Seren's records are copied row by row, with the ids, times and states that they have on its server.
COPIES_ROWS = ROOT / "integrations" / "seren"


def lines_with_sql(source, *, may_write_rows=False):
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value):
            found.add(node.lineno)
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            is_condition = TAKES_SQL.search(called) and (len(node.args) > 1 or "ledger." in called)
            if is_condition or (WRITES_ROWS.search(called) and not may_write_rows):
                found.add(node.lineno)
    return sorted(found)


@pytest.mark.parametrize(
    "source",
    ['cores.select(ledger, "1")', "self.ledger.value(query)", 'x = "flagged IS NULL"', 'ledger.update("a", b)'],
)
def test_sql_is_recognised(source):
    assert lines_with_sql(source) == [1]


@pytest.mark.parametrize("folder", FOLDERS)
def test_there_is_no_sql_outside_memory(folder):
    found = []
    for file in (ROOT / folder).rglob("*.py"):
        lines = lines_with_sql(file.read_text("utf-8"), may_write_rows=file.parent == COPIES_ROWS)
        found += [f"{file.relative_to(ROOT)}:{line}" for line in lines]
    assert found == []
