"""What must be true of any home at any moment, and ways to look inside one."""

import subprocess
import sys

_STANDING = "SELECT id FROM cores UNION SELECT id FROM tombstones"
_OPEN = "(operations.status = 'pending' OR awaits_redraft)"
# Each query finds the rows that break the rule.
RULES = {
    "an approved operation has its core": f"""SELECT id FROM operations
        WHERE status = 'approved' AND (core_id IS NULL OR core_id NOT IN ({_STANDING}))""",
    "a core comes from an approved operation": """SELECT id FROM cores WHERE operation_id NOT IN
        (SELECT id FROM operations WHERE status = 'approved' UNION SELECT id FROM tombstones)""",
    "so does evidence": """SELECT core_id FROM evidence WHERE operation_id NOT IN
        (SELECT id FROM operations WHERE status = 'approved' UNION SELECT id FROM tombstones)""",
    "no operation is applied twice": """SELECT operation_id FROM cores WHERE status = 'current'
        GROUP BY operation_id HAVING count(*) > 1""",
    "a core is outdated once": """SELECT targets.core_id FROM targets JOIN operations ON id = operation_id
        WHERE status = 'approved' AND kind IN ('supersede', 'merge', 'retire') GROUP BY 1 HAVING count(*) > 1""",
    "what was superseded is not current": """SELECT cores.id FROM cores JOIN targets ON targets.core_id = cores.id
        JOIN operations ON operations.id = targets.operation_id WHERE operations.status = 'approved'
        AND kind IN ('supersede', 'merge', 'retire') AND cores.status = 'current'""",
    "a successor exists or did": f"SELECT id FROM cores WHERE superseded_by NOT IN ({_STANDING})",
    "a pending operation's targets are current": """SELECT id FROM operations JOIN targets ON id = operation_id
        WHERE status = 'pending' AND targets.core_id NOT IN
        (SELECT id FROM cores WHERE status = 'current' AND flagged IS NULL AND scope = operations.scope)""",
    "an open operation's sources are there": f"""SELECT entry_id FROM sources JOIN entries ON entries.id = entry_id
        JOIN operations ON operations.id = operation_id WHERE {_OPEN} AND (flagged NOT NULL OR entries.content = '')""",
    "a filed entry is evidence or held": f"""SELECT id FROM entries WHERE status = 'filed' AND flagged IS NULL
        AND id NOT IN (SELECT entry_id FROM evidence UNION
        SELECT entry_id FROM sources JOIN operations ON id = operation_id WHERE {_OPEN})""",
    "a drafted entry in short-term is held": f"""SELECT id FROM entries WHERE status = 'short' AND flagged IS NULL
        AND outcome = 'drafted'
        AND id NOT IN (SELECT entry_id FROM sources JOIN operations ON id = operation_id WHERE {_OPEN})""",
    "only the denied and the stale are redrafted": """SELECT id FROM operations
        WHERE awaits_redraft AND status NOT IN ('denied', 'stale')""",
    "a terminal denial is final": """SELECT operations.id FROM operations JOIN drafts ON drafts.id = draft_id
        WHERE terminal AND status = 'denied' AND awaits_redraft""",
    "a draft has operations": "SELECT id FROM drafts WHERE id NOT IN (SELECT coalesce(draft_id, '') FROM operations)",
    "what is purged stays away": """SELECT id FROM tombstones WHERE id IN
        (SELECT id FROM cores UNION SELECT id FROM entries UNION SELECT id FROM intents)""",
    "search sees exactly what is visible": """WITH visible AS (
        SELECT id, content, status FROM cores WHERE flagged IS NULL UNION ALL
        SELECT id, content, status FROM entries WHERE flagged IS NULL AND status = 'short' UNION ALL
        SELECT id, content, 'near' FROM intents WHERE flagged IS NULL AND status = 'open'),
        found AS (SELECT id, content, shelf FROM documents)
        SELECT id FROM (SELECT * FROM visible EXCEPT SELECT * FROM found)
        UNION SELECT id FROM (SELECT * FROM found EXCEPT SELECT * FROM visible)""",
    "references hold": "SELECT * FROM pragma_foreign_key_check",
}


def assert_rules_hold(home):
    with home.workspace.ledger.snapshot():
        found = {rule: home.workspace.ledger.column(query) for rule, query in RULES.items()}
    broken = {rule: rows for rule, rows in found.items() if rows}
    assert not broken, broken


def assert_sound(home):
    assert_rules_hold(home)
    assert home.workspace.ledger.value("PRAGMA integrity_check") == "ok"
    home.workspace.ledger.run("INSERT INTO terms (terms, rank) VALUES ('integrity-check', 1)")


_SEARCH = """import pathlib, sys
needle = bytes.fromhex(sys.argv[2]).lower()
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file() and needle in path.read_bytes().lower():
        print(path.name)"""


def files_holding(folder, needle):
    """In any case. Another process looks, since closing a ledger's file would drop this one's locks on it."""
    raw = needle.encode() if isinstance(needle, str) else needle
    command = [sys.executable, "-I", "-S", "-c", _SEARCH, str(folder), raw.hex()]
    return sorted(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
