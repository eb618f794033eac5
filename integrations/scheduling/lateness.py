"""Whether the nightly sleep has kept to its time."""

from datetime import datetime, time, timedelta
from pathlib import Path

from ...base.times import now
from ...memory.records import sleeps
from ...memory.store.ledger import Ledger
from . import record
from .job import Job, last_due

# A machine that has just woken needs a while to catch up; a whole night missed is news at once.
_GRACE = timedelta(hours=12)


def missed(ledger: Ledger, home: Path, at: time, moment: datetime) -> datetime | None:
    """The latest sleep due by `moment`, unless one has begun since or the schedule is newer."""
    due, installed = last_due(at, moment), record.load(home, "sleep")
    # A job installed in the future was dated by a wrong clock.
    if (installed and due < installed.installed_at <= max(moment, now())) or sleeps.any_since(ledger, due):
        return None
    return due


def overdue(ledger: Ledger, home: Path) -> datetime | None:
    installed = record.load(home, "sleep")
    return missed(ledger, home, installed.job.at, now() - _GRACE) if installed and installed.job.at else None


def broken_path(job: Job, home: Path) -> str | None:
    """A clause on what has moved since the job was installed."""
    if job.home.resolve() != home.resolve():
        return f"it was installed for a home in {job.home}"
    return None if Path(job.python).exists() else f"its Python, {job.python}, is gone"
