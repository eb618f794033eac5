"""What the tools answer: only what an assistant acts on, because every character costs it context."""

import json
from typing import Any

from ...api import Core, Draft, Entry, Hit, Intent
from ...memory.exporting import budgets
from ...memory.records import cores, scopes
from ..access import Access
from ..seren import draft_rows, rows
from ..seren.rows import Json

LONGEST = 2000
PAGE = 40
_HEADING = ("id", "status", "attempt", "terminal", "summary", "last_attempt")
_OPERATION = (
    "index", "kind", "status", "content", "edited_content", "topic", "scope", "rationale", "confidence", "warnings",
    "sources", "target_core", "also_target_cores", "target_op", "restated_content", "restate_check",
    "earlier_attempts", "critique", "note", "redrafted_in", "long_term_id",
)  # fmt: skip


def _pruned(value: Any) -> Any:
    if isinstance(value, dict):
        # An empty list is an answer at the top ("no hits"), and noise further in.
        inner = {name: _pruned(part) for name, part in value.items()}
        return {name: part for name, part in inner.items() if part not in (None, "", [], {})}
    return [_pruned(part) for part in value] if isinstance(value, list) else value


def compact(result: Json) -> str:
    kept = {name: _pruned(part) for name, part in result.items() if part not in (None, "")}
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"))


def clipped(content: str) -> Json:
    """A flag says so, because an ellipsis in the text would be copied into notes."""
    return {"content": content[:LONGEST], "clipped": len(content) > LONGEST or None}


def record(access: Access, found: Entry | Intent | Core) -> Json:
    shown: Json = {"id": found.id, "tier": rows.tier_of(found), **clipped(found.content), "topic": found.topic}
    shown["scope"] = scopes.label(access.ledger, found.scope)
    if isinstance(found, Intent):
        state = None if found.status == "open" else found.status
        return shown | {"trigger": found.trigger_value, "due": found.due, "status": state}
    shown |= {"observed": str(found.observed_at.date()), "paths": found.paths, "verbatim": found.verbatim or None}
    if isinstance(found, Core):
        outdated = {"superseded": found.status == "superseded" or None, "superseded_by": found.superseded_by}
        return shown | {"evidence_count": len(found.source_ids)} | outdated
    return shown


def hit(access: Access, found: Hit) -> Json:
    return record(access, found.record) | {
        "score": round(found.score, 2),
        "age_days": found.age_days,
        "conflicts_with": list(found.conflicts_with),
        "doubt": found.doubt,
        "unreviewed": found.unreviewed or None,
    }


def surroundings(access: Access, core: Core, most: int) -> Json:
    around = [entry for _, entry in rows.satellites(access.ledger, [core])][:most]
    outdated = cores.predecessors(access.ledger, core.id)[::-1][:most]
    access.echoes.served([*around, *outdated])

    def dated(found: Entry | Core) -> Json:
        return {"id": found.id, **clipped(found.content), "observed": str(found.observed_at.date())}

    return {
        "satellites": list(map(dated, around)),
        "supersedes": list(map(dated, outdated)),
        "earlier_wordings": [old.content for old in cores.wordings(access.ledger, core.id)[::-1][:most]],
    }


def draft_line(access: Access, draft: Draft) -> Json:
    row = draft_rows.draft_row(access.ledger, draft)
    listed = [
        {"index": op["index"], "kind": op["kind"], "status": op["state"], **clipped(op["content"])}
        for op in row["operations"]
    ]
    counts = {"pending": sum(op["status"] == "pending" for op in listed), "more": max(0, len(listed) - PAGE) or None}
    return {name: row.get(name) for name in _HEADING} | counts | {"operations": listed[:PAGE]}


def draft_page(access: Access, draft_id: str, start: int) -> Json:
    row = draft_rows.for_review(access, draft_id)
    wanted = [op | {"status": op["state"]} for op in row["operations"] if op["index"] >= start]
    for operation in wanted:
        operation["sources"] = [source | clipped(source["content"]) for source in operation.get("sources", ())]
    return {name: row.get(name) for name in _HEADING} | {
        "operations": [{name: operation.get(name) for name in _OPERATION} for operation in wanted[:PAGE]],
        "next_start": wanted[PAGE]["index"] if len(wanted) > PAGE else None,
    }


def redraft_news(access: Access) -> str | None:
    background = access.background
    waiting = background.waiting()
    if not waiting:
        return None
    if background.is_busy:
        return f"{waiting} being redrafted now; carry on, and call list_drafts again in a minute."
    failed = f"The redraft failed. {background.failure} " if background.failure else ""
    return f"{failed}{waiting} will be redrafted by the next sleep, or when the user runs `nightcap redraft`."


def refusals(access: Access, written: list[str]) -> str | None:
    """For those of these cores that do not fit in their linked, budgeted files."""
    ledger = access.ledger
    said = []
    with ledger.snapshot():
        found = [core for core in cores.by_ids(ledger, written) if core.status == "current"]
        found.sort(key=lambda core: (core.created_at, core.id))
        for scope in dict.fromkeys(core.scope for core in found):
            if not budgets.is_linked(ledger, scope):
                continue
            file = budgets.fill(ledger, access.workspace.settings, scope)
            held = {core.id for core in file.holds}
            refused = tuple(core for core in found if core.scope == scope and core.id not in held)
            if refused:
                said.append("".join(budgets.refusal(budgets.Overflow(file=file, refused=refused))))
    return "\n".join(said) or None
