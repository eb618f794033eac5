"""What the ledger knows of shared files, and of where a project is shared."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from ...records import Core, Operation, conflicts, cores, drafts
from ...records.entries import OPEN
from ...store import ids, tables
from ...store.ledger import AMONG, Ledger
from ...store.rows import load
from .statements import Kind, Statement, digest, words_digest

SOURCE = "share"
"""The source of a draft of what others wrote. Its operations list their files' ids under this key of `extra`."""

# Local, so that looking into a backup writes to no repository.
_PLACES = f"{tables.LOCAL}shared in "


@dataclass(kw_only=True, eq=False)
class SharedFile:
    id: str
    scope: str
    name: str
    kind: Kind
    replaces: tuple[str, ...]
    approved_at: datetime
    words: str
    bytes: str
    mine: bool = False
    state: Literal["new", "asked", "taken", "declined", "forgotten"] = "new"
    core_id: str | None = None
    core_words: str | None = None
    operation_id: str | None = None

    @property
    def is_undecided(self) -> bool:
        return self.state in ("new", "asked")


@dataclass(frozen=True)
class Places:
    roots: tuple[str, ...] = ()
    """The checkouts that have been written to. The last is where `share` last ran."""
    active: bool = False


class Verdict(NamedTuple):
    operation_id: str
    status: str
    core_id: str | None
    is_edited: bool
    awaits_redraft: bool


def places(ledger: Ledger) -> dict[str, Places]:
    """By scope."""
    found = {}
    for key, value in ledger.all("SELECT key, value FROM meta WHERE key GLOB ?", f"{_PLACES}*"):
        roots, active = json.loads(value)
        found[key.removeprefix(_PLACES)] = Places(tuple(roots), active)
    return found


def set_places(ledger: Ledger, scope: str, where: Places) -> None:
    ledger.set_meta(_PLACES + scope, json.dumps([where.roots, where.active]))


def of_scope(ledger: Ledger, scope: str) -> list[SharedFile]:
    rows = ledger.all("SELECT * FROM shared_files WHERE scope = ? ORDER BY rowid", scope)
    return [load(SharedFile, row) for row in rows]


def of_core(ledger: Ledger, core_id: str) -> list[SharedFile]:
    rows = ledger.all("SELECT * FROM shared_files WHERE core_id = ? AND state = 'taken' ORDER BY rowid", core_id)
    return [load(SharedFile, row) for row in rows]


def of_current_cores(ledger: Ledger, scope: str) -> list[str]:
    """The name of each one's latest file."""
    return ledger.column(
        "SELECT name, max(rowid) FROM shared_files WHERE scope = ?1 AND state = 'taken' "
        f"AND core_id IN (SELECT id FROM cores WHERE scope = ?1 AND {cores.CURRENT}) GROUP BY core_id",
        scope,
    )


def any_forgotten(ledger: Ledger, scope: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM shared_files WHERE scope = ? AND state = 'forgotten'", scope))


def add(ledger: Ledger, scope: str, name: str, statement: Statement, raw: bytes) -> SharedFile:
    file = SharedFile(
        id=ids.new_id(),
        scope=scope,
        name=name,
        kind=statement.kind,
        replaces=statement.replaces,
        approved_at=statement.dated,
        words=statement.words,
        bytes=digest(raw),
    )
    ledger.insert("shared_files", **vars(file))
    return file


def change(ledger: Ledger, file: SharedFile, **columns: object) -> None:
    if any(getattr(file, name) != value for name, value in columns.items()):
        vars(file).update(columns)
        ledger.update("shared_files", file.id, **columns)


def drop(ledger: Ledger, files: Iterable[SharedFile]) -> None:
    ledger.run(f"DELETE FROM shared_files WHERE id {AMONG}", [file.id for file in files])


def standing(ledger: Ledger, scope: str) -> list[Core]:
    """The cores that are shared. That one's own intent was done is not the team's business."""
    return cores.select(ledger, f"{cores.STANDING} AND scope = ?", scope)


def verdicts(ledger: Ledger, scope: str) -> dict[str, list[Verdict]]:
    """By file, the operations that it was put to the reviewer in, oldest first."""
    rows = ledger.all(
        "SELECT file.value, operations.id, status, core_id, before_edit != '{}', awaits_redraft "
        f"FROM operations, json_each(operations.extra, '$.{SOURCE}') AS file WHERE scope = ? ORDER BY operations.rowid",
        scope,
    )
    found = defaultdict(list)
    for file_id, *verdict in rows:
        found[file_id].append(Verdict(*verdict))
    return dict(found)


def pending_hand_edits(ledger: Ledger) -> list[Operation]:
    return drafts.operations(ledger, f"{OPEN} AND status = 'pending' AND source = 'file'")


def take_dates(ledger: Ledger, operation_id: str) -> None:
    """An operation with no entries dates its core today, and passes on its target's end. A file says both itself."""
    extra = json.loads(ledger.value("SELECT extra FROM operations WHERE id = ?", operation_id))
    ledger.run(
        "UPDATE cores SET observed_at = coalesce(?, observed_at), ends_at = ?, verbatim = ? WHERE operation_id = ?",
        extra.get("observed_at"),
        extra.get("ends_at"),
        bool(extra.get("verbatim")),
        operation_id,
    )
    ledger.update("operations", operation_id, ends_at=extra.get("ends_at"))


def flag_conflict_once(ledger: Ledger, first_id: str, second_id: str) -> None:
    known = "SELECT 1 FROM conflicts WHERE (first_id = ?1 AND second_id = ?2) OR (first_id = ?2 AND second_id = ?1)"
    if not ledger.value(known, first_id, second_id):
        conflicts.flag(ledger, first_id, second_id, 1.0)


def _forget(ledger: Ledger, where: str, *values: object) -> None:
    """The digests go too, since a short secret can be guessed from one. So do copies that stand for no core here."""
    named = f"SELECT scope, name FROM shared_files WHERE state != 'forgotten' AND ({where})"
    worded = f"SELECT scope, words FROM shared_files WHERE (scope, name) IN ({named})"
    found = ledger.column(
        f"SELECT id FROM shared_files WHERE kind = 'core' AND ((scope, name) IN ({named}) "
        f"OR (core_id IS NULL AND (scope, words) IN ({worded})))",
        *values,
    )
    ledger.run(
        f"UPDATE shared_files SET state = 'forgotten', words = '', bytes = '', core_words = NULL WHERE id {AMONG}",
        found,
    )


def note_forgotten(ledger: Ledger) -> None:
    """The files of cores that were flagged or purged. After an undo, the words are in the operation alone."""
    _forget(
        ledger,
        "core_id IN (SELECT id FROM cores WHERE flagged IS NOT NULL UNION ALL SELECT id FROM tombstones) "
        "OR (core_id NOT IN (SELECT id FROM cores) AND operation_id IN (SELECT id FROM tombstones))",
    )


def forget_wording(ledger: Ledger, core_id: str, content: str | None = None) -> None:
    """A purge took these words, or all that it has had, from a core that stays."""
    if content is None:
        _forget(ledger, "core_id = ?1", core_id)
        return
    core = cores.get(ledger, core_id)
    _forget(ledger, "core_id = ?1 AND core_words = ?2", core_id, words_digest(content, core.paths, core.ends_at))


def asked_to_forget(ledger: Ledger) -> list[str]:
    """The ids of the cores and operations that hold the words of a file that someone else has purged."""
    purged = (
        "FROM shared_files AS request JOIN shared_files AS file ON file.scope = request.scope "
        "AND file.name || '.purged' = request.name AND request.state != 'declined' AND file.state != 'forgotten'"
    )
    if not ledger.value("SELECT 1 FROM shared_files WHERE kind = 'purge' AND NOT mine"):
        return []
    return ledger.column(
        f"SELECT id FROM cores WHERE flagged IS NULL AND id IN (SELECT file.core_id {purged}) UNION "
        f"SELECT operations.id FROM operations, json_each(operations.extra, '$.{SOURCE}') AS listed "
        f"WHERE status != 'approved' AND listed.value IN (SELECT file.id {purged} WHERE file.state != 'taken')"
    )
