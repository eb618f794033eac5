"""Records in the shapes that Seren's clients read. A core's evidence is what they call its satellites."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from typing_extensions import TypedDict

from ...api import Brief, Core, Entry, Intent
from ...memory.records import Tombstone, chains, entries
from ...memory.store.ledger import Ledger
from .writing import GIVEN

Json = dict[str, Any]
_ORIGIN_NAMES = {"draft_id": "from_draft_id", "position": "draft_op", "chain_id": "cluster_id"}


class Row(TypedDict):
    id: str
    content: str
    metadata: Json


class Rows(TypedDict):
    count: int
    entries: list[Row]


def seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def listing(rows: list[Row]) -> Rows:
    return {"count": len(rows), "entries": rows}


def _row(record_id: str, content: str, metadata: Json) -> Row:
    return {"id": record_id, "content": content, "metadata": {k: v for k, v in metadata.items() if v is not None}}


def _common(record: Entry | Intent) -> Json:
    """The writer's extra comes first, so that it cannot pass for a real field."""
    return {**record.extra.get(GIVEN, {}), "topic": record.topic, "source": record.source, "scope": record.scope}


def entry_row(entry: Entry) -> Row:
    marks = {"ts": seconds(entry.observed_at), "pinned": entry.pinned, "verbatim": entry.verbatim or None}
    return _row(entry.id, entry.content, _common(entry) | marks)


def intent_fields(intent: Intent) -> Json:
    return {
        "trigger_type": intent.trigger_type,
        "trigger_value": intent.trigger_value,
        "created_at": seconds(intent.created_at),
        "expires_at": seconds(intent.expires_at),
        "completed": intent.completed_at is not None,
        "completed_at": seconds(intent.completed_at),
    }


def intent_row(intent: Intent) -> Row:
    return _row(intent.id, intent.content, _common(intent) | intent_fields(intent) | {"due": intent.due})


def brief_row(brief: Brief) -> Row:
    metadata = {
        "promote_hints": list(brief.promote_hints),
        "noise_hints": list(brief.noise_hints),
        "completed_intents": list(brief.completed_intents),
        "created_at": seconds(brief.created_at),
        "consumed_at": seconds(brief.consumed_at),
        "consumed_by_draft": brief.chain_id if brief.consumed_at else None,
        "scope": brief.scope,
    }
    return _row(brief.id, brief.summary, metadata)


def _long_term(record: Core | Entry, kind: str, sources: Sequence[str]) -> Json:
    return {
        "kind": kind,
        "topic": record.topic,
        "evidence_count": max(1, len(sources)),
        "created_at": seconds(record.created_at),
        "last_confirmed": seconds(record.observed_at),
        "source": "consolidator",
        "source_short_ids": list(sources),
        "scope": record.scope,
    }


def core_rows(ledger: Ledger, found: Sequence[Core]) -> list[Row]:
    origins = chains.origins(ledger, [core.id for core in found])

    def metadata(core: Core) -> Json:
        origin = {
            _ORIGIN_NAMES.get(name, name): value for name, value in origins.get(core.id, {}).items() if name != "id"
        }
        if core.status == "current":
            return _long_term(core, "core", core.source_ids) | origin
        demoted = {"was_core": True, "superseded_by": core.superseded_by, "core_id": core.superseded_by}
        return _long_term(core, "satellite", core.source_ids) | origin | demoted

    return [_row(core.id, core.content, metadata(core)) for core in found]


def satellites(ledger: Ledger, found: Sequence[Core]) -> list[tuple[Core, Entry]]:
    """Evidence in other words than its core's, newest first."""
    cited = {entry.id: entry for entry in entries.by_ids(ledger, (i for core in found for i in core.source_ids))}
    pairs = [(core, cited[i]) for core in found for i in core.source_ids if i in cited]
    kept = [(core, entry) for core, entry in pairs if entry.content != core.content and not entry.flagged]
    return sorted(kept, key=lambda pair: pair[1].observed_at, reverse=True)


def satellite_rows(ledger: Ledger, found: Sequence[Core]) -> list[Row]:
    return [
        _row(entry.id, entry.content, _long_term(entry, "satellite", [entry.id]) | {"core_id": core.id})
        for core, entry in satellites(ledger, found)
    ]


def row_of(ledger: Ledger, record: Entry | Intent | Core) -> Row:
    if isinstance(record, Core):
        return core_rows(ledger, [record])[0]
    return entry_row(record) if isinstance(record, Entry) else intent_row(record)


def tier_of(record: Entry | Intent | Core) -> str:
    if isinstance(record, Entry):
        return "short" if record.status == "short" else "pruned"
    return "near" if isinstance(record, Intent) else "long"


def surroundings(ledger: Ledger, core: Core) -> Json:
    around = [entry for _, entry in satellites(ledger, [core])]
    return {
        "satellites": len(around),
        "latest_satellite_at": seconds(around[0].observed_at) if around else None,
        "supersedes": row_of(ledger, core)["metadata"].get("supersedes"),
        "superseded_by": core.superseded_by,
        "recent": [{"id": e.id, "content": e.content, "created_at": seconds(e.observed_at)} for e in around[:3]],
    }


def tombstone(stone: Tombstone) -> Json:
    """`cascade` is empty because whatever went with the record has a tombstone of its own."""
    return {
        "id": stone.id,
        "kind": stone.kind,
        "reason": stone.reason,
        "purged_at": seconds(stone.purged_at),
        "cascade": {},
    }
