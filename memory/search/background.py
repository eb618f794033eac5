"""A core is short, and a question may use the words of its evidence or of the cores that it outdates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..store.ledger import AMONG, Ledger
from . import vectors
from .vectors import Embedder, Vectors

_NEWEST = 6
# More would keep a search waiting. The next one carries on.
_EMBEDDED_AT_ONCE = 32


def predecessors(ledger: Ledger, core_ids: Sequence[str]) -> dict[str, list[str]]:
    rows = ledger.all(
        "WITH RECURSIVE line(head, id) AS (SELECT value, value FROM json_each(?) "
        "UNION SELECT head, cores.id FROM line CROSS JOIN cores ON superseded_by = line.id) "
        "SELECT head, id FROM line WHERE head != id",
        core_ids,
    )
    return _newest_of_each(rows)


def _newest_of_each(pairs: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for core_id, other_id in pairs:
        found[core_id].append(other_id)
    return {core_id: others[:_NEWEST] for core_id, others in found.items()}


def _evidence(ledger: Ledger, core_ids: Sequence[str]) -> dict[str, list[str]]:
    """An entry in its core's very words adds nothing."""
    rows = ledger.all(
        "SELECT core_id, entry_id FROM evidence JOIN entries ON entries.id = entry_id JOIN cores ON cores.id = core_id "
        f"WHERE core_id {AMONG} AND entries.flagged IS NULL AND entries.content NOT IN (cores.content, '') "
        "ORDER BY carried, entries.observed_at DESC",
        core_ids,
    )
    return _newest_of_each(rows)


def _evidence_vectors(ledger: Ledger, embedder: Embedder, entry_ids: list[str], most_new: int) -> dict[str, Vectors]:
    stored = f"SELECT entry_id, vector FROM evidence_vectors WHERE entry_id {AMONG} AND embedder = ?"
    found = {entry_id: vectors.read(blob) for entry_id, blob in ledger.all(stored, entry_ids, embedder.name)}
    missing = [entry_id for entry_id in dict.fromkeys(entry_ids) if entry_id not in found][:most_new]
    rows = ledger.all(f"SELECT id, content FROM entries WHERE id {AMONG}", missing)
    if rows:
        made = embedder.embed([row["content"] for row in rows])
        found.update(zip((row["id"] for row in rows), made, strict=True))
        with ledger.unless_busy():
            for row, vector in zip(rows, made, strict=True):
                ledger.run(
                    "REPLACE INTO evidence_vectors SELECT id, ?, ? FROM entries "
                    "WHERE id = ? AND content = ? AND flagged IS NULL",
                    embedder.name,
                    vector.tobytes(),
                    *row,
                )
    return found


def _unit(vector: Vectors) -> Vectors:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def blended(
    ledger: Ledger, embedder: Embedder, own: Mapping[str, Vectors], *, most_new: int = _EMBEDDED_AT_ONCE
) -> dict[str, Vectors]:
    """Each record's vector, which for a core is half its own and half that of all that lies behind it."""
    record_ids = list(own)
    earlier = predecessors(ledger, record_ids)
    evidence = _evidence(ledger, record_ids)
    entry_ids = [entry_id for record_id in record_ids for entry_id in evidence.get(record_id, ())]
    known = _evidence_vectors(ledger, embedder, entry_ids, most_new)
    known |= vectors.stored(ledger, embedder, set().union(*earlier.values()))
    mixed = dict(own)
    for record_id in record_ids:
        behind = [known[i] for i in earlier.get(record_id, []) + evidence.get(record_id, []) if i in known]
        if behind:
            mixed[record_id] = _unit(own[record_id] + _unit(np.sum(behind, axis=0)))
    return mixed
