"""By day: entries, intents and briefs."""

from collections.abc import Sequence
from datetime import datetime

from ..base.errors import InvalidInput
from ..memory.records import Brief, Core, Entry, Intent, cores, entries, intents
from ..memory.records.entries import Note
from . import branches
from .workspace import Workspace


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def replaced_core(workspace: Workspace, core_id: str) -> Core:
    workspace.end_what_is_due()
    return cores.current(workspace.ledger, core_id)


def add(
    workspace: Workspace,
    content: str,
    topic: str | None,
    verbatim: bool,
    scope: str | None,
    paths: str | None,
    observed_at: datetime | None,
    replaces: str | None,
    until: datetime | None,
) -> Entry:
    core = None if replaces is None else replaced_core(workspace, workspace.full_id(replaces, "core"))
    stored_scope = core.scope if core and scope is None else workspace.writing_scope(scope)
    note = Note(
        content=content,
        topic=topic,
        verbatim=verbatim,
        scope=stored_scope,
        paths=core.paths if core and paths is None else paths,
        observed_at=observed_at,
        replaces_id=core.id if core else None,
        ends_at=until,
        position=branches.position(workspace, stored_scope),
    )
    return entries.get(workspace.ledger, entries.add(workspace.ledger, note))


def intend(
    workspace: Workspace,
    content: str,
    topic: str | None,
    at: datetime | None,
    when: str | None,
    expires_at: datetime | None,
    scope: str | None,
) -> Intent:
    if at and when:
        raise InvalidInput("An intent has one trigger: a time or an event, not both.")
    return intents.add(
        workspace.ledger,
        content,
        scope=workspace.writing_scope(scope),
        topic=topic,
        trigger_type="time" if at else "always" if when is None else "event",
        trigger_value=at.isoformat() if at else when,
        expires_at=expires_at,
    )


def brief(
    workspace: Workspace,
    summary: str,
    promote: Sequence[str],
    noise: Sequence[str],
    completed: Sequence[str],
    scope: str | None,
) -> Brief:
    from ..memory.records import briefs

    return briefs.add(
        workspace.ledger,
        summary,
        scope=workspace.writing_scope(scope),
        promote_hints=_listed(promote),
        noise_hints=_listed(noise),
        completed_intents=_listed(completed),
    )
