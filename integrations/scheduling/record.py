"""The home's own note of what was installed, so that `status` need not ask a scheduler."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...base.errors import InvalidInput
from ...base.files import write_text
from ...base.plain import plain
from .job import Job, Purpose, parse_clock

SCHEDULERS = ("systemd", "launchd", "task-scheduler", "cron")


@dataclass(frozen=True)
class Record:
    job: Job
    scheduler: str
    installed_at: datetime


def file(home: Path, purpose: Purpose) -> Path:
    return home / f"{purpose}-job.json"


def save(record: Record) -> None:
    stored = plain(record)
    stored["job"]["at"] = record.job.at and f"{record.job.at:%H:%M}"
    write_text(file(record.job.home, record.job.purpose), json.dumps(stored, indent=2) + "\n")


def load(home: Path, purpose: Purpose) -> Record | None:
    """None if there is none, or if it is damaged: installing again mends that."""
    try:
        stored = json.loads(file(home, purpose).read_text(encoding="utf-8"))
        said = stored["job"]
        job = Job(
            purpose=purpose,
            home=Path(said["home"]),
            cache=Path(said["cache"]),
            python=said["python"],
            options=tuple(said["options"]),
            at=parse_clock(str(said["at"])) if purpose == "sleep" else None,
        )
        record = Record(job, stored["scheduler"], datetime.fromisoformat(stored["installed_at"]).astimezone())
    except (OSError, ValueError, KeyError, TypeError, InvalidInput):
        return None
    return record if record.scheduler in SCHEDULERS else None
