"""Reading memory: lists, search, and the story of one record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ..base.errors import InvalidInput
from ..memory.records import (
    Brief,
    Core,
    Entry,
    Hit,
    Intent,
    Operation,
    Sleep,
    Tier,
    Wording,
    briefs,
    conflicts,
    cores,
    drafts,
    entries,
    intents,
    sleeps,
)
from ..memory.search import hybrid
from ..memory.store import ids
from ..memory.store.ledger import AMONG
from . import loading
from .workspace import Workspace

_VISIBLE = f"scope {AMONG} AND flagged IS NULL"


@dataclass(frozen=True, kw_only=True)
class Story:
    """What happened to an entry or an intent, or where a core came from."""

    record: Entry | Intent | Core
    summary: str
    operations: tuple[Operation, ...] = ()
    cores: tuple[Core, ...] = ()
    """The cores that an entry supports, or that a core outdates."""
    evidence: tuple[Entry, ...] = ()
    wordings: tuple[Wording, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Status:
    home: str
    model: str | None
    entries: int
    unslept: int
    intents: int
    cores: int
    pending: int
    awaiting_redraft: int
    conflicts: int
    last_sleep: Sleep | None
    due: tuple[Intent, ...]
    failed: tuple[Entry, ...]
    notices: tuple[str, ...]


def _entry_summary(entry: Entry, operations: Sequence[Operation], supported: Sequence[Core]) -> str:
    if waiting := [ids.short(op.id) for op in operations if op.status == "pending" or op.awaits_redraft]:
        return f"It is held by operation {', '.join(waiting)}, which is still open."
    if supported:
        return f"It is evidence for core {', '.join(ids.short(core.id) for core in supported)}."
    if entry.status == "aged":
        return f"It aged out. {entry.reason or ''}".strip()
    lead = {
        "left": "It was left in short-term.",
        "failed": "The sleep failed on it.",
        "declined": "It comes back only with new evidence.",
    }
    return f"{lead[entry.outcome]} {entry.reason}" if entry.outcome in lead else "It waits for the next sleep."


def _core_summary(core: Core, operations: Sequence[Operation]) -> str:
    origin = next((op for op in operations if op.id == core.operation_id), None)
    said = (
        [f"It came from operation {ids.short(origin.id)} ({origin.decided_by}). {origin.rationale}"] if origin else []
    )
    if core.status == "superseded":
        said.append(f"It was superseded{f' by {ids.short(core.superseded_by)}' if core.superseded_by else ''}.")
    return " ".join(said) or "The operation that made it is no longer on record."


class Recalling(Workspace):
    def entries(self, *, scope: str | None = None, history: bool = False) -> list[Entry]:
        """Short-term memory, oldest first. `history` adds the entries that have become evidence.

        By default the project, global and user scopes; `all` is every scope.
        """
        kept = "status != 'aged'" if history else "status = 'short'"
        return entries.select(self._ledger, f"{_VISIBLE} AND {kept}", self._scopes(scope))

    def intents(self, *, scope: str | None = None, history: bool = False) -> list[Intent]:
        """Open intents. `history` adds the completed and the expired."""
        found = intents.select(self._ledger, _VISIBLE, self._scopes(scope))
        return [intent for intent in found if history or intent.status == "open"]

    def cores(self, *, scope: str | None = None, history: bool = False) -> list[Core]:
        """Long-term memory, oldest first. `history` adds the superseded."""
        return cores.select(self._ledger, f"{_VISIBLE} AND (? OR status = 'current')", self._scopes(scope), history)

    def briefs(self, *, history: bool = False) -> list[Brief]:
        """Briefs that still steer a sleep. `history` adds those used up."""
        return briefs.select(self._ledger, "? OR consumed_at IS NULL", history)

    def search(
        self, query: str, *, tier: Tier | None = None, limit: int = 5, history: bool = False, scope: str | None = None
    ) -> list[Hit]:
        """Records by meaning and by exact term, best first."""
        if not query.strip():
            raise InvalidInput("The query is empty.")
        if tier not in (None, *get_args(Tier)):
            raise InvalidInput(f"The tier must be short, near or long, not {tier!r}.")
        if not 1 <= limit <= 10_000:
            raise InvalidInput(f"The limit must be from 1 to 10,000, not {limit}.")
        text, tiers = query.encode(errors="replace").decode(), [tier] if tier else get_args(Tier)
        return hybrid.search(
            self._ledger, self._index, text, scopes=self._scopes(scope), tiers=tiers, history=history, limit=limit
        )

    def why(self, record_id: str) -> Story:
        """What happened to this entry or intent, or where this core came from."""
        ledger = self._ledger
        with ledger.snapshot():
            kind, found = ids.resolve(ledger, record_id, "entry", "core", "intent")
            if kind == "intent":
                intent = intents.get(ledger, found)
                return Story(record=intent, summary=f"It is {intent.status}{', and due' if intent.due else ''}.")
            if kind == "entry":
                entry = entries.get(ledger, found)
                citing = drafts.operations(
                    ledger, "operations.id IN (SELECT operation_id FROM sources WHERE entry_id = ?)", found
                )
                supported = cores.select(ledger, "id IN (SELECT core_id FROM evidence WHERE entry_id = ?)", found)
                summary = _entry_summary(entry, citing, supported)
                return Story(record=entry, summary=summary, operations=tuple(citing), cores=tuple(supported))
            core = cores.get(ledger, found)
            aimed = "operations.id IN (SELECT operation_id FROM targets WHERE core_id = ?1)"
            touching = f"operations.id = ?2 OR core_id = ?1 OR {aimed}"
            operations = drafts.operations(ledger, touching, found, core.operation_id)
            return Story(
                record=core,
                summary=_core_summary(core, operations),
                operations=tuple(operations),
                cores=tuple(cores.predecessors(ledger, found)),
                evidence=tuple(entries.by_ids(ledger, core.source_ids)),
                wordings=tuple(cores.wordings(ledger, found)),
            )

    def status(self) -> Status:
        """How the last sleep went and what waits, in every scope."""
        ledger, notices = self._ledger, self._notices()

        def count(rows: str) -> int:
            return int(ledger.value(f"SELECT count(*) FROM {rows}"))

        with ledger.snapshot():
            short = "entries WHERE status = 'short' AND flagged IS NULL"
            open_intents = [
                i for i in intents.select(ledger, "status = 'open' AND flagged IS NULL") if i.status == "open"
            ]
            return Status(
                home=str(self.home),
                model=loading.chosen_model(self._settings),
                entries=count(short),
                unslept=count(f"{short} AND outcome IS NULL"),
                intents=len(open_intents),
                cores=count(f"cores WHERE {cores.CURRENT}"),
                pending=count(f"operations WHERE {entries.OPEN} AND status = 'pending'"),
                awaiting_redraft=count(f"operations WHERE {entries.OPEN} AND awaits_redraft"),
                conflicts=len(conflicts.unresolved(ledger)),
                last_sleep=next(iter(sleeps.select(ledger, "1", limit=1)), None),
                due=tuple(intent for intent in open_intents if intent.due),
                failed=tuple(entries.select(ledger, "status = 'short' AND outcome = 'failed' AND flagged IS NULL")),
                notices=tuple(notices),
            )
