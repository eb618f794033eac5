"""One exchange between a project's memory and the shared folder of one of its checkouts."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ....base.errors import Refused
from ...records import Operation, holds
from ...review import verdicts
from ...store import ids
from ...store.ledger import Ledger
from .. import merges
from ..git import GitError, Repository
from . import incoming, records
from .folder import Folder, shown
from .outgoing import Writer
from .state import State


@dataclass(frozen=True, kw_only=True)
class ShareReport:
    folder: str
    written: tuple[str, ...] = ()
    """Files, from the top of the checkout."""
    removed: tuple[str, ...] = ()
    queued: tuple[Operation, ...] = ()
    """What others wrote that is new in the review queue."""
    accepted: tuple[Operation, ...] = ()
    """Applied at once, under the setting accept_shared."""
    pending: int = 0
    """All that others wrote and that awaits review."""
    refused: tuple[str, ...] = ()
    """A sentence for each file that was not read, and each core that was not written."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class OffDefault:
    """The checkout is on a branch that has yet to be merged."""

    name: str
    merged: Collection[str]
    """The names of the default branch's files."""


def _off_default(folder: Folder) -> OffDefault | None:
    position = merges.position(folder.root)
    if position and position.unmerged:
        with suppress(GitError):
            return OffDefault(position.label, folder.names_at(Repository(folder.root).default_branch().commit))
    return None


def erase(ledger: Ledger, scope: str, folder: Folder, everywhere: Sequence[Folder]) -> Writer:
    """By itself, so that nothing that is wrong with the other files can hold up a purge."""
    writer = Writer(ledger, scope, folder)
    with ledger.transaction():
        incoming.note_verdicts(ledger, scope)
        records.note_forgotten(ledger)
        writer.erase(everywhere)
    return writer


def _hold(ledger: Ledger, scope: str, branch: OffDefault | None) -> None:
    """A pull request that is merely checked out has not been agreed on yet."""
    names = {file.id: file.name for file in records.of_scope(ledger, scope)}
    for operation in incoming.waiting(ledger, scope):
        files = {names.get(file_id) for file_id in operation.extra[records.SOURCE]}
        holds.set_branch(ledger, operation.id, branch.name if branch and files.isdisjoint(branch.merged) else None)


def _accept(ledger: Ledger, scope: str) -> list[Operation]:
    accepted = []
    for operation in incoming.waiting(ledger, scope):
        if incoming.PURGE_REQUEST not in operation.extra and not operation.branch:
            with suppress(Refused):
                accepted.append(verdicts.approve(ledger, operation.id, by="auto"))
    return accepted


def exchange(writer: Writer, *, news: bool, accept: bool, surviving: Collection[str] | None = None) -> ShareReport:
    """Without `news`, nothing is added to the review. `surviving` names the files that git or a checkout has."""
    ledger, scope, folder = writer.ledger, writer.scope, writer.folder
    with ledger.transaction():
        files, refused = folder.read()
        if surviving is not None:
            writer.forget_lost({*surviving, *files, *writer.written})
        present, unsound = incoming.note_files(ledger, scope, files)

        def settle() -> list[Operation]:
            incoming.note_verdicts(ledger, scope)
            incoming.recognise(ledger, State(ledger, scope, present), files)
            writer.write_changes(State(ledger, scope, present))
            asked = incoming.queue(ledger, scope, State(ledger, scope, present), files, news=news, accept=accept)
            if news or asked:
                _hold(ledger, scope, _off_default(folder))
            return asked

        queued = settle()
        accepted = _accept(ledger, scope) if accept else []
        if accepted:
            queued += settle()
        waiting = {operation.id: operation for operation in incoming.waiting(ledger, scope)}
    kept_back = [f"Core {ids.short(core_id)} is not shared: {why}." for core_id, why in writer.kept_back.items()]
    return ShareReport(
        folder=str(folder.path),
        written=tuple(map(shown, writer.written)),
        removed=tuple(map(shown, dict.fromkeys(writer.removed))),
        queued=tuple(waiting[operation.id] for operation in queued if operation.id in waiting),
        accepted=tuple(accepted),
        pending=len(waiting),
        refused=(*refused, *unsound, *kept_back),
    )
