"""The Chroma index: ids and vectors, no text. The caller holds its file lock."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import index_files
from .vectors import Vectors

Shelf = tuple[str, str]
"""A shelf of the ledger's `documents` and a scope. Each has a collection, as Chroma's filters are slow."""

_BATCH = 4000
# Chroma shares one engine among a process's clients of a path, even after the files have been replaced.
_OPEN: dict[Path, "Chroma"] = {}


def _name(shelf: Shelf) -> str:
    return f"{shelf[0]}-{hashlib.sha256(shelf[1].encode()).hexdigest()[:16]}"


class Chroma:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import chromadb

        self._folder = folder = folder.resolve()
        if folder in _OPEN:
            _OPEN[folder].close()
        settings = chromadb.config.Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
        try:
            self._client: Any = chromadb.PersistentClient(folder, settings)
        except BaseException:
            # An engine that failed to start stays cached, and would fail the rebuilt index too.
            shared = chromadb.api.shared_system_client.SharedSystemClient
            shared._identifier_to_system.pop(str(folder), None)
            shared._identifier_to_refcount.pop(str(folder), None)
            raise
        self._collections: dict[Shelf, Any] = {}
        _OPEN[folder] = self

    @property
    def is_open(self) -> bool:
        return _OPEN.get(self._folder) is self

    @contextmanager
    def _collection(self, shelf: Shelf) -> Iterator[Any]:
        try:
            if shelf not in self._collections:
                self._collections[shelf] = self._client.get_or_create_collection(
                    _name(shelf), embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
                )
            yield self._collections[shelf]
        finally:
            index_files.cut_unused_slots(self._folder)

    def put(self, shelf: Shelf, ids: Sequence[str], vectors: Vectors) -> None:
        with self._collection(shelf) as collection:
            for start in range(0, len(ids), _BATCH):
                collection.upsert(list(ids[start : start + _BATCH]), vectors[start : start + _BATCH])

    def remove(self, shelf: Shelf, ids: Sequence[str]) -> None:
        with self._collection(shelf) as collection:
            for start in range(0, len(ids), _BATCH):
                collection.delete(list(ids[start : start + _BATCH]))

    def nearest(self, shelf: Shelf, vectors: Vectors, limit: int) -> list[list[str]]:
        found: list[list[str]] = []
        with self._collection(shelf) as collection:
            for start in range(0, len(vectors), _BATCH):
                found += collection.query(vectors[start : start + _BATCH], n_results=limit, include=[])["ids"]
        return found

    def close(self) -> None:
        if self.is_open:
            del _OPEN[self._folder]
            self._client.close()
