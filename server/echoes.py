"""What this process has lately handed out, which an assistant may write straight back."""

import threading
import time
from collections.abc import Iterable

from ..api import Core, Entry, Intent
from ..base.text.echoes import quoted_by
from ..memory.store import ids

_KEPT = 200
_SECONDS = 12 * 3600


class Echoes:
    """It is never written anywhere."""

    def __init__(self) -> None:
        self._served: dict[str, tuple[float, Entry | Intent | Core]] = {}
        self._lock = threading.Lock()

    def served(self, records: Iterable[Entry | Intent | Core]) -> None:
        with self._lock:
            for record in records:
                self._served.pop(record.id, None)
                self._served[record.id] = time.time(), record
            for record_id in list(self._served)[:-_KEPT]:
                del self._served[record_id]

    def quoted_by(self, text: str) -> list[str]:
        """The ids of the records that the text repeats, if it says nothing else."""
        since = time.time() - _SECONDS
        with self._lock:
            lately = {record.id: record for at, record in self._served.values() if at > since}

        def labels(record_id: str) -> str:
            return f"{record_id} {ids.short(record_id)} {lately[record_id].topic or ''}"

        return quoted_by(text, {each.id: each.content for each in lately.values()}, labels)
