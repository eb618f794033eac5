"""What routes and tools share: finding a record or a project, and what an assistant may do."""

import copy
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..api import (
    Core,
    Entry,
    Hit,
    Intent,
    InvalidInput,
    Nightcap,
    NightcapError,
    NotFound,
    Refused,
    branches,
    recalling,
)
from ..api.forgetting import PurgeReport
from ..api.workspace import Workspace
from ..memory.records import Tier, cores, entries, forgotten, intents, scopes
from ..memory.records.holds import Position
from ..memory.review import amending
from ..memory.search.filters import Filters
from ..memory.store import ids
from ..memory.store.admission import admit, admit_data
from ..memory.store.ledger import Ledger
from .echoes import Echoes
from .jobs.background import Background
from .seren import bodies

_OWN_PREFIX = re.compile("[0-9a-f]{8,15}")
_READERS: dict[str, Callable[[Ledger, str], Entry | Intent | Core]] = {
    "entry": entries.get,
    "intent": intents.get,
    "core": cores.get,
}


class Withheld(NightcapError):
    """The user keeps this act for themselves."""


def tiers_of(search: bodies.Search) -> list[Tier]:
    asked: dict[Tier, bool] = {"short": search.include_short, "near": search.include_near, "long": search.include_long}
    return [tier for tier, wanted in asked.items() if wanted]


class Access:
    """No refusal here repeats a name that it could not find, since a confused caller may put a secret anywhere."""

    def __init__(self, home: Nightcap, background: Background, *, local: bool = True) -> None:
        self.home = home
        self.background = background
        self._local = local
        self.workspace = home.workspace
        self.ledger = home.workspace.ledger
        self.index = home.workspace.index
        self.echoes = Echoes()

    @property
    def may_review(self) -> bool:
        """Read each time, so that turning it off needs no restart."""
        return self.workspace.settings_with().assistants_review

    def require_review(self) -> None:
        if not self.may_review:
            raise Withheld(
                "The user reviews, promotes and forgets for themselves (the setting assistants_review is false); "
                "tell them what you would have done."
            )

    def _project(self, name: str) -> str:
        known = scopes.projects(self.ledger)
        if any(name in (project.id, project.scope, project.name) for project in known):
            return name
        # Naming a folder gives its checkout an id, which only a caller on this machine may bring about.
        if self._local and Path(name).is_absolute() and not name.startswith(("\\\\", "//")):
            with suppress(OSError, ValueError):
                if Path(name).is_dir() and scopes.root_above(Path(name)):
                    return name
        choices = ", ".join(sorted({project.name for project in known})[:20]) or "none yet"
        folder = ", or give the absolute path of a git checkout" if self._local else ""
        raise InvalidInput(f"There is no such project. Name a known one ({choices}){folder}.")

    def _at(self, scope: str | None, project: str | None) -> tuple[Workspace, str | None]:
        """The home as seen from a project, sharing its ledger and index."""
        if scope and scope.startswith("project:"):
            scope, project = "project", scope.removeprefix("project:")
        view = copy.copy(self.workspace)
        view.project = self._project(project) if project else self.workspace.project
        if scope == "project" and not scopes.find_project(self.ledger, view.project, create=True):
            raise InvalidInput("The server is in no project; name one in `project`.")
        return view, scope

    def writing(self, body: bodies.Creation) -> str:
        view, scope = self._at(body.scope, body.project)
        return view.writing_scope(scope)

    def position(self, body: bodies.Creation, scope: str) -> Position | None:
        return branches.position(self._at(body.scope, body.project)[0], scope)

    def reading(self, scope: str | None, project: str | None) -> list[str]:
        view, scope = self._at(scope, project)
        return view.reading_scopes(scope)

    def lookup(self, name: str, *kinds: str) -> tuple[str, str] | None:
        """A whole id, or the eight characters or more of one of Nightcap's own that rationales quote.

        Shorter prefixes are for people: a program that repeats `DELETE note-1` must not reach note-10.
        """
        try:
            kind, found = ids.resolve(self.ledger, name, *kinds)
        except (NotFound, InvalidInput):
            return None
        return (kind, found) if found == name or (_OWN_PREFIX.fullmatch(name) and ids.short(found) != found) else None

    def find(self, name: str, *kinds: str) -> str:
        found = self.lookup(name, *kinds)
        if found:
            return found[1]
        raise NotFound(f"No {' or '.join(kinds)} has that id.")

    def record(self, name: str, *kinds: str) -> Entry | Intent | Core:
        """What is flagged for purging, or has aged out, is not there."""
        self.workspace.end_what_is_due()
        found = self.lookup(name, *kinds)
        if found:
            kind, record_id = found
            record = _READERS[kind](self.ledger, record_id)
            if record.content and not record.flagged:
                return record
        raise NotFound(f"No {' or '.join(kinds)} has that id.")

    def core(self, name: str) -> Core:
        return cores.get(self.ledger, self.record(name, "core").id)

    def entry(self, name: str) -> Entry:
        entry = entries.get(self.ledger, self.record(name, "entry").id)
        if entry.status != "short":
            raise NotFound("That entry has left short-term: it is evidence for a core now.")
        return entry

    def is_repeat(self, given_id: str | None, kind: str) -> bool:
        """Whether a creating request's own id has been used by an earlier one."""
        admit_data(given_id, "id")
        holder = ids.kind_of(self.ledger, given_id) if given_id else None
        is_flagged = holder in ("entry", "intent") and forgotten.reason_for(self.ledger, str(given_id))
        if holder == "tombstone" or is_flagged:
            raise Refused("That id belonged to a record that was forgotten; use a new one.")
        if holder not in (None, kind):
            raise Refused(f"That id already belongs to another record ({holder}); use a new one.")
        return holder == kind

    def search(self, asked: bodies.Search) -> list[Hit]:
        view, scope = self._at(asked.scope, asked.project)
        tiers = tiers_of(asked)
        each: Sequence[Tier | None] = [None] if len(tiers) == 3 else tiers
        filters = Filters.from_words(since=asked.since, until=asked.until, topic=asked.topic, as_of=asked.as_of)
        hits = []
        for tier in each:
            hits += recalling.search(view, asked.query, tier, asked.n_results, asked.include_superseded, scope, filters)
        hits = sorted(hits, key=lambda hit: -round(hit.score, 4))[: asked.n_results]
        self.echoes.served(hit.record for hit in hits)
        return hits

    def mark_verbatim(self, name: str, verbatim: bool, *, pinned: bool) -> Entry:
        with self.ledger.transaction():
            entry_id = entries.set_verbatim(self.ledger, self.entry(name).id, verbatim).id
            entries.set_pinned(self.ledger, entry_id, pinned)
            return entries.get(self.ledger, entry_id)

    def release(self, name: str, keep_pinned: bool) -> Entry:
        return self.mark_verbatim(name, False, pinned=keep_pinned and self.entry(name).pinned)

    def promote(self, name: str) -> tuple[Entry, Core]:
        self.require_review()
        entry = self.entry(name)
        return entry, self.home.promote(entry.id)

    def forget(self, record_id: str, reason: str, *, now: bool = False) -> PurgeReport:
        self.require_review()
        if not reason.strip():
            raise InvalidInput("Give a reason; it is all that the tombstone keeps.")
        report = self.home.forget(record_id, reason, now=now)
        self.background.redraft()
        return report

    def delete(self, name: str, kind: Literal["entry", "intent"]) -> None:
        """A record that nothing rests on just goes. Forgetting searches all of memory, so it is kept for the rest."""
        self.require_review()
        with self.ledger.transaction():
            try:
                record = self.record(name, kind)
            except NotFound:
                return
            if record.status in ("filed", "recorded"):
                return
            if forgotten.delete_if_unused(self.ledger, kind, record.id):
                return
        self.forget(record.id, "Deleted over HTTP.")

    def undo_restate(self, name: str, reason: str) -> Core:
        self.require_review()
        reason = admit(reason, "reason")
        core = self.core(name)
        undone = self.home.undo(core.id, rewording_only=True)
        amending.add_to_note(self.ledger, undone, f"Rewording undone: {reason}")
        self.background.redraft()
        return cores.get(self.ledger, core.id)
