"""Nearest neighbours by meaning: Chroma for what it has heard of, the ledger for the rest."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Row

import numpy as np

from ...base.files import write_text
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import index_files
from .chroma import Chroma, Shelf
from .index_files import FOLDER, STAMP
from .vectors import UNEMBEDDED, Embedder, Vectors, matrix, save, stored

# Up to this many changes are searched straight from the ledger, so that a search need not write.
_BACKLOG = 256
_EMBEDDED_AT_ONCE = 512
# A short text's cost is mostly that of reading the model's weights, so a few new ones share a query's pass.
_WITH_A_QUERY = 4
# In characters. Beyond it, padding the shorter text costs more than a second pass.
_LIKE_IN_LENGTH = 80
_FEW = 2000
# Comparing with this many records is quicker than a question to Chroma, even once it is loaded.
_HANDFUL = 256
# The share of a sound graph that a search of all of it may still miss.
_UNREACHABLE = 0.05
_ON_SHELF = "FROM documents WHERE shelf = ? AND scope = ?"

Neighbours = list[tuple[str, float]]


class Index:
    """Between calls the client stays open only if `keep_open`, and only until another process writes."""

    def __init__(self, ledger: Ledger, embedder: Embedder, *, keep_open: bool = False) -> None:
        self._ledger, self.embedder, self.keep_open = ledger, embedder, keep_open
        self._chroma: Chroma | None = None
        self._opened_at: str | None = None
        self._last_query: tuple[str, Vectors] | None = None
        self._lock = threading.RLock()

    def query_vector(self, query: str) -> Vectors:
        """One request may search several tiers, so the last query's vector is kept."""
        last = self._last_query
        if last is None or last[0] != query:
            new = self._ledger.all(
                f"{UNEMBEDDED} AND abs(length(content) - ?2) < {_LIKE_IN_LENGTH} LIMIT {_WITH_A_QUERY}",
                self.embedder.name,
                len(query),
            )
            made = self.embedder.embed([query, *(row["content"] for row in new)])
            self._save(new, made[1:])
            last = self._last_query = query, made[0]
        return last[1]

    def is_small(self, shelf: Shelf) -> bool:
        """Whether comparing with every record is quicker than loading Chroma."""
        return not self._has_more_than(_FEW, shelf)

    def _has_more_than(self, count: int, shelf: Shelf) -> bool:
        return bool(self._ledger.value(f"SELECT 1 {_ON_SHELF} LIMIT 1 OFFSET ?", *shelf, count))

    def _ids_on(self, shelf: Shelf) -> list[str]:
        return self._ledger.column(f"SELECT id {_ON_SHELF}", *shelf)

    def _save(self, rows: Sequence[Row], made: Vectors) -> None:
        if rows:
            with self._ledger.caching():
                save(self._ledger, self.embedder, rows, made)

    def embed_missing(self, known: Mapping[str, Vectors] | None = None) -> None:
        """`known` has the vectors of some texts already."""
        known = known or {}
        while True:
            rows = self._ledger.all(f"{UNEMBEDDED} LIMIT {_EMBEDDED_AT_ONCE}", self.embedder.name)
            if not rows:
                return
            texts = [row["content"] for row in rows]
            made = iter(self.embedder.embed([text for text in texts if text not in known]))
            self._save(rows, np.array([known[text] if text in known else next(made) for text in texts]))

    def vectors(self, record_ids: Iterable[str]) -> dict[str, Vectors]:
        return stored(self._ledger, self.embedder, record_ids)

    def _put(self, chroma: Chroma, where: str, *values: object) -> None:
        shelves = defaultdict(list)
        query = f"SELECT id, shelf, scope, vector FROM documents WHERE +embedder = ? AND {where}"
        for row in self._ledger.all(query, self.embedder.name, *values):
            shelves[row["shelf"], row["scope"]].append(row)
        for shelf, rows in shelves.items():
            chroma.put(shelf, [row["id"] for row in rows], matrix([row["vector"] for row in rows]))

    def _catch_up(self, folder: Path, *, anew: bool) -> None:
        """The stamp is away while Chroma is written, so that a crash leaves an index that is rebuilt."""
        changes = self._ledger.all("SELECT * FROM changes ORDER BY sequence")
        self.embed_missing()
        (folder / STAMP).unlink(missing_ok=True)
        if anew:
            self.close()
            index_files.discard(folder)
            folder.mkdir(mode=0o700, exist_ok=True)
        chroma = self._chroma = self._chroma or Chroma(folder)
        if anew:
            self._put(chroma, "1")
        else:
            touched: dict[Shelf, set[str]] = defaultdict(set)
            for change in changes:
                touched[change["shelf"], change["scope"]].add(change["id"])
            for shelf, record_ids in touched.items():
                chroma.remove(shelf, sorted(record_ids))
            self._put(chroma, f"id {AMONG}", [change["id"] for change in changes])
        self._opened_at = f"{self.embedder.name} {ids.new_id()} {index_files.fingerprint(folder)}"
        with self._ledger.transaction():
            self._ledger.run("DELETE FROM changes WHERE sequence <= ?", changes[-1]["sequence"] if changes else 0)
            self._ledger.set_meta("index", self._opened_at)
        write_text(folder / STAMP, self._opened_at)
        index_files.make_private(folder)

    @contextmanager
    def _opened(self, home: Path, backlog: int, *, anew: bool) -> Iterator[Chroma]:
        folder = home / FOLDER
        with self._lock, index_files.locked(home):
            try:
                stamp = (folder / STAMP).read_text("utf-8", "replace") if (folder / STAMP).is_file() else ""
                if stamp != self._opened_at or (self._chroma and not self._chroma.is_open):
                    self.close()
                anew = anew or stamp != self._ledger.meta("index") or stamp.split(" ")[0] != self.embedder.name
                anew = anew or not index_files.is_untouched(folder, stamp)
                if anew or self._ledger.value("SELECT count(*) FROM changes") > backlog:
                    self._catch_up(folder, anew=anew)
                elif self._chroma is None:
                    self._chroma, self._opened_at = Chroma(folder), stamp
                assert self._chroma is not None
                yield self._chroma
            finally:
                # Windows would not let another process's purge delete files that are open.
                if not self.keep_open or os.name == "nt":
                    self.close()

    @contextmanager
    def _surviving_damage(self) -> Iterator[None]:
        """A damaged index fails in many ways, Rust panics among them. The ledger can always answer."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001
            self.close()

    def _check_nothing_missing(self, shelf: Shelf, found: list[str]) -> None:
        """Chroma starts afresh without a word when its files are gone, so a short answer is checked."""
        missing = self._ledger.value(
            f"SELECT count(*) {_ON_SHELF} AND NOT id {AMONG} AND id NOT IN (SELECT id FROM changes)", *shelf, found
        )
        if missing > _UNREACHABLE * len(found):
            raise LookupError("The index lacks records that it was told of.")

    def _indexed(
        self, vectors: Vectors, shelves: Sequence[Shelf], limit: int
    ) -> tuple[list[set[str]], list[str]] | None:
        """Each vector's candidates in Chroma, and the ids to compare without it. None if it is of no use."""
        if self._ledger.home is None or self._ledger.unwritable or not self.embedder.knows_meaning:
            return None
        for anew in (False, True):
            with self._surviving_damage(), self._opened(self._ledger.home, _BACKLOG, anew=anew) as chroma:
                changes = self._ledger.all("SELECT id, shelf, scope FROM changes")
                found: list[set[str]] = [set() for _ in vectors]
                unheard = [change["id"] for change in changes]
                for shelf in shelves:
                    outdated = len({change["id"] for change in changes if change[1:] == shelf})
                    if not self._has_more_than(_HANDFUL + outdated, shelf):
                        unheard += self._ids_on(shelf)
                        continue
                    answers = chroma.nearest(shelf, vectors, limit + outdated)
                    shortest = min(answers, key=len)
                    if len(shortest) < limit + outdated:
                        self._check_nothing_missing(shelf, shortest)
                    for mine, more in zip(found, answers, strict=True):
                        mine.update(more)
                return found, unheard
        return None

    def nearest(
        self, vectors: Vectors, shelves: Sequence[Shelf], limit: int, *, exact: bool = False
    ) -> list[Neighbours]:
        """For each vector, the closest records on these shelves with their cosine similarity, best first.

        With `exact`, every record is compared and Chroma is left alone.
        """
        shelves = [shelf for shelf in shelves if self._has_more_than(0, shelf)]
        if not shelves or not len(vectors):
            return [[] for _ in vectors]
        self.embed_missing()
        candidates, unheard = (None if exact else self._indexed(vectors, shelves, limit)) or (
            [set() for _ in vectors],
            [i for shelf in shelves for i in self._ids_on(shelf)],
        )
        rows = self._ledger.all(
            f"SELECT id, shelf, scope, vector FROM documents WHERE id {AMONG} AND +embedder = ? ORDER BY number",
            list(set(unheard).union(*candidates)),
            self.embedder.name,
        )
        rows = [row for row in rows if (row["shelf"], row["scope"]) in shelves]
        places = {row["id"]: i for i, row in enumerate(rows)}
        every = matrix([row["vector"] for row in rows])
        always = {places[i] for i in unheard if i in places}
        answers: list[Neighbours] = []
        for vector, mine in zip(vectors, candidates, strict=True):
            among = sorted(always.union(places[i] for i in mine if i in places))
            scores = every[among] @ vector if among else np.zeros(0)
            answers.append(
                [(rows[among[i]]["id"], float(scores[i])) for i in np.argsort(-scores, kind="stable")[:limit]]
            )
        return answers

    def refresh(self) -> None:
        """Tell Chroma of every change. If that fails, the next search rebuilds it."""
        if self._ledger.home and self.embedder.knows_meaning and self._ledger.value("SELECT 1 FROM changes LIMIT 1"):
            with self._surviving_damage(), self._opened(self._ledger.home, 0, anew=False):
                pass

    def close(self) -> None:
        with self._lock:
            chroma, self._chroma, self._opened_at = self._chroma, None, None
            if chroma:
                chroma.close()
