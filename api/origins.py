"""Where a core came from: who made it, on which branch, and through which shared file."""

from dataclasses import dataclass

from ..memory.records import Core, Entry, Operation, drafts, entries, scopes
from ..memory.repository.sharing import records
from ..memory.repository.sharing.folder import Folder, shown
from .workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Origin:
    source: str | None
    """What drafted it or stored it, such as sleep, remember, adopt, verify or share."""
    branch: str | None = None
    commit_id: str | None = None
    """Where its newest note was written, or the commit that brought in a teammate's file."""
    shared_file: str | None = None
    """From the top of the checkout."""
    author: str | None = None
    """Of a teammate's commit. Git takes anyone's word for it."""
    summary: str = ""
    """The same in sentences, or empty."""


def _noted(entry: Entry) -> str:
    if not entry.commit_id:
        return ""
    return f"It was noted on {entry.branch or 'a detached head'}, at commit {entry.commit_id[:8]}."


def of_entry(entry: Entry) -> Origin:
    return Origin(source=entry.source, branch=entry.branch, commit_id=entry.commit_id, summary=_noted(entry))


def _source(workspace: Workspace, made_by: Operation | None) -> str | None:
    if made_by and made_by.draft_id:
        return drafts.heads(workspace.ledger, [made_by.draft_id])[0].source
    return made_by.decided_by if made_by else None


def _from_a_teammate(workspace: Workspace, core: Core, name: str) -> Origin:
    root = scopes.working_tree(workspace.ledger, core.scope, workspace.project)
    commit_id, author = (root and Folder(root).added_by(name)) or (None, None)
    summary = f"{author} committed its file in {commit_id[:8]}." if commit_id else ""
    return Origin(source=records.SOURCE, shared_file=shown(name), commit_id=commit_id, author=author, summary=summary)


def of_core(workspace: Workspace, core: Core) -> Origin:
    ledger = workspace.ledger
    made_by = drafts.find(ledger, core.operation_id)
    files = records.of_core(ledger, core.id)
    for file in files:
        if not file.mine and made_by and file.operation_id == made_by.id:
            return _from_a_teammate(workspace, core, file.name)
    noted = [entry for entry in entries.by_ids(ledger, core.source_ids) if entry.commit_id]
    shared_file = shown(files[-1].name) if files else None
    said = [_noted(entry) for entry in noted[-1:]] + [f"It is shared as {shared_file}."] * bool(shared_file)
    return Origin(
        source=_source(workspace, made_by),
        branch=noted[-1].branch if noted else None,
        commit_id=noted[-1].commit_id if noted else None,
        shared_file=shared_file,
        summary=" ".join(said),
    )
