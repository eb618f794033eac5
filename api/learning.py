"""The archivist: learning from conversations, at once or at the next sleep."""

import codecs
import json
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InvalidInput, Refused
from ..base.files import decode
from ..base.progress import Progress, silent, tracked
from ..base.settings import load_settings, save_setting
from ..base.text.phrases import first_few
from ..memory.records import scopes
from ..pipeline.archivist import waiting
from ..pipeline.archivist.conversation import Conversation, LearnReport
from . import branches
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..pipeline.night import Night

_log = logging.getLogger("nightcap")


def decoded(raw: bytes, name: str) -> str:
    """A log that is still being written may end inside a character. Its last line is then passed over."""
    try:
        decoder = codecs.getincrementaldecoder(json.detect_encoding(raw))()
        text = decoder.decode(raw)
        if not decoder.getstate()[0] or "\n" not in text:
            return text + decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{name} is not UTF-8 text; save it as UTF-8.") from error
    _log.warning("%s: passed over its last line, which ends inside a character.", name)
    return text[: text.rindex("\n") + 1]


def _read_log(path: Path) -> Conversation:
    try:
        found = _conversation(decoded(path.read_bytes(), str(path)), str(path))
        # Gemini CLI names the project beside its folder of chats.
        beside = path.parent.parent / ".project_root"
        if found.folder is None and path.parent.name == "chats" and beside.is_file():
            found.folder = os.fsdecode(beside.read_bytes()).strip()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
    return found


def _conversation(text: str, name: str) -> Conversation:
    from ..pipeline.archivist import logs

    found = logs.read(text, name)
    if found.damaged_lines:
        _log.warning("%s: passed over what is not valid JSON, at line %s.", name, first_few(found.damaged_lines, 5))
    return found


def _checkout(folder: PathLike | None) -> str | None:
    """The main checkout around a folder, which outlives a worktree."""
    found = scopes.main_checkout(Path(folder)) if folder and os.path.isdir(folder) else None  # noqa: PTH112
    return str(found) if found else None


def _is_switched_off(workspace: Workspace, folder: PathLike | None) -> bool:
    """For the project of this folder, by its id or name, or for any folder above it."""
    listed = workspace.settings.archivist_skips
    if not listed or not folder:
        return False
    project = scopes.find_project(workspace.ledger, Path(folder), create=False) if _checkout(folder) else None
    names = {project.id, project.name} if project else {Path(folder).name}
    places = [Path(os.path.realpath(place)) for place in (folder, project and project.root) if place]
    spelt_out = map(os.path.expanduser, listed)
    above = [os.path.realpath(each) for each in spelt_out if Path(each).is_absolute()]
    return bool(names & set(listed)) or any(place.is_relative_to(each) for place in places for each in above)


def switch(workspace: Workspace, *, on: bool) -> str:
    """Switch capture for the project here, and give its name. The id is saved, since it follows a move."""
    project = scopes.find_project(workspace.ledger, workspace.project, create=True)
    if project is None:
        raise InvalidInput(scopes.NO_PROJECT)
    listed = load_settings(workspace.home, {}, as_a_job=True).archivist_skips
    others = [each for each in listed if each not in (project.id, project.name, project.root)]
    save_setting(workspace.home, "archivist_skips", others if on else [*others, project.id])
    return project.name


def _learn_one(
    workspace: Workspace, night: "Night", found: Conversation, folder: PathLike | None, scope: str | None
) -> LearnReport:
    """`folder` is in the conversation's project, or names it. With None, its facts are global."""
    from ..pipeline.archivist.run import learn as learn_conversation

    project = scopes.find_project(workspace.ledger, folder, create=True) if folder else None
    if _is_switched_off(workspace, found.folder) or _is_switched_off(workspace, project.root if project else None):
        _log.warning("A conversation was passed over: the setting archivist_skips names its project.")
        return LearnReport()
    forced = scopes.for_writing(workspace.ledger, scope, folder) if scope else None
    position = cache(partial(branches.position_at, workspace, found.folder))
    return learn_conversation(night, found, project.scope if project else scopes.GLOBAL, forced, position)


def _logs_in(folder: Path) -> list[Path]:
    """Oldest first. Clients keep tool output and their own notes beside the logs, so text counts only without them."""
    from ..pipeline.archivist import plain

    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    logs = [file for file in files if file.suffix.lower() in (".jsonl", ".json")]
    texts = [file for file in files if file.suffix.lower() in (".txt", ".md")]
    if not any(file.suffix.lower() == ".jsonl" for file in logs):
        logs += [file for file in texts if plain.names_speakers(decode(file.read_bytes(), "replace"))]
    return sorted(logs, key=lambda file: file.stat().st_mtime)


def _backfill(workspace: Workspace, night: "Night", folder: Path, scope: str | None) -> Iterator[LearnReport]:
    """Each turn is marked as it is read, so a second run goes on where the first stopped."""
    files = _logs_in(folder)
    quiet = replace(night, progress=silent)
    unread, homeless, named = [], [], set()
    for file in tracked(files, "learning", night.progress):
        try:
            found = _read_log(file)
        except InvalidInput as error:
            unread.append(error)
            continue
        named.add(found.folder)
        if workspace.project or not found.folder:
            yield _learn_one(workspace, quiet, found, workspace.project or ".", scope)
        elif os.path.isdir(found.folder):  # noqa: PTH112
            yield _learn_one(workspace, quiet, found, _checkout(found.folder), scope)
        else:
            homeless.append(file)
    if len(unread) == len(files):
        raise InvalidInput(f"{folder} holds no conversation. {unread[0] if unread else ''}".strip())
    if unread:
        _log.warning("Files that were passed over: %d. The first: %s", len(unread), unread[0])
    # The logs of one project, copied from another machine, are taken for this project's. Those of several cannot be.
    if scope or len(named - {None}) == 1:
        yield from (_learn_one(workspace, quiet, _read_log(file), ".", scope) for file in homeless)
    elif homeless:
        advice = "Learn each with --project or --scope"
        _log.warning(
            "Logs whose project is gone were passed over: %d. %s; one is %s.", len(homeless), advice, homeless[0]
        )


def _together(reports: Sequence[LearnReport]) -> LearnReport:
    return LearnReport(
        entries=tuple(chain.from_iterable(report.entries for report in reports)),
        skills=tuple(chain.from_iterable(report.skills for report in reports)),
        turns=sum(report.turns for report in reports),
        known_turns=sum(report.known_turns for report in reports),
        refused=tuple(chain.from_iterable(report.refused for report in reports)),
        finished=all(report.finished for report in reports),
    )


def learn(
    workspace: Workspace,
    log: PathLike | None,
    text: str | None,
    scope: str | None,
    model: PathLike | None,
    progress: Progress | None,
) -> LearnReport:
    if (log is None) == (text is None):
        raise InvalidInput("Give either a conversation's file or its text.")
    if not workspace.settings.archivist:
        _log.warning("The archivist is switched off, by the archivist setting or NIGHTCAP_ARCHIVIST.")
        return LearnReport()
    found = None
    if not (log and Path(log).is_dir()):
        found = _read_log(Path(log)) if log else _conversation(text or "", "The input")
    with workspace.night(progress, model=model) as night:
        if not night.drafter.has_model:
            raise Refused("The archivist needs a model, so it cannot run with the model none.")
        if found is None:
            return _together(list(_backfill(workspace, night, Path(log or "."), scope)))
        return _learn_one(workspace, night, found, workspace.project or _checkout(found.folder) or ".", scope)


def learn_later(workspace: Workspace, log: PathLike, folder: PathLike) -> None:
    if workspace.settings.archivist and not _is_switched_off(workspace, folder):
        waiting.hand_in(workspace.home, Path(log).absolute(), _checkout(folder))


def _learn_from(workspace: Workspace, night: "Night", ticket: waiting.Ticket) -> LearnReport | None:
    try:
        log, root = ticket.read()
        if not os.path.isfile(log):  # noqa: PTH113  (a pipe would hold up the whole sleep)
            raise InvalidInput(f"{log} is not there any more.")
        if root and not _checkout(root):
            raise InvalidInput(f"The project of {log} is no longer in {root}; use `nightcap learn --project`.")
        found = _read_log(log)
    except (InvalidInput, ValueError) as error:
        _log.warning("A conversation was not learnt. %s", error)
        return None
    return _learn_one(workspace, night, found, root, None)


def learn_overnight(workspace: Workspace, night: "Night") -> dict[str, int]:
    from ..pipeline.archivist.proposing import from_notes
    from ..pipeline.archivist.run import off_the_record

    if not night.settings.archivist:
        return {}
    counts = Counter[str]()
    if not night.drafter.has_model:
        # Conversations wait for a sleep with a model.
        counts["skills"] = 0 if night.is_over else len(from_notes(workspace.ledger, None))
        return dict(+counts)
    for ticket in waiting.tickets(workspace.home):
        if night.is_over:
            break
        report = _learn_from(workspace, night, ticket)
        if report is None:
            counts["conversations_unreadable"] += 1
        else:
            counts.update(learnt=len(report.entries), skills=len(report.skills), sentences_refused=len(report.refused))
        if report is None or report.finished:
            ticket.close()
    if not night.is_over:
        with off_the_record(night) as judge:
            counts["skills"] += len(from_notes(workspace.ledger, judge.asker))
    return dict(+counts)


def notices(workspace: Workspace) -> list[str]:
    queued = len(list((workspace.home / waiting.FOLDER).glob("*.json")))
    until = "a sleep with a model" if workspace.settings.archivist else "the archivist, which is switched off"
    return [f"Conversations that wait for {until}: {queued}."] if queued else []
