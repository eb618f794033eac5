"""Backups, whole exports and restoring from either."""

import io
import logging
import sys
from pathlib import Path

from ..base.errors import Busy, StorageError
from ..memory.backup import copies, restore
from ..memory.backup.restore import RestoreReport
from ..memory.forget import erasure
from ..memory.store import failures, overrides
from .scanning import scan
from .workspace import PathLike, Workspace

_log = logging.getLogger("nightcap")


def _path(given: PathLike) -> Path:
    return Path(given).expanduser().resolve()


def backup(workspace: Workspace, path: PathLike | None) -> Path:
    try:
        return copies.back_up(workspace.ledger, workspace.home, None if path is None else _path(path))
    except OSError as error:
        raise StorageError(f"Cannot write {path or 'a backup in the home'}: {error.strerror}.") from error


def export_all(workspace: Workspace, path: PathLike | None) -> int:
    if path is None:
        return copies.write_export(workspace.ledger, sys.stdout)
    try:
        return copies.export(workspace.ledger, workspace.home, _path(path))
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error


def exported_bytes(workspace: Workspace) -> bytes:
    held = io.BytesIO()
    with io.TextIOWrapper(held, encoding="utf-8", newline="") as file:
        copies.write_export(workspace.ledger, file)
        file.flush()
        return held.getvalue()


def restore_from(workspace: Workspace, path: PathLike) -> RestoreReport:
    try:
        report = restore.restore(workspace.ledger, workspace.home, _path(path))
    except OSError as error:
        raise failures.explained(error, workspace.ledger.path) from error
    workspace.memory_changed()
    try:
        # After damage the home was empty, and a purge now would delete the ledger that was just set aside.
        if report.previous:
            erasure.finish(workspace.ledger, workspace.home)
    except (Busy, StorageError) as error:
        _log.warning("%s", error)
    # Not refused: a backup must stay restorable when the scanner's rules have grown stricter since.
    if scan(workspace):
        _log.warning("The scanner objects to some of what was restored; `nightcap scan` says where.")
    waived = {record_id for record_id, _ in overrides.waived(workspace.ledger)}
    if waived:
        _log.warning("Records in the copy that are marked as let past the scanner: %d.", len(waived))
    return report
