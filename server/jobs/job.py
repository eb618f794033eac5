"""One sleep or redraft, on a `Nightcap` of its own. As a program, it reads its order from stdin."""

import json
import sys
from typing import Any, Literal

from ...api import Nightcap, NightcapError

Job = Literal["sleep", "redraft"]


def perform(job: Job, home: str, project: str | None, settings: dict[str, Any]) -> str | None:
    """Gives the sentence that says why it failed, if it did."""
    try:
        with Nightcap(home, project=project, **settings) as own:
            if job == "sleep":
                own.sleep()
            else:
                own.redraft()
    except NightcapError as error:
        return str(error)
    return None


if __name__ == "__main__":
    # A traceback's last line may quote a note.
    sys.excepthook = lambda kind, *_: print(f"It stopped on {kind.__name__}.", file=sys.stderr)
    sys.exit(perform(**json.load(sys.stdin)))
