"""A task of the Windows Task Scheduler."""

import getpass
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

from ...base.errors import InvalidInput
from ...base.times import now
from .job import Job, last_due
from .scheduler import Scheduler, ask, demand

_NAMESPACE = "http://schemas.microsoft.com/windows/2004/02/mit/task"
_IDLE, _NORMAL = 10, 5


def _action(job: Job) -> dict[str, str]:
    """A task has no environment of its own and no redirection, so a line of Python supplies both."""
    windowless = Path(job.python).with_name("pythonw.exe")
    program = str(windowless) if windowless.exists() else job.python
    if program.count("%") > 1:
        raise InvalidInput(f"Task Scheduler would read a variable into {program}; install Nightcap elsewhere.")
    code = (
        f"import os, runpy, sys; os.environ.update({job.environment!a}); "
        f"sys.argv[1:] = {[job.purpose, *job.options]!a}; sys.stdout = open(os.devnull, 'w'); "
        f"sys.stderr = open({str(job.log)!a}, 'a', 1, 'utf-8'); runpy.run_module('nightcap.cli', run_name='__main__')"
    )
    # Task Scheduler expands %NAME% and $(Arg0) and has no escape for them, but Python's strings do.
    code = code.replace("%", r"\x25").replace("$", r"\x24")
    return {"Command": f'"{program}"', "Arguments": subprocess.list2cmdline(["-P", "-c", code])}


def _fill(parent: ElementTree.Element, children: Mapping[str, object]) -> None:
    for tag, value in children.items():
        child = ElementTree.SubElement(parent, tag)
        if isinstance(value, dict):
            _fill(child, value)
        else:
            child.text = str(value).lower() if isinstance(value, bool) else str(value)


def _definition(name: str) -> bytes | None:
    answer = ask("schtasks", "/Query", "/TN", name, "/XML")
    return None if answer.returncode else answer.stdout.replace(b"\0", b"")


class TaskScheduler(Scheduler):
    def render(self, job: Job) -> dict[str, str]:
        user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
        settings: dict[str, object] = {
            "MultipleInstancesPolicy": "IgnoreNew",
            "DisallowStartIfOnBatteries": False,
            "StopIfGoingOnBatteries": False,
            "StartWhenAvailable": True,
            "ExecutionTimeLimit": "PT0S",
            "Priority": _IDLE if job.at else _NORMAL,
        }
        trigger: dict[str, object] = {"LogonTrigger": {"UserId": user}}
        if job.at:
            first = f"{last_due(job.at, now()).date() + timedelta(days=1)}T{job.at}"
            trigger = {"CalendarTrigger": {"StartBoundary": first, "ScheduleByDay": {"DaysInterval": 1}}}
        else:
            settings["RestartOnFailure"] = {"Interval": "PT1M", "Count": 255}
        principal = {"UserId": user, "LogonType": "InteractiveToken", "RunLevel": "LeastPrivilege"}
        task = ElementTree.Element("Task", version="1.2", xmlns=_NAMESPACE)
        _fill(task, {"RegistrationInfo": {"Description": job.description}, "Triggers": trigger})
        _fill(task, {"Principals": {"Principal": principal}, "Settings": settings, "Actions": {"Exec": _action(job)}})
        ElementTree.indent(task)
        return {f"task {job.name}": ElementTree.tostring(task, encoding="unicode") + "\n"}

    def install(self, job: Job) -> None:
        (text,) = self.render(job).values()
        with tempfile.TemporaryDirectory(prefix="nightcap-") as folder:
            file = Path(folder) / "task.xml"
            file.write_text(f'<?xml version="1.0" encoding="UTF-16"?>\n{text}', encoding="utf-16")
            demand("schtasks", "/Create", "/TN", job.name, "/XML", str(file), "/F")
        if not job.at:
            ask("schtasks", "/End", "/TN", job.name)
            demand("schtasks", "/Run", "/TN", job.name)

    def remove(self, name: str) -> bool:
        if _definition(name) is None:
            return False
        ask("schtasks", "/End", "/TN", name)
        demand("schtasks", "/Delete", "/TN", name, "/F")
        return True

    def fault(self, job: Job) -> str | None:
        # The XML is the one answer of schtasks that is the same in every language.
        definition = _definition(job.name)
        if definition is None:
            return f"Task Scheduler has no task {job.name}"
        return f"the task {job.name} is disabled" if re.search(rb"<Enabled>\s*false", definition) else None
