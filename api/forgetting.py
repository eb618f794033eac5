"""Flagging records for erasure, and erasing them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..base.errors import Busy, NightcapError, StorageError
from ..memory.backup import copies
from ..memory.forget import erasure, lookup, naming, purge
from ..memory.forget.dependents import Affected
from ..memory.forget.lookup import Memory
from ..memory.records import Tombstone
from ..memory.store import checking, ids
from .workspace import Workspace

DEFAULT_REASON = "Forgotten on request."
_CLOSE_IN_MEANING, _NEIGHBOURS = 0.65, 10
_log = logging.getLogger("nightcap")


@dataclass(frozen=True, kw_only=True)
class PurgeReport:
    flagged: tuple[str, ...] = ()
    """The record that was named, then those that go with it."""
    reworded: tuple[str, ...] = ()
    """Cores that had taken words from it, and now stand on their other evidence."""
    tombstones: tuple[Tombstone, ...] = ()
    """Of what has been erased; empty if it was only flagged."""
    resembling: tuple[Memory, ...] = ()
    """Other memories, briefs and the like that say much the same or may quote it, and stay."""
    out_of_reach: tuple[str, ...] = ()
    """Sentences on where the text may still be."""
    blanked: tuple[str, ...] = ()
    """Briefs and other records out of which an exact copy was taken."""
    would_go: tuple[Memory, ...] = ()
    """Of a dry run: the flagged records with their words."""


def _resembling(workspace: Workspace, statements: Sequence[str]) -> tuple[Memory, ...]:
    close: list[str] = []
    # The embedder only adds to the report, so nothing that goes wrong with it may stop a purge.
    with suppress(NightcapError):
        if statements and workspace.index.embedder.knows_meaning:
            shelves = checking.shelves(workspace.ledger)
            vectors = workspace.index.embedder.embed(statements)
            near = workspace.index.nearest(vectors, shelves, _NEIGHBOURS, exact=True)
            close = [i for neighbours in near for i, similarity in neighbours if similarity >= _CLOSE_IN_MEANING]
    return tuple(lookup.resembling(workspace.ledger, statements, close)) if statements else ()


def _flag(workspace: Workspace, named: naming.Named, reason: str) -> Affected:
    kind, record_id = named.memory.kind, named.memory.id
    if named.copy is None:
        return purge.flag(workspace.ledger, kind, record_id, reason)
    with copies.loaded(named.copy) as copy:
        return purge.flag_from_copy(workspace.ledger, copy, kind, record_id, reason)


def forget(workspace: Workspace, name: str, reason: str, now: bool, or_words: bool, dry_run: bool) -> PurgeReport:
    ledger = workspace.ledger
    if now and ledger.meta(purge.UNFINISHED) and naming.is_purged_id(ledger, name):
        return PurgeReport() if dry_run else purge_flagged(workspace)
    scopes = workspace.reading_scopes(None) if or_words else None
    with ledger.rehearsal() if dry_run else ledger.transaction():
        named = naming.find(ledger, workspace.home, name, scopes)
        affected = _flag(workspace, named, reason)
        found = named.memory.id
        others = sorted(affected.records - {found})
        report = PurgeReport(
            flagged=(found, *others), reworded=tuple(affected.rewordings), blanked=tuple(sorted(affected.blanked))
        )
        if dry_run:
            report = replace(report, resembling=tuple(lookup.resembling(ledger, affected.statements)))
    if dry_run:
        return replace(report, would_go=(named.memory, *lookup.by_ids(ledger, others)))
    try:
        erasure.note_forgotten(ledger, workspace.home)
    except OSError as error:  # It is hidden all the same, and the purge notes it again.
        _log.warning("The list of forgotten ids was not updated: %s.", error.strerror)
    if now:
        done = purge_flagged(workspace, affected)
        stones = [stone for stone in done.tombstones if stone.id != found]
        own = purge.tombstone(ledger, found)
        report = replace(report, tombstones=(own, *stones), out_of_reach=done.out_of_reach)
        return replace(report, resembling=done.resembling)
    workspace.memory_changed()
    return replace(report, resembling=_resembling(workspace, affected.statements))


def purge_flagged(workspace: Workspace, just_flagged: Affected | None = None) -> PurgeReport:
    from . import sharing

    ledger = workspace.ledger
    if not purge.flagged(ledger) and not ledger.meta(purge.UNFINISHED):
        return PurgeReport()
    # Before, while the rows still say which files hold them; and after, for what goes only with the rows.
    workspace.memory_changed()
    erased = purge.erase_flagged(ledger, just_flagged)
    workspace.memory_changed()
    workspace.close_index()
    erasure.finish(ledger, workspace.home)
    return PurgeReport(
        tombstones=erased.tombstones,
        resembling=_resembling(workspace, erased.statements),
        out_of_reach=(
            *workspace.files.out_of_reach(),
            *sharing.out_of_reach(workspace, erased.traces),
            *erasure.out_of_reach(ledger, workspace.home, erased.traces),
        ),
    )


def purge_for_sleep(workspace: Workspace) -> dict[str, int]:
    """A warning may end up in a log, so it names records and quotes none."""
    try:
        report = purge_flagged(workspace)
    except (Busy, StorageError) as error:
        _log.warning("%s", error)
        return {"purged": 0, "purges_unfinished": 1}
    if report.resembling:
        named = ", ".join(ids.short(memory.id) for memory in report.resembling)
        _log.warning("These resemble what was purged, or may quote it: %s.", named)
    for sentence in report.out_of_reach:
        _log.warning("%s", sentence)
    return {"purged": sum(stone.kind != "evidence" for stone in report.tombstones)}


def notices(workspace: Workspace) -> list[str]:
    sentences = []
    if workspace.ledger.meta(purge.UNFINISHED):
        sentences.append("A purge is unfinished, so its text may still be on disk; run `nightcap purge`.")
    waiting = sum(stone.kind != "evidence" for stone in purge.flagged(workspace.ledger))
    if waiting:
        counted = f"{waiting} forgotten {'record is' if waiting == 1 else 'records are'}"
        sentences.append(f"{counted} hidden but not erased until the next sleep, or `nightcap purge`.")
    return sentences
