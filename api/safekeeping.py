"""Backups, whole exports and restoring from either."""

import logging
import sys
from pathlib import Path

from ..base.errors import Busy, StorageError
from ..memory.backup import copies, restore
from ..memory.backup.restore import RestoreReport
from ..memory.forget import erasure
from .scanning import Scanning
from .workspace import PathLike

_log = logging.getLogger("nightcap")


def _path(given: PathLike) -> Path:
    return Path(given).expanduser().resolve()


class Safekeeping(Scanning):
    def backup(self, path: PathLike | None = None) -> Path:
        """Copy the ledger to a file or into a folder, by default the home's backups. Gives the file.

        Other processes may go on working meanwhile. What is flagged is left out.
        """
        return copies.back_up(self._ledger, self.home, None if path is None else _path(path))

    def export_all(self, path: PathLike | None = None) -> int:
        """Write all that is not flagged as JSON Lines, by default to stdout. Gives the number of rows."""
        if path is None:
            return copies.write_export(self._ledger, sys.stdout)
        try:
            return copies.export(self._ledger, self.home, _path(path))
        except OSError as error:
            raise StorageError(f"Cannot write {path}: {error.strerror}.") from error

    def restore(self, path: PathLike) -> RestoreReport:
        """Replace every record with those of a backup or a whole export, after backing up the present ones.

        What this home has forgotten stays forgotten.
        """
        report = restore.restore(self._ledger, self.home, _path(path))
        self._memory_changed()
        try:
            erasure.finish(self._ledger, self.home)
        except (Busy, StorageError) as error:
            _log.warning("%s", error)
        # Not refused: a backup must stay restorable when the scanner's rules have grown stricter since.
        if self.scan():
            _log.warning("The scanner objects to some of what was restored; `nightcap scan` says where.")
        if waived := self._ledger.value("SELECT count(DISTINCT record_id) FROM overrides"):
            _log.warning("Records in the copy that are marked as let past the scanner: %d.", waived)
        return report
