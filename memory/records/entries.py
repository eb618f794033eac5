"""Short-term memory."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

from ...base.errors import InvalidInput, NotFound, Refused
from ...base.times import aware, now
from ..store import ids
from ..store.admission import admit, admit_data, admit_optional
from ..store.ledger import AMONG, Ledger
from ..store.rows import load
from . import Entry, holds

OPEN = "(operations.status = 'pending' OR operations.awaits_redraft)"
HELD = (
    "EXISTS (SELECT 1 FROM sources JOIN operations ON operations.id = sources.operation_id "
    f"WHERE sources.entry_id = entries.id AND {OPEN})"
)
"""SQL: an open chain holds the entry."""
_IS_EVIDENCE = "EXISTS (SELECT 1 FROM evidence WHERE entry_id = entries.id)"
_DIGEST = "digest"


@dataclass(frozen=True, kw_only=True)
class Note:
    """An entry that has not been stored yet."""

    content: str
    scope: str
    topic: str | None = None
    paths: str | None = None
    verbatim: bool = False
    pinned: bool = False
    observed_at: datetime | None = None
    id: str | None = None
    source: str = "user"
    extra: dict[str, Any] = field(default_factory=dict)
    replaces_id: str | None = None
    ends_at: datetime | None = None
    position: holds.Position | None = None


def select(ledger: Ledger, where: str, *values: object) -> list[Entry]:
    def entry(row: Any) -> Entry:
        zone = timezone(timedelta(seconds=row["utc_offset"]))
        return load(Entry, row, observed_at=datetime.fromtimestamp(row["observed_at"], zone))

    rows = ledger.all(f"SELECT * FROM entries WHERE {where} ORDER BY observed_at, arrival", *values)
    return [entry(row) for row in rows]


def by_ids(ledger: Ledger, entry_ids: Iterable[str]) -> list[Entry]:
    return select(ledger, f"id {AMONG}", list(entry_ids))


def get(ledger: Ledger, entry_id: str) -> Entry:
    for entry in select(ledger, "id = ?", entry_id):
        return entry
    raise NotFound(f"No entry has the id {entry_id}.")


def _digest(entry_id: str, content: str) -> str:
    return hashlib.sha256(f"{entry_id} {content.strip()}".encode(errors="replace")).hexdigest()[:16]


def _has_other_words(entry: Entry, content: str) -> bool:
    if entry.status == "aged":
        return entry.extra.get(_DIGEST) not in (None, _digest(entry.id, content))
    return entry.content != content.strip()


def aged_with_words(ledger: Ledger, content: str) -> set[str]:
    """The ids of the aged entries that said exactly this."""
    rows = ledger.all(f"SELECT id, json_extract(extra, '$.{_DIGEST}') FROM entries WHERE status = 'aged'")
    return {entry_id for entry_id, digest in rows if digest == _digest(entry_id, content)}


def is_purged(ledger: Ledger, entry_id: str) -> bool:
    """Or flagged, which cannot be taken back either."""
    query = "SELECT 1 FROM tombstones WHERE id = ?1 UNION ALL SELECT 1 FROM entries WHERE id = ?1 AND flagged NOT NULL"
    return bool(ledger.value(query, entry_id))


def is_known(ledger: Ledger, note: Note) -> bool:
    """Whether the note's id is, or was, this very entry. An id that names something else is an error."""
    kind = ids.kind_of(ledger, ids.checked(note.id)) if note.id else None
    if kind in (None, "tombstone"):
        return kind is not None
    if kind != "entry" or _has_other_words(get(ledger, str(note.id)), note.content):
        raise InvalidInput(f"The id {note.id} already belongs to another {kind}; give this note a new id.")
    return True


def add(ledger: Ledger, note: Note) -> str:
    observed = aware(note.observed_at or now().astimezone())
    if not 1970 < observed.year < 3000:
        raise InvalidInput(f"{observed.date()} cannot be when a note was written.")
    ends_at = note.ends_at and aware(note.ends_at)
    if ends_at and not 1970 < ends_at.year < 3000:
        raise InvalidInput(f"{ends_at.date()} cannot be when a note stops holding.")
    admit_data([note.id, note.source, note.extra], "note's id or details")
    entry_id = note.id or ids.new_id()
    columns = {
        "content": admit(note.content, "note"),
        "topic": admit_optional(note.topic, "topic"),
        "paths": admit_optional(note.paths, "paths glob"),
    }
    with ledger.transaction():
        if not is_known(ledger, note):
            ledger.insert(
                "entries",
                id=entry_id,
                **columns,
                scope=note.scope,
                source=note.source,
                verbatim=note.verbatim,
                pinned=note.pinned,
                observed_at=observed,
                utc_offset=int((observed.utcoffset() or timedelta()).total_seconds()),
                created_at=now(),
                extra=note.extra,
                replaces_id=note.replaces_id,
                ends_at=ends_at,
            )
            if note.position:
                holds.record(ledger, entry_id, note.position)
    return entry_id


def free(ledger: Ledger, entry_id: str) -> Entry:
    """The entry, if it is in short-term and no open chain holds it."""
    entry = get(ledger, entry_id)
    name = ids.short(entry_id)
    if entry.flagged or entry.status != "short":
        states = {"filed": "is already evidence for a core", "aged": "has aged out"}
        raise Refused(f"Entry {name} {states.get(entry.status, 'is flagged for purging')}.")
    if select(ledger, f"id = ? AND {HELD}", entry_id):
        raise Refused(f"Entry {name} is in a draft that is still open; review that first (see `why {name}`).")
    return entry


def set_verbatim(ledger: Ledger, entry_id: str, verbatim: bool) -> Entry:
    """Unreviewed operations that rest on the entry go stale, so that the next sleep honours the mark."""
    with ledger.transaction():
        entry = get(ledger, entry_id)
        if entry.status != "short" or entry.flagged:
            free(ledger, entry_id)
        if not verbatim and not entry.verbatim:
            raise Refused(f"Entry {ids.short(entry_id)} is not marked verbatim.")
        if verbatim != entry.verbatim:
            ledger.update("entries", entry_id, verbatim=verbatim, outcome=None, reason=None)
            ledger.run(
                f"UPDATE operations SET status = iif(status = 'pending', 'stale', status), awaits_redraft = 0, "
                f"note = 'A source''s verbatim mark changed.' WHERE {OPEN} "
                "AND id IN (SELECT operation_id FROM sources WHERE entry_id = ?)",
                entry_id,
            )
        return get(ledger, entry_id)


def settle(ledger: Ledger, entry_ids: Iterable[str], declined: str | None = None) -> None:
    """After a verdict: an entry that no chain holds any more is filed if it is evidence, else stays."""
    unheld = f"id {AMONG} AND status != 'aged' AND NOT {HELD}"
    listed = list(entry_ids)
    ledger.run(f"UPDATE entries SET status = 'filed' WHERE {unheld} AND {_IS_EVIDENCE}", listed)
    ledger.run(
        f"UPDATE entries SET status = 'short', outcome = ?, reason = ? WHERE {unheld} AND NOT {_IS_EVIDENCE}",
        "declined" if declined else None,
        declined,
        listed,
    )


def age_out(ledger: Ledger, days: float) -> int:
    """The id, the reason and a digest stay, so that an import can tell the same note from another."""
    old = f"status = 'short' AND outcome IN ('left', 'declined') AND NOT pinned AND created_at < ? AND NOT {HELD}"
    with ledger.transaction():
        rows = ledger.all(f"SELECT id, content, flagged FROM entries WHERE {old}", now() - timedelta(days=days))
        for entry_id, content, flagged in rows:
            extra = {} if flagged else {_DIGEST: _digest(entry_id, content)}
            ledger.update("entries", entry_id, status="aged", content="", topic=None, extra=extra)
        return len(rows)


def in_scopes(ledger: Ledger, scopes: Sequence[str], *, history: bool = False) -> list[Entry]:
    """Oldest first. `history` adds those that have become evidence."""
    kept = "status != 'aged'" if history else "status = 'short'"
    return select(ledger, f"scope {AMONG} AND flagged IS NULL AND {kept}", scopes)


def aging(ledger: Ledger, scopes: Sequence[str], observed_by: float) -> list[Entry]:
    """Those observed by this timestamp that neither a pin nor an open chain holds."""
    old = f"status = 'short' AND NOT pinned AND observed_at <= ? AND NOT {HELD}"
    return select(ledger, f"scope {AMONG} AND flagged IS NULL AND {old}", scopes, observed_by)


def set_pinned(ledger: Ledger, entry_id: str, pinned: bool) -> None:
    ledger.update("entries", entry_id, pinned=pinned)


def decline(ledger: Ledger, entry_id: str, reason: str) -> None:
    """No sleep takes it up, unless new evidence comes."""
    ledger.update("entries", entry_id, outcome="declined", reason=reason)


def to_sleep_on(ledger: Ledger) -> list[Entry]:
    """Those in short-term that no open chain holds and no verdict has declined."""
    return select(ledger, f"status = 'short' AND flagged IS NULL AND outcome IS NOT 'declined' AND NOT {HELD}")
