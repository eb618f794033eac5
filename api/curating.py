"""Changing long-term memory directly, with no draft."""

import logging
import sys
from collections.abc import Sequence
from typing import Literal

from ..base.text.phrases import encodable
from ..memory.records import Conflict, Core, conflicts, cores, repeats
from ..memory.records.entries import Note
from ..memory.review import acts
from ..memory.store import ids
from . import branches
from .workspace import Workspace


def remember(
    workspace: Workspace, content: str, *, topic: str | None, scope: str | None, paths: str | None
) -> tuple[Core, bool]:
    """The core, and whether it is new."""
    scope = workspace.writing_scope(scope)
    note = Note(content=content, topic=topic, scope=scope, paths=paths, position=branches.position(workspace, scope))
    core, is_new = acts.remember(workspace.ledger, note)
    like = repeats.changed(workspace.ledger, core) if is_new else None
    if like:
        logging.getLogger("nightcap").warning(
            "Core %s differs only in a number or a negation, and is still current. If it is out of date, "
            "`retire` it; next time, `correct` replaces a core in one step.",
            ids.short(like.id),
        )
    workspace.memory_changed()
    return core, is_new


def memories(workspace: Workspace, terms: str, scope: str | None) -> list[Core]:
    from ..memory.search.by_terms import term_scores

    covered = workspace.reading_scopes(scope)
    ledger = workspace.ledger
    with ledger.snapshot():
        if not terms.strip():
            return cores.in_scopes(ledger, covered)
        shelves = [("current", scope) for scope in covered]
        scores = term_scores(ledger, encodable(terms), shelves, wanted=sys.maxsize)
        # Of two with the same terms the shorter is more about them, and after that the older goes first.
        return sorted(cores.by_ids(ledger, scores), key=lambda c: (-round(scores[c.id], 6), len(c.content)))


def promote(workspace: Workspace, entry_id: str) -> Core:
    core = acts.promote(workspace.ledger, workspace.full_id(entry_id, "entry"))
    workspace.memory_changed()
    return core


def promote_all(workspace: Workspace, names: Sequence[str]) -> list[Core]:
    entry_ids = dict.fromkeys(workspace.full_id(name, "entry") for name in names)
    promoted = acts.promote_all(workspace.ledger, list(entry_ids))
    workspace.memory_changed()
    return promoted


def retire(workspace: Workspace, core_id: str, reason: str | None) -> Core:
    core = acts.retire(workspace.ledger, workspace.full_id(core_id, "core"), reason)
    workspace.memory_changed()
    return core


def correct(workspace: Workspace, core_id: str, content: str) -> Core:
    core = acts.correct(workspace.ledger, workspace.full_id(core_id, "core"), content)
    workspace.memory_changed()
    return core


def move(workspace: Workspace, core_id: str, scope: str, paths: str | None) -> Core:
    found = cores.get(workspace.ledger, workspace.full_id(core_id, "core"))
    core = acts.move(
        workspace.ledger, found.id, workspace.writing_scope(scope), found.paths if paths is None else paths
    )
    workspace.memory_changed()
    return core


def resolve(workspace: Workspace, conflict_id: str, keep: Literal["newer", "older", "both"]) -> Conflict:
    conflict = conflicts.resolve(workspace.ledger, workspace.full_id(conflict_id, "conflict"), keep)
    workspace.memory_changed()
    return conflict
