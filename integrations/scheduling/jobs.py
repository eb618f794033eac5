"""Installing, looking at and removing a home's jobs."""

import logging
import os
import sys
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

from ...base.paths import cache_folder
from ...base.settings import Settings
from ...base.times import now
from . import record
from .cron import Cron
from .job import Job, Purpose, job_name, parse_clock
from .lateness import broken_path
from .launchd import Launchd
from .scheduler import Scheduler
from .systemd import Systemd
from .windows import TaskScheduler

_BY_NAME: dict[str, Scheduler] = dict(
    zip(record.SCHEDULERS, (Systemd(), Launchd(), TaskScheduler(), Cron()), strict=True)
)
_log = logging.getLogger("nightcap")


@dataclass(frozen=True, kw_only=True)
class JobStatus:
    installed: bool
    name: str
    scheduler: str | None = None
    at: str | None = None
    command: tuple[str, ...] = ()
    installed_at: datetime | None = None
    fault: str | None = None


def native_scheduler() -> str:
    return {"darwin": "launchd", "win32": "task-scheduler"}.get(sys.platform, "systemd")


def new_job(purpose: Purpose, home: Path, at: str | None, **options: object) -> Job:
    """Options are the command's own, without their dashes; None leaves one out, and a list repeats it."""
    given = [
        (f"--{name.replace('_', '-')}", str(value))
        for name, values in options.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None
    ]
    return Job(
        purpose=purpose,
        home=home,
        cache=cache_folder(),
        python=sys.executable,
        options=tuple(word for pair in given for word in pair),
        at=None if at is None else parse_clock(at),
    )


def render(job: Job, scheduler: str) -> dict[str, str]:
    return _BY_NAME[scheduler].render(job)


def install(job: Job, scheduler: str) -> JobStatus:
    earlier = record.load(job.home, job.purpose)
    # Saved first, as launchd starts the job at once and the job reads it.
    record.save(record.Record(job, scheduler, now()))
    try:
        _BY_NAME[scheduler].install(job)
    except BaseException:
        record.file(job.home, job.purpose).unlink()
        if earlier:
            record.save(earlier)
        raise
    if earlier and (earlier.scheduler, earlier.job.name) != (scheduler, job.name) and _is_ours(earlier, job.home):
        _BY_NAME[earlier.scheduler].remove(earlier.job.name)
    variables = (f"NIGHTCAP_{setting.name.upper()}" for setting in fields(Settings))
    unseen = [name for name in variables if os.environ.get(name)]
    if unseen:
        _log.warning("The job will not see %s; put what it needs in %s.", ", ".join(unseen), job.home / "settings.toml")
    return status(job.purpose, job.home)


def _is_ours(found: record.Record, home: Path) -> bool:
    """A home that was moved still owns its old job. A copy does not own the original's."""
    return found.job.name == job_name(found.job.purpose, home) or not found.job.home.exists()


def status(purpose: Purpose, home: Path) -> JobStatus:
    found = record.load(home, purpose)
    if found is None:
        damaged = record.file(home, purpose).exists()
        fault = f"{record.file(home, purpose)} is damaged" if damaged else None
        return JobStatus(installed=damaged, name=job_name(purpose, home), fault=fault)
    job = found.job
    return JobStatus(
        installed=True,
        name=job.name,
        scheduler=found.scheduler,
        at=f"{job.at:%H:%M}" if job.at else None,
        command=tuple(job.command),
        installed_at=found.installed_at,
        fault=broken_path(job, home) or _BY_NAME[found.scheduler].fault(job),
    )


def remove(purpose: Purpose, home: Path) -> bool:
    """Whether there was anything to remove. The job's name is enough to find it, should the home be gone."""
    found, file = record.load(home, purpose), record.file(home, purpose)
    name = found.job.name if found and _is_ours(found, home) else job_name(purpose, home)
    schedulers = [found.scheduler] if found else [native_scheduler(), "cron"]
    removed = [file.exists(), *(_BY_NAME[scheduler].remove(name) for scheduler in schedulers)]
    file.unlink(missing_ok=True)
    return any(removed)
