"""Every text in the ledger that came from outside, for rechecking."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .admission import texts_in
from .ledger import AMONG, Ledger

# Evidence and sources hold only parts of entries, and a recorded call only what is listed here.
_PLACES = (
    ("entry", "entries", "id", "id content topic paths source flagged extra"),
    ("intent", "intents", "id", "id content topic trigger_value source flagged extra"),
    ("core", "cores", "id", "content topic paths flagged"),
    ("earlier wording", "wordings", "core_id", "content"),
    ("brief", "briefs", "id", "summary promote_hints noise_hints completed_intents"),
    ("draft", "drafts", "id", "id summary source extra"),
    ("operation", "operations", "id", "content restated topic paths rationale critique note warnings dropped extra"),
    ("skill", "skills", "id", "name content"),
    ("tombstone", "tombstones", "id", "reason"),
)
_JSON = ("extra", "promote_hints", "noise_hints", "completed_intents", "warnings", "dropped")


@dataclass(frozen=True)
class StoredText:
    kind: str
    record_id: str
    field: str
    text: str


def texts(ledger: Ledger, record_ids: Sequence[str] | None = None) -> Iterator[StoredText]:
    """Of these records, or of all."""
    for kind, table, key, names in _PLACES:
        fields, query = names.split(), f"SELECT {key}, {names.replace(' ', ', ')} FROM {table}"
        rows = ledger.all(query) if record_ids is None else ledger.all(f"{query} WHERE {key} {AMONG}", record_ids)
        for record_id, *values in rows:
            for field, value in zip(fields, values, strict=True):
                for text in filter(None, texts_in(json.loads(value) if field in _JSON else value)):
                    yield StoredText(kind, record_id, field, text)
