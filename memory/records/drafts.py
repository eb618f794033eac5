"""Drafts and their operations: submitting and reading them."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any, get_args

from ...base.errors import InvalidInput, NotFound, Refused, Unsafe
from ...base.times import now
from ..store import ids, overrides
from ..store.admission import admit, admit_data, admit_optional, objections
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import STATED, TARGETED, Draft, Kind, Operation, Proposal, Source, cores, entries, holds
from .entries import OPEN

_OPERATIONS = """
SELECT operations.*, coalesce(attempt, 1) AS attempt, coalesce(terminal, 0) AS terminal,
    (SELECT json_group_array(json_array(entry_id, quote, value)) FROM sources
     WHERE operation_id = operations.id) AS sources,
    (SELECT json_group_array(targets.core_id) FROM targets WHERE operation_id = operations.id) AS target_ids
FROM operations LEFT JOIN drafts ON drafts.id = draft_id
"""
_STATUS = f"""CASE
    WHEN EXISTS (SELECT 1 FROM operations WHERE draft_id = drafts.id AND status = 'pending') THEN 'pending'
    WHEN EXISTS (SELECT 1 FROM drafts AS attempts JOIN operations ON draft_id = attempts.id
                 WHERE attempts.chain_id = drafts.chain_id AND {OPEN}) THEN 'reviewed'
    ELSE 'closed' END"""
POSTED = "json_extract(drafts.extra, '$.posted') IS NOT NULL"
"""SQL: another consolidator posted the draft, and answers for its redrafts."""
_FAILURE = "redraft_failure"
"""A key of an operation's `extra`: why it was not redrafted, or came back unchanged."""


def _operation(row: Any) -> Operation:
    sources = tuple(Source(*source) for source in json.loads(row["sources"]))
    stating = [source for source in sources if source.value == STATED] or sources
    source_ids = tuple(dict.fromkeys(source.entry_id for source in stating))
    target_id = next(iter(json.loads(row["target_ids"])), None)
    return load(Operation, row, sources=sources, source_ids=source_ids, target_id=target_id)


def operations(ledger: Ledger, where: str, *values: object) -> list[Operation]:
    return [_operation(row) for row in ledger.all(f"{_OPERATIONS} WHERE {where} ORDER BY operations.rowid", *values)]


def find(ledger: Ledger, operation_id: str | None) -> Operation | None:
    return next(iter(operations(ledger, "operations.id = ?", operation_id)), None)


def operation(ledger: Ledger, operation_id: str) -> Operation:
    found = find(ledger, operation_id)
    if found is None:
        raise NotFound(f"No operation has the id {operation_id}.")
    return found


def pending(ledger: Ledger) -> list[Operation]:
    return operations(ledger, f"{OPEN} AND status = 'pending'")


def pending_in(ledger: Ledger, scope: str, paths: str | None) -> list[Operation]:
    return operations(ledger, "status = 'pending' AND scope = ? AND paths IS ?", scope, paths)


def earlier_attempts(ledger: Ledger, latest: Operation) -> list[Operation]:
    """What this operation was redrafted from, oldest first."""
    line = [latest]
    while line[0].previous_id:
        found = operations(ledger, "operations.id = ?", line[0].previous_id)
        if not found:
            break
        line.insert(0, found[0])
    return line[:-1]


def select(ledger: Ledger, where: str, *values: object, limit: int | None = None) -> list[Draft]:
    """Oldest first; with a limit, the latest so many. `where` may use `status`."""
    with ledger.snapshot():
        rows = ledger.all(
            f"SELECT *, {_STATUS} AS status FROM drafts WHERE {where} ORDER BY rowid DESC LIMIT ?",
            *values,
            -1 if limit is None else limit,
        )
        return [load(Draft, r, operations=tuple(operations(ledger, "draft_id = ?", r["id"]))) for r in rows[::-1]]


def get(ledger: Ledger, draft_id: str) -> Draft:
    for draft in select(ledger, "id = ?", draft_id):
        return draft
    raise NotFound(f"No draft has the id {draft_id}.")


def with_status(ledger: Ledger, status: str) -> list[Draft]:
    """Oldest first. The status `all` is any."""
    return select(ledger, "? IN (status, 'all')", status)


def heads(ledger: Ledger, draft_ids: Sequence[str]) -> list[Draft]:
    """Oldest first and without their operations, of which each may have thousands."""
    rows = ledger.all(f"SELECT *, {_STATUS} AS status FROM drafts WHERE id {AMONG} ORDER BY rowid", draft_ids)
    return [load(Draft, row, operations=()) for row in rows]


def set_extra(ledger: Ledger, draft_id: str, extra: dict[str, Any]) -> None:
    ledger.update("drafts", draft_id, extra=extra)


def validate(ledger: Ledger, proposal: Proposal) -> None:
    """The rules that every operation meets, whoever wrote it."""
    kind = proposal.kind
    targets = len(set(proposal.target_ids))
    if kind not in get_args(Kind):
        raise InvalidInput(f"The kind must be one of {', '.join(get_args(Kind))}, not {kind!r}.")
    fits = targets >= 2 if kind == "merge" else targets == (kind in TARGETED)
    if not fits or targets != len(proposal.target_ids):
        wanted = "two targets or more" if kind == "merge" else "one target" if kind in TARGETED else "no target"
        raise InvalidInput(f"An operation of the kind {kind} takes {wanted}.")
    if proposal.restated and kind != "attach":
        raise InvalidInput("Only an attach can restate its core.")
    cited = entries.by_ids(ledger, (source.entry_id for source in proposal.sources))
    gone = {s.entry_id for s in proposal.sources} - {e.id for e in cited if e.content and not e.flagged}
    if gone:
        raise Refused(f"Entry {ids.short(min(gone))} has aged out or been forgotten, so nothing can rest on it.")
    aimed_at = [cores.current(ledger, i) for i in proposal.target_ids]
    scopes = {entry.scope for entry in cited} | {core.scope for core in aimed_at}
    if scopes - {proposal.scope}:
        raise Refused("An operation's sources and targets must share one scope; `move` the core first.")
    # The proposal's own glob is not compared, as a hand edit changes it on purpose.
    globs = {entry.paths for entry in cited}
    if kind == "attach" and globs == {None}:
        return  # What holds for every file is evidence for some of them, and the core keeps its glob.
    if len(globs | {core.paths for core in aimed_at}) > 1:
        raise Refused("An operation's sources and targets must share one paths glob; `move` the core first.")


def link_quotes(ledger: Ledger, owner_id: str, record_ids: Iterable[str]) -> None:
    ledger.run("INSERT OR IGNORE INTO quotes SELECT ?, value FROM json_each(?)", owner_id, list(record_ids))


def _cited(proposal: Proposal) -> list[str]:
    earlier = [proposal.previous_id] if proposal.previous_id else []
    return [*proposal.target_ids, *(source.entry_id for source in proposal.sources), *earlier]


def admitted(ledger: Ledger, proposal: Proposal) -> dict[str, str | None]:
    """The proposal's texts as they will be stored. They may repeat what a person allowed in the records cited."""
    allowed = overrides.repeatable(ledger, _cited(proposal))
    admit_data([proposal.warnings, proposal.dropped, proposal.extra], "operation's details", allowed)
    return {
        "content": admit(proposal.content, "operation's content", allowed),
        "restated": admit_optional(proposal.restated, "rewording", allowed),
        "topic": admit_optional(proposal.topic, "topic", allowed),
        "paths": admit_optional(proposal.paths, "paths glob", allowed),
        "rationale": admit_optional(proposal.rationale, "rationale", allowed) or "",
    }


def defused(ledger: Ledger, proposal: Proposal) -> Proposal:
    """A drafted operation with whatever the scanner refuses left out, or replaced by its entry's own words."""
    allowed = overrides.repeatable(ledger, _cited(proposal))
    warnings = tuple(warning for warning in proposal.warnings if not objections(warning, allowed))
    dropped = tuple(phrase for phrase in proposal.dropped if not objections(phrase, allowed))
    changes: dict[str, Any] = {"dropped": dropped}
    if objections(proposal.content, allowed):
        quotes = [source.quote for source in proposal.sources if source.value == STATED]
        own = next((quote for quote in reversed(quotes) if not objections(quote, allowed)), None)
        if own:
            changes |= {"content": own, "worded_by": "own words"}
            warnings += ("The scanner refused the drafted wording, so these are the entry's own words.",)
    if objections(proposal.restated or "", allowed):
        changes["restated"] = None
    if objections(proposal.rationale, allowed):
        changes["rationale"] = "The scanner refused the drafted rationale."
    return replace(proposal, warnings=warnings, **changes)


def with_failure(proposal: Proposal, why: str) -> Proposal:
    return replace(proposal, extra=proposal.extra | {_FAILURE: why})


def set_failure(ledger: Ledger, operation_id: str, why: str) -> None:
    ledger.run(f"UPDATE operations SET extra = json_set(extra, '$.{_FAILURE}', ?) WHERE id = ?", why, operation_id)


def failed_redrafts(ledger: Ledger) -> list[tuple[Operation, str]]:
    """The open operations whose redraft failed, each with the reason."""
    found = operations(ledger, f"{OPEN} AND json_extract(operations.extra, '$.{_FAILURE}') IS NOT NULL")
    return [(each, each.extra[_FAILURE]) for each in found]


def _redrafts(ledger: Ledger, proposals: Sequence[Proposal]) -> list[Proposal]:
    """An operation whose redraft cannot be stored goes on waiting, and holds up no other."""
    safe = [defused(ledger, proposal) for proposal in proposals]
    held = set()
    for proposal in safe:
        try:
            admitted(ledger, proposal)
        except (Unsafe, InvalidInput) as error:
            held.add(proposal.previous_id)
            set_failure(ledger, str(proposal.previous_id), str(error))
            name = ids.short(str(proposal.previous_id))
            logging.getLogger("nightcap").warning("Operation %s was not redrafted. %s", name, error)
    return [proposal for proposal in safe if proposal.previous_id not in held]


def insert(ledger: Ledger, proposal: Proposal, draft_id: str | None, position: int = 0) -> str:
    validate(ledger, proposal)
    columns = {field.name: getattr(proposal, field.name) for field in fields(Proposal)}
    del columns["sources"], columns["target_ids"]
    columns |= admitted(ledger, proposal)
    operation_id = ids.new_id()
    ledger.insert("operations", id=operation_id, draft_id=draft_id, position=position, **columns)
    for source in dict.fromkeys(proposal.sources):
        ledger.insert("sources", operation_id=operation_id, **vars(source))
    for core_id in proposal.target_ids:
        ledger.insert("targets", operation_id=operation_id, core_id=core_id)
    if draft_id:
        holds.reckon(ledger, [operation_id])
    link_quotes(ledger, operation_id, _cited(proposal))
    overrides.inherit(ledger, operation_id, _cited(proposal))
    return operation_id


def hand_over_conflicts(ledger: Ledger, old_id: str, new_id: str) -> None:
    for side in ("first_id", "second_id"):
        ledger.run(f"UPDATE conflicts SET {side} = ? WHERE {side} = ?", new_id, old_id)


def _succeed(ledger: Ledger, previous_id: str, operation_id: str) -> None:
    if ledger.value("SELECT status FROM operations WHERE id = ?", previous_id) == "pending":
        note = f"New evidence arrived, so {ids.short(operation_id)} takes its place."
        ledger.update("operations", previous_id, status="stale", note=note)
    ledger.update("operations", previous_id, awaits_redraft=False)
    hand_over_conflicts(ledger, previous_id, operation_id)


def submit(
    ledger: Ledger,
    proposals: Sequence[Proposal],
    *,
    source: str,
    attempt: int = 1,
    terminal: bool = False,
    chain_id: str | None = None,
    draft_id: str | None = None,
    sleep_id: str | None = None,
    summary: str = "",
    extra: dict[str, Any] | None = None,
) -> Draft:
    """An operation named as a proposal's `previous_id` is no longer open afterwards."""
    if not proposals:
        raise InvalidInput("A draft needs at least one operation.")
    admit_data([draft_id, chain_id, source, extra], "draft's details")
    draft_id = ids.checked(draft_id or ids.new_id())
    with ledger.transaction():
        if source == "redraft":
            proposals = _redrafts(ledger, proposals)
        if ids.kind_of(ledger, draft_id):
            raise InvalidInput(f"The id {draft_id} already belongs to another record.")
        ledger.insert(
            "drafts",
            id=draft_id,
            chain_id=chain_id or draft_id,
            attempt=attempt,
            terminal=terminal,
            source=source,
            summary=admit_optional(summary, "summary") or "",
            sleep_id=sleep_id,
            created_at=now(),
            extra=extra or {},
        )
        for position, proposal in enumerate(proposals):
            operation_id = insert(ledger, proposal, draft_id, position)
            if proposal.previous_id:
                _succeed(ledger, proposal.previous_id, operation_id)
        cited = [source.entry_id for proposal in proposals for source in proposal.sources]
        ledger.run(f"UPDATE entries SET outcome = 'drafted', reason = NULL WHERE id {AMONG}", cited)
        # What an earlier attempt cited and this one does not is the next sleep's to place.
        earlier = [proposal.previous_id for proposal in proposals]
        entries.settle(ledger, ledger.column(f"SELECT entry_id FROM sources WHERE operation_id {AMONG}", earlier))
        draft = get(ledger, draft_id)
        if not proposals:
            ledger.run("DELETE FROM drafts WHERE id = ?", draft_id)
        return draft


def as_proposal(submitted: Operation, **changes: Any) -> Proposal:
    """The operation's next attempt, unchanged but for `changes`."""
    same = {field.name: getattr(submitted, field.name) for field in fields(Proposal)}
    same["extra"] = {key: value for key, value in submitted.extra.items() if key != _FAILURE}
    return replace(Proposal(**same), previous_id=submitted.id, **changes)


def by_ids(ledger: Ledger, operation_ids: Iterable[str]) -> list[Operation]:
    return operations(ledger, f"operations.id {AMONG}", list(operation_ids))


def awaiting_redraft(ledger: Ledger) -> list[Operation]:
    return operations(ledger, f"{OPEN} AND awaits_redraft")


def chain_of(ledger: Ledger, drafted: Operation) -> str:
    return str(ledger.value("SELECT chain_id FROM drafts WHERE id = ?", drafted.draft_id))
