"""Reading memory: lists, search, and the story of one record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ..base.errors import InvalidInput
from ..memory.records import (
    Core,
    Entry,
    Hit,
    Intent,
    Operation,
    Tier,
    Wording,
    chains,
    cores,
    entries,
    holds,
    intents,
    uses,
)
from ..memory.repository import citations
from ..memory.repository.citations import Citation
from ..memory.review import fates
from ..memory.search import hybrid
from ..memory.search.filters import Filters
from ..memory.store import ids
from . import branches, origins
from .origins import Origin
from .workspace import Workspace

# To take the place of other branches' notes.
_SPARE_HITS = 20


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
    citations: tuple[Citation, ...] = ()
    """What a core names that was found in its repository, each with any doubt that has arisen since."""
    origin: Origin | None = None


def _freeing(entry: Entry, operation: Operation) -> list[str]:
    """The commands that take a note out of an operation."""
    name = ids.short(operation.id)
    is_alone = all(source.entry_id == entry.id for source in operation.sources)
    drop = f"edit {name} --without {ids.short(entry.id)}"
    if operation.status == "pending":
        return [f"reject {name}" if is_alone else drop]
    return [f"undo {name}"] if is_alone else [f"undo {name} --requeue", drop]


def _way_to_keep(entry: Entry, operations: Sequence[Operation]) -> str:
    """For a note that is absorbed or sent to history, and so has no core in its own words."""
    standing = [operation for operation in operations if operation.status in ("pending", "approved")]
    if entry.flagged or len(standing) != 1 or all(fate.source.entry_id != entry.id for fate in fates.of(standing)):
        return ""
    steps = [*_freeing(entry, standing[0]), f"promote {ids.short(entry.id)}"]
    return f" To keep it in its own words: {', then '.join(f'`nightcap {step}`' for step in steps)}."


def _entry_summary(entry: Entry, operations: Sequence[Operation], supported: Sequence[Core]) -> str:
    waiting = [ids.short(op.id) for op in operations if op.status == "pending" or op.awaits_redraft]
    apart = _way_to_keep(entry, operations)
    if waiting:
        return f"It is held by operation {', '.join(waiting)}, which is still open.{apart}"
    if supported:
        return f"It is evidence for core {', '.join(ids.short(core.id) for core in supported)}.{apart}"
    if entry.status == "aged":
        return f"It aged out. {entry.reason or ''}".strip()
    lead = {
        "left": "It was left in short-term.",
        "failed": "The sleep failed on it.",
        "declined": "It comes back only with new evidence.",
    }
    state = f"{lead[entry.outcome]} {entry.reason}" if entry.outcome in lead else "It waits for the next sleep."
    if entry.flagged:
        return state
    return f"{state} `nightcap promote {ids.short(entry.id)}` keeps it now, in its own words."


def _core_summary(core: Core, operations: Sequence[Operation]) -> str:
    origin = next((op for op in operations if op.id == core.operation_id), None)
    said = (
        [f"It came from operation {ids.short(origin.id)} ({origin.decided_by}). {origin.rationale}"] if origin else []
    )
    retirements = [op for op in operations if op.kind == "retire" and op.status == "approved"]
    if retirements and not core.superseded_by:
        said.append(f"It was retired: {retirements[-1].rationale}")
    elif core.status == "superseded":
        said.append(f"It was superseded{f' by {ids.short(core.superseded_by)}' if core.superseded_by else ''}.")
    return " ".join(said) or "The operation that made it is no longer on record."


def search(
    workspace: Workspace, query: str, tier: Tier | None, limit: int, history: bool, scope: str | None, filters: Filters
) -> list[Hit]:
    if not query.strip():
        raise InvalidInput("The query is empty.")
    if tier not in (None, *get_args(Tier)):
        raise InvalidInput(f"The tier must be short, near or long, not {tier!r}.")
    if not 1 <= limit <= 10_000:
        raise InvalidInput(f"The limit must be from 1 to 10,000, not {limit}.")
    text, tiers = query.encode(errors="replace").decode(), [tier] if tier else get_args(Tier)
    covered = workspace.reading_scopes(scope)
    is_narrowed = not history and scope != "all" and holds.any_in(workspace.ledger, covered)
    hits = hybrid.search(
        workspace.ledger,
        workspace.index,
        text,
        scopes=covered,
        tiers=tiers,
        history=history,
        limit=limit + _SPARE_HITS * is_narrowed,
        filters=filters,
    )
    if is_narrowed:
        hits = branches.as_seen_here(workspace, covered, hits)[:limit]
    if hits and not history and not filters.as_of:
        uses.count(workspace.ledger, [hits[0].record.id] if hits[0].tier == "long" else [])
    return hits


def why(workspace: Workspace, record_id: str) -> Story:
    ledger = workspace.ledger
    with ledger.snapshot():
        kind, found = ids.resolve(ledger, record_id, "entry", "core", "intent")
        if kind == "intent":
            intent = intents.get(ledger, found)
            return Story(record=intent, summary=f"It is {intent.status}{', and due' if intent.due else ''}.")
        if kind == "entry":
            entry = entries.get(ledger, found)
            citing = chains.citing(ledger, found)
            supported = cores.supported_by(ledger, found)
            summary = _entry_summary(entry, citing, supported)
            origin = origins.of_entry(entry)
            summary = f"{summary} {origin.summary}".strip()
            return Story(record=entry, summary=summary, operations=tuple(citing), cores=tuple(supported), origin=origin)
        core = cores.get(ledger, found)
        operations = chains.touching(ledger, core)
        origin = origins.of_core(workspace, core)
        return Story(
            record=core,
            summary=f"{_core_summary(core, operations)} {origin.summary}".strip(),
            origin=origin,
            operations=tuple(operations),
            cores=tuple(cores.predecessors(ledger, found)),
            evidence=tuple(entries.by_ids(ledger, core.source_ids)),
            wordings=tuple(cores.wordings(ledger, found)),
            citations=tuple(citations.of_core(ledger, found)),
        )
