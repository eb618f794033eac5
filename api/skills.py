"""Reviewing the skills that the archivist proposes."""

import difflib
import logging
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


class Skills(Workspace):
    def _skill_path(self, skill: Skill, to: PathLike | None) -> Path:
        """Claude Code's folder, which Copilot and Cursor read in a project too."""
        if to is not None:
            return Path(to).resolve() / skill.name / skills.FILE_NAME
        for namesake in skills.select(self._ledger, "scope = ? AND name = ?", skill.scope, skill.name):
            if namesake.path and (namesake.id == skill.id or Path(namesake.path).exists()):
                return Path(namesake.path)
        if skill.scope in (scopes.USER, scopes.GLOBAL):
            return self._skill_path(skill, client_folder("claude") / "skills")
        here = scopes.checkout_at(Path(), create=False)
        project = (
            here if here and here.scope == skill.scope else scopes.find_project(self._ledger, skill.scope, create=False)
        )
        if not project or not project.root or not Path(project.root).is_dir():
            raise Refused(f"The folder of skill {skill.name}'s project is gone; name a folder with --to.")
        return self._skill_path(skill, Path(project.root, ".claude", "skills"))

    def skills(self, status: Literal["pending", "approved", "all"] = "pending") -> list[Skill]:
        """The proposed skills, in every scope."""
        if status not in ("pending", "approved", "all"):
            raise InvalidInput(f"The status must be pending, approved or all, not {status!r}.")
        return skills.select(self._ledger, "? IN (status, 'all')", status)

    def skill_diff(self, skill_id: str, *, to: PathLike | None = None) -> SkillDiff:
        """The exact change that approving would make. A skill's name will do for its id."""
        skill = skills.find(self._ledger, skill_id)
        path = self._skill_path(skill, to)
        there = skills.on_disk(path)
        old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (there, skill.content))
        lines = difflib.unified_diff(old, new, "/dev/null" if there is None else str(path), str(path), lineterm="")
        return SkillDiff(skill=skill, path=path, diff="\n".join(lines))

    def approve_skill(self, skill_id: str, *, to: PathLike | None = None) -> Skill:
        """Write NAME/SKILL.md in the folder `to`; by default .claude/skills, in the project or the user's home."""
        skill = skills.find(self._ledger, skill_id)
        return skills.approve(self._ledger, skill, self._skill_path(skill, to))

    def reject_skill(self, skill_id: str) -> str:
        """Throw a skill away, with its file if it has one, and give its id. Its steps are not proposed again."""
        skills.remove(self._ledger, found := skills.find(self._ledger, skill_id).id)
        self._sweep_skill_files()
        return found

    def _sweep_skill_files(self) -> None:
        for sentence in skills.sweep_files(self._ledger):
            logging.getLogger("nightcap").warning("%s", sentence)

    def _memory_changed(self) -> None:
        self._sweep_skill_files()
        super()._memory_changed()

    def _notices(self) -> list[str]:
        waiting = len(self.skills())
        return [f"Skills to review: {waiting}; see `nightcap skills pending`."] * bool(waiting) + super()._notices()
