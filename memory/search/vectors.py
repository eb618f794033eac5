"""The embedder that memory is handed, and the vectors that the ledger keeps."""

from collections.abc import Iterable, Sequence
from sqlite3 import Row
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..store.ledger import AMONG, Ledger

Vectors = NDArray[np.float32]
UNEMBEDDED = "SELECT id, content FROM documents WHERE (embedder IS NULL OR embedder < ?1 OR embedder > ?1)"
"""SQL for what lacks a vector of the embedder that is named first. With `!=`, SQLite would use no index."""


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors are comparable only under one name."""

    @property
    def knows_meaning(self) -> bool:
        """False when similarity only counts shared words."""

    def reads(self, text: str) -> bool:
        """False for a script that it was not trained on, in which all texts look alike to it."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""


def read(blob: bytes) -> Vectors:
    return np.frombuffer(blob, np.float32)


def matrix(blobs: Sequence[bytes]) -> Vectors:
    return read(b"".join(blobs)).reshape(len(blobs), -1 if blobs else 0)


def stored(ledger: Ledger, embedder: Embedder, record_ids: Iterable[str]) -> dict[str, Vectors]:
    query = f"SELECT id, vector FROM documents WHERE id {AMONG} AND +embedder = ?"
    return {record_id: read(blob) for record_id, blob in ledger.all(query, list(record_ids), embedder.name)}


def save(ledger: Ledger, embedder: Embedder, rows: Sequence[Row], made: Vectors) -> None:
    """Each row is a document's id and the content that was embedded, which may have changed meanwhile."""
    for row, vector in zip(rows, made, strict=True):
        query = "UPDATE documents SET embedder = ?, vector = ? WHERE id = ? AND content = ?"
        ledger.run(query, embedder.name, vector.tobytes(), *row)


def closest(ledger: Ledger, embedder: Embedder, record_ids: Iterable[str], asked: Vectors, limit: int) -> list[str]:
    """Of these records, by comparing with every one."""
    query = f"SELECT id, vector FROM documents WHERE id {AMONG} AND +embedder = ? ORDER BY number"
    rows = ledger.all(query, list(record_ids), embedder.name)
    if not rows:
        return []
    likeness = matrix([row["vector"] for row in rows]) @ asked
    return [rows[place]["id"] for place in np.argsort(-likeness, kind="stable")[:limit]]
