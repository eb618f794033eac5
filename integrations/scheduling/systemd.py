"""A systemd user timer, or a user service."""

import os
import re
from pathlib import Path

from .job import Job
from .scheduler import Scheduler, ask, complaint, demand, written

_SYSTEMCTL = ("systemctl", "--user")


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return word if re.fullmatch(r"[\w/.:=+,-]+", word) else f'"{escaped}"'


def _exec_start(command: list[str]) -> str:
    if re.search(r"""["'\\$]""", command[0]):
        # systemd refuses these in a program's path, however they are quoted, but not in an argument.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    return " ".join(_quoted(word.replace("$", "$$")) for word in command)


def _unit(job: Job, **sections: list[str]) -> str:
    whole = {"Unit": [f"Description={job.description}"]} | sections
    return "\n".join("\n".join([f"[{title}]", *lines, ""]) for title, lines in whole.items())


def _started_unit(job: Job) -> str:
    return f"{job.name}.{'timer' if job.at else 'service'}"


class Systemd(Scheduler):
    def render(self, job: Job) -> dict[str, str]:
        running = [
            f"ExecStart={_exec_start(job.command)}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.environment.items()),
            "WorkingDirectory=/",
            "UMask=0077",
            "# Stdout holds notes, and a purge cannot follow them into the journal.",
            "StandardOutput=null",
            "StandardError=journal",
        ]
        if job.at:
            gently = ["Nice=19", "CPUSchedulingPolicy=batch", "IOSchedulingClass=idle"]
            nightly = [f"OnCalendar=*-*-* {job.at:%H:%M}:00", "Persistent=true"]
            units = {
                "service": _unit(job, Service=["Type=oneshot", *running, *gently]),
                "timer": _unit(job, Timer=nightly, Install=["WantedBy=timers.target"]),
            }
        else:
            always = ["Type=exec", *running, "Restart=on-failure", "RestartSec=30"]
            units = {"service": _unit(job, Service=always, Install=["WantedBy=default.target"])}
        return {str(_folder() / f"{job.name}.{kind}"): text for kind, text in units.items()}

    def install(self, job: Job) -> None:
        with written(self.render(job)):
            demand(*_SYSTEMCTL, "daemon-reload", otherwise="; without a systemd user session, use `--scheduler cron`")
            demand(*_SYSTEMCTL, "restart", _started_unit(job))
            demand(*_SYSTEMCTL, "enable", _started_unit(job))

    def remove(self, name: str) -> bool:
        possible = [_folder() / f"{name}.{kind}" for kind in ("timer", "service")]
        units = [unit for unit in possible if unit.exists()]
        if not units:
            return False
        # The files go even where systemd does not answer, which keeps the job from coming back at login.
        ask(*_SYSTEMCTL, "disable", "--now", units[0].name)
        for path in (*_folder().glob(f"*.wants/{units[0].name}"), *units):
            path.unlink(missing_ok=True)
        ask(*_SYSTEMCTL, "daemon-reload")
        return True

    def fault(self, job: Job) -> str | None:
        missing = [path for path in self.render(job) if not Path(path).exists()]
        if missing:
            return f"{missing[0]} is missing"
        for question in ("is-enabled", "is-active"):
            answer = ask(*_SYSTEMCTL, question, _started_unit(job))
            if answer.returncode:
                state = answer.stdout.decode(errors="replace").strip()
                return f"systemd says that {_started_unit(job)} is {state}" if state else complaint(answer)
        return None
