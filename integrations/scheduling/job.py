"""What a scheduler is asked to run."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Literal

from ...base.errors import InvalidInput

Purpose = Literal["sleep", "serve"]
COMMANDS: dict[Purpose, str] = {"sleep": "schedule", "serve": "service"}
"""The command that installs each."""


def parse_clock(text: str) -> time:
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())
    if match:
        return time(int(match[1]), int(match[2]))
    raise InvalidInput(f"{text!r} is not a time of day; write it like 03:00.")


def last_due(at: time, moment: datetime) -> datetime:
    """When the local clock last showed `at`."""
    local = moment.astimezone().replace(tzinfo=None)
    today = datetime.combine(local.date(), at)
    return (today if today <= local else today - timedelta(days=1)).astimezone()


def job_name(purpose: Purpose, home: Path) -> str:
    """Each home has jobs of its own."""
    return f"nightcap-{purpose}-{hashlib.sha256(bytes(home.resolve())).hexdigest()[:8]}"


@dataclass(frozen=True, kw_only=True)
class Job:
    purpose: Purpose
    home: Path
    cache: Path
    python: str
    options: tuple[str, ...] = ()
    at: time | None = None
    """None for a service, which runs from login on."""

    def __post_init__(self) -> None:
        for text in (*self.command, *self.environment.values()):
            if re.search("[\x00-\x1f\x7f\ud800-\udfff]", text):
                raise InvalidInput(f"No scheduler can be given {text!r}, as it holds an unprintable character.")

    @property
    def name(self) -> str:
        return job_name(self.purpose, self.home)

    @property
    def description(self) -> str:
        return "Nightcap's nightly sleep" if self.at else "Nightcap's service"

    @property
    def environment(self) -> dict[str, str]:
        return {"NIGHTCAP_HOME": str(self.home), "NIGHTCAP_CACHE": str(self.cache)}

    @property
    def log(self) -> Path:
        """For stderr alone. Stdout holds notes, and a purge cannot follow them into a log."""
        return self.home / f"{self.purpose}.log"

    def option(self, name: str) -> str | None:
        return dict(zip(self.options[::2], self.options[1::2], strict=False)).get(name)

    def _running(self, *arguments: str) -> list[str]:
        # -P keeps whatever lies in the working folder from being imported.
        return [self.python, "-P", "-m", "nightcap.cli", *arguments, *self.options]

    @property
    def command(self) -> list[str]:
        return self._running(self.purpose)

    @property
    def command_if_due(self) -> list[str]:
        """For a scheduler that cannot tell a missed night by itself."""
        return self._running("schedule", "sleep", "--at", f"{self.at:%H:%M}")
