"""What a conversation already holds, from its client's log. The log is searched as it is, so any format will do."""

import json
import os
from pathlib import Path

# More than any client's window holds.
_MOST_BYTES = 8_000_000
# After one of these records, the model has only a summary of what came before: Claude Code's, Codex's and Copilot's.
_COMPACTIONS = (b'"subtype":"compact_boundary"', b'"type":"compacted"', b'"type":"session.compaction_complete"')


class Transcript:
    def __init__(self, path: Path | None) -> None:
        """A log that cannot be read holds nothing: at a first prompt, it may not have been written yet."""
        self._held = b""
        try:
            if path is not None and path.is_file():
                with path.open("rb") as file:
                    file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_BYTES))
                    self._held = file.read(_MOST_BYTES)
        except (OSError, ValueError):
            return
        self._held = self._held[max(0, *map(self._held.rfind, _COMPACTIONS)) :]

    def _has_line(self, line: str) -> bool:
        spellings = {line, json.dumps(line)[1:-1], json.dumps(line, ensure_ascii=False)[1:-1]}
        return any(spelling.encode() in self._held for spelling in spellings)

    def has(self, text: str) -> bool:
        return all(self._has_line(line.strip()) for line in text.splitlines())
