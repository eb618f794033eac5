"""A launchd agent."""

import os
import plistlib
import sys
import time
from pathlib import Path

from .job import Job
from .scheduler import Scheduler, ask, demand, written

_UNLOADS_WITHIN_SECONDS = 30


def _file(name: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{name}.plist"


def _domain() -> str:
    return f"gui/{0 if sys.platform == 'win32' else os.getuid()}"


def _is_loaded(name: str) -> bool:
    return not ask("launchctl", "print", f"{_domain()}/{name}").returncode


def _unload(name: str) -> None:
    """`bootout` returns while a running job is still ending, and until then its name is taken."""
    deadline = time.monotonic() + _UNLOADS_WITHIN_SECONDS
    ask("launchctl", "bootout", f"{_domain()}/{name}")
    while _is_loaded(name) and time.monotonic() < deadline:
        time.sleep(0.2)


class Launchd(Scheduler):
    def render(self, job: Job) -> dict[str, str]:
        agent: dict[str, object] = {
            "Label": job.name,
            # launchd makes up for a night spent asleep, but not for one switched off: hence a look at each login.
            "ProgramArguments": job.command_if_due if job.at else job.command,
            "RunAtLoad": True,
            "EnvironmentVariables": job.environment,
            "StandardErrorPath": str(job.log),
            "Umask": 0o077,
        }
        if job.at:
            agent["StartCalendarInterval"] = {"Hour": job.at.hour, "Minute": job.at.minute}
            agent |= {"ProcessType": "Background", "Nice": 19, "LowPriorityIO": True}
        else:
            agent |= {"KeepAlive": {"SuccessfulExit": False}, "ThrottleInterval": 30}
        return {str(_file(job.name)): plistlib.dumps(agent).decode()}

    def install(self, job: Job) -> None:
        with written(self.render(job)):
            _unload(job.name)
            ask("launchctl", "enable", f"{_domain()}/{job.name}")
            demand("launchctl", "bootstrap", _domain(), str(_file(job.name)))

    def remove(self, name: str) -> bool:
        found = _file(name).exists() or _is_loaded(name)
        if found:
            _unload(name)
            _file(name).unlink(missing_ok=True)
        return found

    def fault(self, job: Job) -> str | None:
        if not _file(job.name).exists():
            return f"{_file(job.name)} is missing"
        return None if _is_loaded(job.name) else f"launchd has not loaded {job.name}"
