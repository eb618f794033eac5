"""Copying a Seren server's store into a home. The server is only read."""

import logging
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from ...api.workspace import Workspace
from ...base.errors import InvalidInput
from ...base.times import parse_future
from ...memory.records import entries, intents
from ...memory.store import ids
from ...memory.store.admission import admit
from .arrivals import MARK, Arrivals
from .client import Seren
from .long_term import LongTerm, copied_sources, cores_of
from .mirror import DECLINED, admitted, note_of
from .store import Store
from .wire import Row, Tombstone, moment

_log = logging.getLogger("nightcap")


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class MoveReport:
    """How many records of each kind were new."""

    entries: int = 0
    intents: int = 0
    cores: int = 0
    history: int = 0
    """Superseded cores and earlier wordings."""
    evidence: int = 0
    briefs: int = 0
    tombstones: int = 0
    known: int = 0
    skipped: tuple[Skipped, ...] = ()
    dry_run: bool = False


def _entry(arrivals: Arrivals, store: Store, row: Row) -> None:
    note = replace(note_of(row, arrivals.scope), id=admit(row.id, "id"), extra=MARK)
    if entries.is_known(arrivals.ledger, note):
        arrivals.counts["known"] += 1
        if entries.is_purged(arrivals.ledger, row.id):
            _log.warning("Entry %s was skipped because its id was purged.", row.id)
        return
    entries.add(arrivals.ledger, note)
    if row.id in store.declined:
        entries.decline(arrivals.ledger, row.id, DECLINED)
    arrivals.counts["entries"] += 1


def _intent(arrivals: Arrivals, row: Row) -> None:
    about = row.metadata
    if arrivals.is_new(row.id, "intent"):
        # Seren stores any trigger. One that names no time or event is kept as an event, or as always due.
        trigger = "event" if about.trigger_value and about.trigger_type != "always" else "always"
        with suppress(InvalidInput):
            trigger = "time" if about.trigger_type == "time" and parse_future(about.trigger_value or "") else trigger
        intents.add(
            arrivals.ledger,
            row.content,
            scope=arrivals.scope,
            topic=admitted(about.topic, "topic"),
            trigger_type=trigger,
            trigger_value=about.trigger_value,
            expires_at=moment(about.expires_at) if about.expires_at else None,
            source=admitted(about.source, "source") or "assistant",
            intent_id=row.id,
        )
        arrivals.ledger.update("intents", row.id, created_at=moment(about.created_at))
        arrivals.counts["intents"] += 1
    if about.completed:
        intents.set_completed(arrivals.ledger, row.id, moment(about.completed_at))


def _brief(arrivals: Arrivals, row: Row) -> None:
    about = row.metadata
    if arrivals.is_new(row.id, "brief"):
        arrivals.ledger.insert(
            "briefs",
            id=row.id,
            summary=admit(row.content, "summary"),
            scope=arrivals.scope,
            promote_hints=[admit(hint, "hint") for hint in about.promote_hints if hint.strip()],
            noise_hints=[admit(hint, "hint") for hint in about.noise_hints if hint.strip()],
            completed_intents=[name for name in about.completed_intents if admitted(name, "intent")],
            created_at=moment(about.created_at),
            consumed_at=about.consumed_at and moment(about.consumed_at),
        )
        arrivals.counts["briefs"] += 1


def _tombstone(arrivals: Arrivals, stone: Tombstone) -> None:
    if ids.kind_of(arrivals.ledger, ids.checked(stone.id)) not in (None, "tombstone"):
        _log.warning("%s has since been purged on the server; `nightcap forget` purges it here.", stone.id)
    elif arrivals.is_new(stone.id, "tombstone"):
        arrivals.ledger.insert(
            "tombstones",
            id=stone.id,
            kind="core" if stone.kind == "core" else "entry",
            reason=admitted(stone.reason, "reason") or "It was purged on a Seren server.",
            purged_at=moment(stone.purged_at),
        )
        arrivals.counts["tombstones"] += 1


def move_store(workspace: Workspace, address: str, *, scope: str | None = None, dry_run: bool = False) -> MoveReport:
    """All in one transaction. Ids are kept, so repeating it adds only what is new on the server."""
    ledger = workspace.ledger
    with closing(Seren(address)) as server:
        store, near, stones = Store(server), server.intents(), server.tombstones()
        new = [core for core in cores_of(store) if not ids.kind_of(ledger, core.id) and not core.metadata.forget_flag]
        found = (server.archived(entry_id) for core in new for entry_id in copied_sources(store, core))
        archived = {row.id: row for row in found if row}
    with ledger.rehearsal() if dry_run else ledger.transaction():
        arrivals = Arrivals(ledger, workspace.writing_scope(scope))
        for stone in stones:
            with arrivals.record(stone.id):
                _tombstone(arrivals, stone)
        for row in store.shorts.values():
            with arrivals.record(row.id):
                _entry(arrivals, store, row)
        for rows, bring in ((near[::-1], _intent), (store.briefs, _brief)):
            for row in rows:
                with arrivals.record(row.id):
                    bring(arrivals, row)
        LongTerm(arrivals, store, archived).bring()
    if not dry_run:
        workspace.memory_changed()
    skipped = tuple(Skipped(*each) for each in arrivals.skipped.items())
    return MoveReport(**arrivals.counts, skipped=skipped, dry_run=dry_run)
