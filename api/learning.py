"""The archivist: learning from conversations, at once or at the next sleep."""

import codecs
import logging
import os
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InvalidInput, Refused
from ..base.files import marked_encoding
from ..base.progress import Progress
from ..memory.records import scopes
from ..pipeline.archivist import waiting
from ..pipeline.archivist.conversation import Conversation, LearnReport
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..pipeline.night import Night

_log = logging.getLogger("nightcap")


def _read_log(path: Path) -> str:
    """A log that is still being written may end inside a character. Its last line is then passed over."""
    try:
        raw = path.read_bytes()
        decoder = codecs.getincrementaldecoder(marked_encoding(raw) or "utf-8")()
        text = decoder.decode(raw)
        if not decoder.getstate()[0] or "\n" not in text:
            return text + decoder.decode(b"", final=True)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    _log.warning("%s: passed over its last line, which ends inside a character.", path)
    return text[: text.rindex("\n") + 1]


def _conversation(text: str, name: str) -> Conversation:
    from ..pipeline.archivist import logs

    found = logs.read(text, name)
    damaged = found.damaged_lines
    if damaged:
        listed = ", ".join(map(str, damaged[:5])) + " and more" * (len(damaged) > 5)
        _log.warning("%s: passed over what is not valid JSON, at line %s.", name, listed)
    return found


def _checkout(folder: PathLike | None) -> str | None:
    """The main checkout around a folder, which outlives a worktree."""
    found = scopes.main_checkout(Path(folder)) if folder and os.path.isdir(folder) else None  # noqa: PTH112
    return str(found) if found else None


def learn(
    workspace: Workspace,
    log: PathLike | None,
    text: str | None,
    scope: str | None,
    model: PathLike | None,
    progress: Progress | None,
) -> LearnReport:
    from ..pipeline.archivist.run import learn as learn_conversation

    if (log is None) == (text is None):
        raise InvalidInput("Give either a conversation's file or its text.")
    if not workspace.settings.archivist:
        _log.warning("The archivist is switched off, by the archivist setting or NIGHTCAP_ARCHIVIST.")
        return LearnReport()
    found = _conversation(_read_log(Path(log)), str(log)) if log else _conversation(text or "", "The input")
    folder = workspace.project or _checkout(found.folder)
    project = scopes.for_writing(workspace.ledger, None, folder)
    forced = scopes.for_writing(workspace.ledger, scope, folder) if scope else None
    with workspace.night(progress, model=model) as night:
        if night.panel is None:
            raise Refused("The archivist needs a model, so it cannot run with the model none.")
        return learn_conversation(night, found, project, forced)


def learn_later(workspace: Workspace, log: PathLike, folder: PathLike) -> None:
    if workspace.settings.archivist:
        waiting.hand_in(workspace.home, Path(log).absolute(), _checkout(folder))


def _learn_from(workspace: Workspace, night: "Night", ticket: waiting.Ticket) -> LearnReport | None:
    from ..pipeline.archivist.run import learn as learn_conversation

    try:
        log, root = ticket.read()
        if not os.path.isfile(log):  # noqa: PTH113  (a pipe would hold up the whole sleep)
            raise InvalidInput(f"{log} is not there any more.")
        if root and not _checkout(root):
            raise InvalidInput(f"The project of {log} is no longer in {root}; use `nightcap learn --project`.")
        found = _conversation(_read_log(log), str(log))
    except (InvalidInput, ValueError) as error:
        _log.warning("A conversation was not learnt. %s", error)
        return None
    return learn_conversation(night, found, scopes.for_writing(workspace.ledger, None, root) if root else scopes.GLOBAL)


def learn_overnight(workspace: Workspace, night: "Night") -> dict[str, int]:
    from ..pipeline.archivist.proposing import from_notes
    from ..pipeline.archivist.run import off_the_record

    if not night.settings.archivist:
        return {}
    counts = Counter[str]()
    for ticket in waiting.tickets(workspace.home) if night.panel else []:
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
        with off_the_record(night.panel) if night.panel else nullcontext() as panel:
            counts["skills"] += len(from_notes(workspace.ledger, panel.asker if panel else None))
    return dict(+counts)


def notices(workspace: Workspace) -> list[str]:
    queued = len(list((workspace.home / waiting.FOLDER).glob("*.json")))
    until = "a sleep with a model" if workspace.settings.archivist else "the archivist, which is switched off"
    return [f"Conversations that wait for {until}: {queued}."] if queued else []
