"""Flagging records for erasure, and erasing them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..base.errors import Busy, InvalidInput, NightcapError, NotFound, Refused, StorageError
from ..memory.forget import erasure, lookup, purge
from ..memory.forget.lookup import Memory
from ..memory.records import Tombstone
from ..memory.store import checking, ids
from .workspace import Workspace

DEFAULT_REASON = "Forgotten on request."
_CLOSE_IN_MEANING, _NEIGHBOURS = 0.65, 10
_MOST_LISTED, _LISTED_WIDTH = 20, 100
_SHORTEST_PREFIX = 4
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
    """Other memories that say much the same, and stay."""
    out_of_reach: tuple[str, ...] = ()
    """Sentences on where the text may still be."""


def _listing(matches: Sequence[Memory]) -> str:
    lines = [f"  {ids.short(m.id)}  {m.kind}  {' '.join(m.content.split())[:_LISTED_WIDTH]}" for m in matches]
    more = [f"  and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return "\n".join(lines[:_MOST_LISTED] + more)


def _memory(workspace: Workspace, kind: str, record_id: str) -> Memory:
    return Memory(record_id, kind, ids.content_of(workspace.ledger, kind, record_id))


def _by_id(workspace: Workspace, name: str) -> tuple[str, str]:
    """A few characters start some id by chance, and forgetting cannot be taken back."""
    name = name.strip()
    kind, found = ids.resolve(workspace.ledger, name, *purge.KINDS)
    if found != name and len(name) < _SHORTEST_PREFIX:
        raise Refused(
            f"{name!r} only starts an id, so nothing is forgotten; give {_SHORTEST_PREFIX} characters of it "
            f"or more:\n{_listing([_memory(workspace, kind, found)])}"
        )
    return kind, found


def _by_id_or_words(workspace: Workspace, name: str) -> tuple[str, str]:
    """A word such as "cafe" may start an id too, so only a whole id is taken without looking further."""
    ledger, name = workspace.ledger, name.strip().encode(errors="replace").decode()
    if not name:
        raise InvalidInput("Name the memory to forget, by its id or its words.")
    if ids.kind_of(ledger, name):
        return ids.resolve(ledger, name, *purge.KINDS)
    if len(name) >= ids.SHORT and ids.was_purged(ledger, name):
        return ids.resolve(ledger, name, *purge.KINDS)
    by_id = [_memory(workspace, kind, found) for kind, found in ids.starting(ledger, name, *purge.KINDS)]
    by_words = lookup.having_words(ledger, name, workspace.reading_scopes(None))
    matches = list({memory.id: memory for memory in by_id + by_words}.values())
    if len(matches) > 1:
        raise Refused(f"{len(matches)} memories match, so none is forgotten; name one by id:\n{_listing(matches)}")
    if matches:
        return (matches[0].kind, matches[0].id) if by_words else _by_id(workspace, name)
    raise NotFound(f"No memory has the id or the words {name[:_LISTED_WIDTH]!r}.")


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


def forget(workspace: Workspace, record_id: str, reason: str, now: bool, or_words: bool) -> PurgeReport:
    ledger = workspace.ledger
    if now and ledger.meta(purge.UNFINISHED) and ids.was_purged(ledger, record_id):
        return purge_flagged(workspace)
    with ledger.transaction():
        kind, found = _by_id_or_words(workspace, record_id) if or_words else _by_id(workspace, record_id)
        reached = purge.flag(ledger, kind, found, reason)
    if now:
        report = purge_flagged(workspace)
    else:
        workspace.memory_changed()
        report = PurgeReport(resembling=_resembling(workspace, reached.statements))
    return replace(
        report,
        flagged=(found, *sorted(reached.records - {found})),
        reworded=tuple(reached.rewordings),
        tombstones=tuple(sorted(report.tombstones, key=lambda stone: stone.id != found)),
    )


def purge_flagged(workspace: Workspace) -> PurgeReport:
    ledger = workspace.ledger
    if not purge.flagged(ledger) and not ledger.meta(purge.UNFINISHED):
        return PurgeReport()
    # Before, while the rows still say which files hold them; and after, for what goes only with the rows.
    workspace.memory_changed()
    erased = purge.erase_flagged(ledger)
    workspace.memory_changed()
    workspace.close_index()
    erasure.finish(ledger, workspace.home)
    return PurgeReport(
        tombstones=erased.tombstones,
        resembling=_resembling(workspace, erased.statements),
        out_of_reach=(*workspace.files.out_of_reach(), *erasure.out_of_reach(ledger, workspace.home, erased.traces)),
    )


def purge_for_sleep(workspace: Workspace) -> dict[str, int]:
    """A warning may end up in a log, so it names records and quotes none."""
    try:
        report = purge_flagged(workspace)
    except (Busy, StorageError) as error:
        _log.warning("%s", error)
        return {"purged": 0, "purges_unfinished": 1}
    if report.resembling:
        _log.warning("These resemble what was purged: %s.", ", ".join(ids.short(m.id) for m in report.resembling))
    for sentence in report.out_of_reach:
        _log.warning("%s", sentence)
    return {"purged": sum(stone.kind != "evidence" for stone in report.tombstones)}


def notices(workspace: Workspace) -> list[str]:
    sentences = []
    if workspace.ledger.meta(purge.UNFINISHED):
        sentences.append("A purge is unfinished, so its text may still be on disk; run `nightcap purge`.")
    if waiting := sum(stone.kind != "evidence" for stone in purge.flagged(workspace.ledger)):
        counted = f"{waiting} forgotten {'record is' if waiting == 1 else 'records are'}"
        sentences.append(f"{counted} hidden but not erased until the next sleep, or `nightcap purge`.")
    return sentences
