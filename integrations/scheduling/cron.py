"""Lines in the user's crontab. Every other line is kept as it is."""

import re
import shutil

from ...base.errors import Refused
from .job import Job
from .scheduler import Scheduler, ask, complaint, demand


def _quoted(word: str) -> str:
    """cron reads the line before the shell does. It cuts at a bare %, and some crons halve two backslashes."""
    if re.fullmatch(r"[\w/.:+,-]+", word):
        return word
    return "'" + word.translate({ord("'"): r"'\''", ord("%"): r"'\%'", ord("\\"): r"\''"}) + "'"


def _line(job: Job, when: str, command: list[str]) -> str:
    variables = " ".join(f"{name}={_quoted(value)}" for name, value in job.environment.items())
    words = " ".join(map(_quoted, ["nice", "-n", "19", *command] if job.at else command))
    return f"{when} umask 077; cd /; {variables} {words} >/dev/null 2>>{_quoted(str(job.log))} # {job.name}\n"


def _table() -> list[str]:
    answer = ask("crontab", "-l")
    # A table that could not be read must not pass for an empty one, and be overwritten.
    if answer.returncode and not re.search(rb"no crontab|can't open .*No such file", answer.stderr, re.IGNORECASE):
        raise Refused(f"{complaint(answer)}; `--print` shows the lines, to add by hand.")
    text = answer.stdout.decode(errors="surrogateescape")
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _without(name: str, table: list[str]) -> list[str]:
    return [line for line in table if not line.rstrip().endswith(f"# {name}")]


class Cron(Scheduler):
    def render(self, job: Job) -> dict[str, str]:
        if not job.at:
            return {"crontab": _line(job, "@reboot", job.command)}
        nightly = _line(job, f"{job.at.minute} {job.at.hour} * * *", job.command)
        # cron does not make up for a missed night, so each hour Nightcap looks whether there was one.
        return {"crontab": nightly + _line(job, f"{(job.at.minute + 30) % 60} * * * *", job.command_if_due)}

    def install(self, job: Job) -> None:
        demand("crontab", "-", stdin="".join([*_without(job.name, _table()), *self.render(job).values()]))

    def remove(self, name: str) -> bool:
        table = _table() if shutil.which("crontab") else []
        others = _without(name, table)
        if others != table:
            demand("crontab", "-", stdin="".join(others))
        return others != table

    def fault(self, job: Job) -> str | None:
        try:
            active = [line for line in _table() if not line.lstrip().startswith("#")]
        except Refused:
            return "the crontab cannot be read"
        return "its line is not in the crontab" if _without(job.name, active) == active else None
