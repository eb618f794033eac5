"""Reviewing the skills that the archivist proposes."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..base.errors import InvalidInput, Refused
from ..base.paths import client_folder
from ..memory.records import scopes, skills
from ..memory.records.skills import Skill
from .workspace import PathLike, Workspace


@dataclass(frozen=True, kw_only=True)
class SkillDiff:
    skill: Skill
    path: Path
    diff: str
    """Unified, from what is at `path` now."""


def _skill_path(workspace: Workspace, skill: Skill, to: PathLike | None) -> Path:
    """Claude Code's folder, which Copilot and Cursor read in a project too."""
    if to is not None:
        return Path(to).resolve() / skill.name / skills.FILE_NAME
    for namesake in skills.with_name(workspace.ledger, skill.scope, skill.name):
        if namesake.path and (namesake.id == skill.id or Path(namesake.path).exists()):
            return Path(namesake.path)
    if skill.scope in (scopes.USER, scopes.GLOBAL):
        return _skill_path(workspace, skill, client_folder("claude") / "skills")
    project = scopes.checkout_at(Path())
    if not project or project.scope != skill.scope:
        project = scopes.find_project(workspace.ledger, skill.scope, create=False)
    if not project or not project.root or not Path(project.root).is_dir():
        raise Refused(f"The folder of skill {skill.name}'s project is gone; name a folder with --to.")
    return _skill_path(workspace, skill, Path(project.root, ".claude", "skills"))


def list_skills(workspace: Workspace, status: Literal["pending", "approved", "all"]) -> list[Skill]:
    if status not in ("pending", "approved", "all"):
        raise InvalidInput(f"The status must be pending, approved or all, not {status!r}.")
    return skills.with_status(workspace.ledger, status)


def skill_diff(workspace: Workspace, skill_id: str, to: PathLike | None) -> SkillDiff:
    skill = skills.find(workspace.ledger, skill_id)
    path = _skill_path(workspace, skill, to)
    there = skills.on_disk(path)
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (there, skill.content))
    lines = difflib.unified_diff(old, new, "/dev/null" if there is None else str(path), str(path), lineterm="")
    return SkillDiff(skill=skill, path=path, diff="\n".join(lines))


def approve_skill(workspace: Workspace, skill_id: str, to: PathLike | None) -> Skill:
    skill = skills.find(workspace.ledger, skill_id)
    return skills.approve(workspace.ledger, skill, _skill_path(workspace, skill, to))


def reject_skill(workspace: Workspace, skill_id: str) -> str:
    found = skills.find(workspace.ledger, skill_id).id
    skills.remove(workspace.ledger, found)
    workspace.files.sweep_skills()
    return found


def notices(workspace: Workspace) -> list[str]:
    waiting = len(list_skills(workspace, "pending"))
    return [f"Skills to review: {waiting}; see `nightcap skills pending`."] if waiting else []
