"""The `nightcap` program. Hooks start it at every turn of a conversation, so it loads little."""

import atexit
import gc
import io
import logging
import os
import sys

from ..base import threads
from ..base.errors import NightcapError

# Loading makes many objects and no garbage, and looking for some takes a tenth of a short command's time.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Their stderr is often a log, which no purge reaches.
_UNATTENDED = ("sleep", "redraft", "serve", "mcp")


class _ToStderr(logging.Handler):
    def __init__(self, *, quoting: bool) -> None:
        super().__init__()
        self._quoting = quoting

    def emit(self, record: logging.LogRecord) -> None:
        from .output import tell

        tell(record.getMessage() + (getattr(record, "listing", "") if self._quoting else ""))


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    threads.sleep_when_idle()

    from .commands import needed_for
    from .output import tell

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    command = next((argument for argument in sys.argv[1:] if not argument.startswith("-")), None)
    logging.getLogger("nightcap").handlers = [_ToStderr(quoting=command not in _UNATTENDED)]
    try:
        needed_for(sys.argv[1:])(prog_name="nightcap")
    except NightcapError as error:
        from ..memory.scanner import masked

        # A message may quote a bad value, and that value may be a secret.
        tell(masked(str(error)))
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        tell(f"Cannot use {error.filename or 'a file'}: {error.strerror or error}.")
        sys.exit(1)
