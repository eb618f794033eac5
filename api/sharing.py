"""Sharing a project's cores through its repository, and keeping them current there afterwards."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InvalidInput, NightcapError, Refused, StorageError
from ..base.settings import FILE_NAME
from ..base.text.phrases import first_few
from ..memory.records import scopes
from ..memory.repository.git import GitError, Repository
from ..memory.repository.sharing import records, run
from ..memory.repository.sharing.folder import PLACE, Folder, shown
from ..memory.repository.sharing.outgoing import Writer
from ..memory.repository.sharing.records import Places
from ..memory.repository.sharing.run import ShareReport
from ..memory.store import ids
from .workspace import Workspace

if TYPE_CHECKING:
    from ..memory.forget.traces import Traces

_MOST_NAMED = 10
_log = logging.getLogger("nightcap")


@contextmanager
def _explaining(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot share in {root / PLACE}: {error.strerror}.") from error


def _folders(scope: str, places: Places) -> list[Folder]:
    """Of the recorded checkouts, those that are still this project's."""
    found = []
    for root in map(Path, places.roots):
        with suppress(InvalidInput, OSError):
            project = scopes.checkout_at(root) if (root / ".git").exists() else None
            if project and project.scope == scope:
                found.append(Folder(root))
    return found


def _begin(workspace: Workspace, scope: str, root: Path, places: Places, *, active: bool) -> Writer:
    """Record the checkout before anything is written there, so that a purge finds it."""
    roots = (*(other for other in places.roots if other != str(root)), str(root))
    now = Places(roots, active)
    if scopes.checkout_at(root) is None:
        scopes.for_writing(workspace.ledger, "project", root)
    if now != places:
        records.set_places(workspace.ledger, scope, now)
    everywhere = [*(folder for folder in _folders(scope, places) if folder.root != root), Folder(root)]
    return run.erase(workspace.ledger, scope, Folder(root), everywhere)


def _may_accept(workspace: Workspace, root: Path) -> bool:
    """A settings file inside the checkout may be the repository's own."""
    settings = workspace.home.resolve() / FILE_NAME
    is_theirs = settings.is_relative_to(root) and settings.exists()
    return workspace.settings.accept_shared and not is_theirs


def _exchange_news(workspace: Workspace, writer: Writer, surviving: set[str] | None = None) -> ShareReport:
    accept = _may_accept(workspace, writer.folder.root)
    if not accept:
        # What also came in an adopted file is reviewed as that file's edit.
        workspace.files.refresh()
    return run.exchange(writer, news=True, accept=accept, surviving=surviving)


def _surviving(scope: str, places: Places, folder: Folder, names: set[str]) -> tuple[set[str] | None, list[str]]:
    """The files that git or another checkout has, if that can be known, and what there is to say of git."""
    repository = Repository(folder.root)
    try:
        notices = []
        if repository.ignores(folder.root / shown("any")):
            notices.append(f"Git ignores {PLACE}, so nobody will receive it; take it out of .gitignore.")
        surviving = folder.ever_committed()
        if repository.line("symbolic-ref", "--quiet", "HEAD") is None:
            notices.append("The head is detached, so check out a branch before you commit these files.")
    except GitError as error:
        return None, [f"{error} The files were written and read all the same."]
    for other in _folders(scope, places):
        surviving.update(name for name in names - surviving if other.has(name))
    return surviving, notices


def _missing(workspace: Workspace, scope: str, folder: Folder) -> list[str]:
    missing = [name for name in records.of_current_cores(workspace.ledger, scope) if not folder.has(name)]
    if not missing:
        return []
    return [
        f"This checkout lacks the files of {len(missing):,} of your cores, such as {shown(missing[0])}. They are on "
        "another branch or were deleted, and the cores stay; `nightcap retire` tells the team that one is untrue."
    ]


def share(workspace: Workspace, stop: bool) -> ShareReport:
    ledger = workspace.ledger
    workspace.end_what_is_due()
    scope = workspace.writing_scope("project")
    root = scopes.working_tree(ledger, scope, workspace.project)
    if root is None:
        raise Refused(f"The checkout of {scopes.label(ledger, scope)} is not to be found; share from inside it.")
    places = records.places(ledger).get(scope, Places())
    folder = Folder(root)
    if stop:
        records.set_places(ledger, scope, replace(places, active=False))
        return ShareReport(folder=str(root / PLACE))
    with _explaining(root):
        folder.path  # noqa: B018  (a link is refused before the checkout is recorded)
        writer = _begin(workspace, scope, root, places, active=True)
        names = {file.name for file in records.of_scope(ledger, scope)}
        surviving, said = _surviving(scope, places, folder, names)
        report = _exchange_news(workspace, writer, surviving)
    if workspace.settings.accept_shared and not _may_accept(workspace, root):
        said.append(f"The setting accept_shared is ignored, as {FILE_NAME} lies inside this checkout.")
    workspace.files.refresh_and_warn()
    return replace(report, notices=(*said, *_missing(workspace, scope, folder), *notices(workspace)))


def _keep_current(workspace: Workspace, scope: str, places: Places, news: bool) -> list[str]:
    ledger = workspace.ledger
    known = [folder.root for folder in _folders(scope, places)]
    here = scopes.working_tree(ledger, scope, workspace.project)
    # Another checkout of the project is written to only while the user is in it.
    is_inside = here and Path(workspace.project or ".").resolve().is_relative_to(here)
    root = here if is_inside or not known else known[-1]
    if root is None or not places.roots:
        return []
    with _explaining(root):
        writer = _begin(workspace, scope, root, places, active=places.active)
        if not places.active:
            return []
        if news:
            return list(_exchange_news(workspace, writer).refused)
        run.exchange(writer, news=False, accept=False)
    return []


def keep_current(workspace: Workspace, *, news: bool = False) -> None:
    """Write what has changed, in every shared project. With `news`, also queue what others wrote."""
    for scope, places in records.places(workspace.ledger).items():
        try:
            for sentence in _keep_current(workspace, scope, places, news)[:_MOST_NAMED]:
                _log.warning("%s", sentence)
        except NightcapError as error:  # The change itself is made, and must not be reported as failed.
            _log.warning("The shared files were not brought up to date; `nightcap share` tries again. %s", error)


def out_of_reach(workspace: Workspace, traces: "Traces") -> list[str]:
    """For a purge's report."""
    from ..memory.forget.traces import Strength

    sentences = []
    for scope, places in records.places(workspace.ledger).items():
        folders = _folders(scope, places)
        is_affected = records.any_forgotten(workspace.ledger, scope)
        for root in places.roots if is_affected else ():
            if Folder(Path(root)) in folders:
                sentences.append(
                    f"Commit {Path(root) / PLACE}: teammates get a purge of a shared core as a request. What was "
                    "committed before stays in git history, which is out of reach."
                )
            elif Path(root).exists() or not folders:
                sentences.append(f"The checkout {root} was not found, so its shared files may still hold the text.")
        for folder in folders if traces else ():
            try:
                files = folder.read()[0]
            except (NightcapError, OSError):
                sentences.append(f"{folder.root / PLACE} could not be checked, and may still hold the text.")
                continue
            for name, raw in files.items():
                if traces.found_in(raw.decode(errors="replace"), Strength.COPY):
                    sentences.append(f"{folder.root / shown(name)} still holds some of the text.")
    return sentences


def invitation(workspace: Workspace) -> list[str]:
    """For whoever has cloned a repository in which others share."""
    with suppress(InvalidInput, OSError):
        near = Path(workspace.project or ".")
        root = scopes.root_above(near) if near.is_dir() else None
        if root and (root / PLACE).is_dir():
            project = scopes.find_project(workspace.ledger, root, create=False)
            if project is None or project.scope not in records.places(workspace.ledger):
                return [f"This repository shares memory in {PLACE}; `nightcap share` brings it in for review."]
    return []


def notices(workspace: Workspace) -> list[str]:
    asked = [ids.short(record_id) for record_id in records.asked_to_forget(workspace.ledger)]
    if not asked:
        return []
    named = first_few(asked)
    return [f"A teammate purged what {named} says, and asks you to erase it too: `nightcap forget {asked[0]} --now`."]
