"""Changing long-term memory directly, with no draft."""

import logging
import sys
from typing import Literal

from ..memory.records import Conflict, Core, conflicts, cores
from ..memory.records.entries import Note
from ..memory.review import acts
from ..memory.store import ids
from ..memory.store.admission import admit, admit_optional
from ..memory.store.ledger import AMONG
from .workspace import Workspace


class Curating(Workspace):
    def remember(
        self, content: str, *, topic: str | None = None, scope: str | None = None, paths: str | None = None
    ) -> Core:
        """Store a core at once. If one says this already, in whatever spelling, that core is returned."""
        return self._remember(content, topic=topic, scope=scope, paths=paths)[0]

    def _remember(self, content: str, *, topic: str | None, scope: str | None, paths: str | None) -> tuple[Core, bool]:
        """The core, and whether it is new."""
        from ..memory.records import repeats

        content, paths = admit(content, "memory"), admit_optional(paths, "paths glob")
        note = Note(content=content, topic=topic, scope=self._scope(scope), paths=paths)
        with self._ledger.transaction():
            like = repeats.find(self._ledger, content, note.scope, paths)
            core, is_new = (like.same, False) if like.same else acts.remember(self._ledger, note)
        if is_new and like.changed:
            logging.getLogger("nightcap").warning(
                "Core %s differs only in a number or a negation, and is still current. If it is out of date, "
                "`forget` it; next time, `correct` replaces a core in one step.",
                ids.short(like.changed.id),
            )
        self._memory_changed()
        return core, is_new

    def memories(self, terms: str = "", *, scope: str | None = None) -> list[Core]:
        """Current cores, oldest first; or those that have the terms, best first. No model is used."""
        from ..memory.search.by_terms import term_scores

        covered, ledger = self._scopes(scope), self._ledger
        with ledger.snapshot():
            if not terms.strip():
                return cores.select(ledger, f"{cores.CURRENT} AND scope {AMONG}", covered)
            shelves = [("current", scope) for scope in covered]
            scores = term_scores(ledger, terms.encode(errors="replace").decode(), shelves, wanted=sys.maxsize)
            # Of two with the same terms the shorter is more about them, and after that the older goes first.
            return sorted(cores.by_ids(ledger, scores), key=lambda c: (-round(scores[c.id], 6), len(c.content)))

    def promote(self, entry_id: str) -> Core:
        """Make an entry a core at once, in its own words."""
        core = acts.promote(self._ledger, self._id(entry_id, "entry"))
        self._memory_changed()
        return core

    def correct(self, core_id: str, content: str) -> Core:
        """Supersede a core at once. Gives the new core; the old one stays as history."""
        core = acts.correct(self._ledger, self._id(core_id, "core"), content)
        self._memory_changed()
        return core

    def move(self, core_id: str, scope: str, *, paths: str | None = None) -> Core:
        """Move a core to another scope. It keeps its paths glob unless one is given; "" removes it."""
        found = cores.get(self._ledger, self._id(core_id, "core"))
        core = acts.move(self._ledger, found.id, self._scope(scope), found.paths if paths is None else paths)
        self._memory_changed()
        return core

    def conflicts(self) -> list[Conflict]:
        """Pairs of current cores that may contradict each other, likeliest first."""
        return conflicts.unresolved(self._ledger)

    def resolve(self, conflict_id: str, keep: Literal["newer", "older", "both"]) -> Conflict:
        """Settle a conflict. The core that is not kept becomes history."""
        conflict = conflicts.resolve(self._ledger, self._id(conflict_id, "conflict"), keep)
        self._memory_changed()
        return conflict
