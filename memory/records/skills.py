"""Skills: procedures that wait in a queue of their own, and become a SKILL.md only on approval."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ...base.errors import InvalidInput, NotFound, Refused, StorageError
from ...base.files import write_text
from ...base.times import now
from ..store import ids
from ..store.admission import admit
from ..store.ledger import Ledger
from ..store.rows import load

FILE_NAME = "SKILL.md"
_FORGOTTEN = (
    "SELECT skill_id FROM skill_sources JOIN entries ON entries.id = entry_id WHERE entries.flagged IS NOT NULL "
    "UNION SELECT skill_id FROM skill_sources JOIN evidence USING (entry_id) JOIN cores ON cores.id = core_id "
    "WHERE cores.flagged IS NOT NULL"
)


@dataclass(frozen=True, kw_only=True)
class Skill:
    """`content` is the whole SKILL.md, and `path` where it was written, once it is approved."""

    id: str
    name: str
    content: str
    scope: str
    status: Literal["pending", "approved"]
    source_ids: tuple[str, ...]
    path: str | None
    created_at: datetime


def select(ledger: Ledger, where: str, *values: object) -> list[Skill]:
    """One whose source is flagged for purging is hidden at once."""
    rows = ledger.all(
        "SELECT *, (SELECT json_group_array(entry_id) FROM skill_sources WHERE skill_id = skills.id) AS source_ids, "
        "(SELECT path FROM skill_files WHERE skill_id = skills.id) AS path "
        f"FROM skills WHERE ({where}) AND id NOT IN ({_FORGOTTEN}) ORDER BY rowid",
        *values,
    )
    return [load(Skill, row) for row in rows]


def find(ledger: Ledger, named: str) -> Skill:
    """By its name or a prefix of its id. A name means the pending one, if there is one."""
    named = ids.checked(named.strip())
    by_name = select(ledger, "name = ? AND status = 'pending'", named) or select(ledger, "name = ?", named)
    found = by_name or select(ledger, "substr(id, 1, length(?1)) = ?1", named)
    if not found:
        raise NotFound(f"No skill has the id or name {named}.")
    if len(found) > 1:
        raise InvalidInput(f"{named} is ambiguous: it could be {', '.join(skill.id for skill in found[:4])}.")
    return found[0]


def add(ledger: Ledger, name: str, content: str, scope: str, entry_ids: Sequence[str]) -> Skill:
    """It replaces a namesake that is still pending."""
    skill_id = ids.new_id()
    content = admit(content, "skill") + "\n"
    with ledger.transaction():
        ledger.run("DELETE FROM skills WHERE name = ? AND scope = ? AND status = 'pending'", name, scope)
        ledger.insert("skills", id=skill_id, name=name, content=content, scope=scope, created_at=now())
        for entry_id in entry_ids:
            ledger.insert("skill_sources", skill_id=skill_id, entry_id=entry_id)
        return find(ledger, skill_id)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def on_disk(path: Path) -> str | None:
    """Line endings are evened out, since git may have changed them."""
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error


def approve(ledger: Ledger, skill: Skill, path: Path) -> Skill:
    """It may replace a file that Nightcap wrote and nobody has changed, and no other."""
    with ledger.transaction():
        if find(ledger, skill.id).status != "pending":
            raise Refused(f"Skill {skill.name} is already approved.")
        there = on_disk(path)
        written = ledger.value("SELECT digest FROM skill_files WHERE path = ?", str(path))
        if path.is_symlink() or (there not in (None, skill.content) and _digest(there or "") != written):
            raise Refused(f"{path} was written or changed by hand; move it, or choose another folder with --to.")
        ledger.run("DELETE FROM skills WHERE id IN (SELECT skill_id FROM skill_files WHERE path = ?)", str(path))
        ledger.update("skills", skill.id, status="approved")
        ledger.insert("skill_files", "REPLACE", path=str(path), digest=_digest(skill.content), skill_id=skill.id)
        try:
            write_text(path, skill.content)
        except OSError as error:
            raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
        return find(ledger, skill.id)


def remove(ledger: Ledger, skill_id: str) -> None:
    ledger.run("DELETE FROM skills WHERE id = ?", skill_id)


def sweep_files(ledger: Ledger) -> list[str]:
    """Remove the files of skills that are gone or forgotten. Gives a sentence on each that had to stay."""
    left = []
    for row in ledger.all(f"SELECT * FROM skill_files WHERE skill_id IS NULL OR skill_id IN ({_FORGOTTEN})"):
        path = Path(row["path"])
        try:
            there = on_disk(path)
            if there is not None and _digest(there) != row["digest"]:
                left.append(f"{path} was changed by hand, so it stays although its skill is gone; check it.")
            else:
                path.unlink(missing_ok=True)
                with suppress(OSError):  # The user has put other files beside it.
                    path.parent.rmdir()
        except (OSError, StorageError):
            left.append(f"{path} cannot be removed, although its skill is gone; remove it by hand.")
        else:
            ledger.run("DELETE FROM skill_files WHERE path = ?", row["path"])
    return left


def with_status(ledger: Ledger, status: str) -> list[Skill]:
    """The status `all` is any."""
    return select(ledger, "? IN (status, 'all')", status)


def with_name(ledger: Ledger, scope: str, name: str) -> list[Skill]:
    return select(ledger, "scope = ? AND name = ?", scope, name)
