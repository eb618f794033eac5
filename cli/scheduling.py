"""Commands that put the sleep and the server into the system's scheduler."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..base.errors import InvalidInput, Refused
from ..base.paths import home_folder
from ..base.times import now
from ..integrations.scheduling.job import COMMANDS, Job, Purpose, parse_clock
from . import sleeping
from .options import Json, Model, group, opened
from .output import as_json, report, say, tell

if TYPE_CHECKING:
    from ..integrations.scheduling.jobs import JobStatus

schedule = group("schedule", "Run the sleep every night with the system's scheduler.")
service = group("service", "Run `nightcap serve` in the background, from login on.")
Scheduler = Literal["systemd", "launchd", "task-scheduler", "cron"]
_WHAT = {"sleep": "The nightly sleep", "serve": "The service"}


def _clock(text: str | None) -> str | None:
    try:
        return None if text is None else f"{parse_clock(text):%H:%M}"
    except InvalidInput as error:
        raise typer.BadParameter(str(error)) from error


def _positive(minutes: float | None) -> float | None:
    if minutes is not None and not minutes > 0:
        raise typer.BadParameter("it must be more than 0.")
    return minutes


At = Annotated[str, typer.Option(metavar="HH:MM", callback=_clock, help="The local time.")]
Minutes = Annotated[float | None, typer.Option(callback=_positive, help="The longest that a sleep may take.")]
Using = Annotated[Scheduler | None, typer.Option(help="By default the system's own.")]
Print = Annotated[bool, typer.Option("--print", help="Show what would be installed, and install nothing.")]


def _sentence(purpose: Purpose, job: "JobStatus") -> str:
    if not job.installed:
        return f"{_WHAT[purpose]} is not installed."
    if job.fault:
        return f"{_WHAT[purpose]} will not run: {job.fault}. Run `nightcap {COMMANDS[purpose]} install` again."
    starts = "the next boot" if job.scheduler == "cron" else "login"
    when = f"at {job.at}" if job.at else f"from {starts} on"
    return f"{_WHAT[purpose]} runs {when}, as the {job.scheduler} job {job.name}: nightcap {' '.join(job.command[4:])}"


def _install(job: Job, scheduler: Scheduler | None, only_print: bool, json: bool) -> None:
    from ..integrations.scheduling import jobs, needs

    chosen = scheduler or jobs.native_scheduler()
    needs.check(job)
    if not only_print:
        opened().close()
        installed = jobs.install(job, chosen)
        return report(installed, json, _sentence(job.purpose, installed))
    files = jobs.render(job, chosen)
    if json:
        return as_json({"scheduler": chosen, "name": job.name, "files": files})
    for place, text in files.items():
        # One file alone can be redirected as it is, and XML has no such comment.
        (say if len(files) > 1 else tell)(f"# {place}")
        say(text if len(files) > 1 else text.rstrip("\n"))


def _status(purpose: Purpose, json: bool) -> None:
    from ..integrations.scheduling import jobs

    found = jobs.status(purpose, home_folder())
    report(found, json, _sentence(purpose, found))


def _remove(purpose: Purpose, json: bool) -> None:
    from ..integrations.scheduling import jobs

    removed = jobs.remove(purpose, home_folder())
    report({"removed": removed}, json, f"{_WHAT[purpose]} {'is removed' if removed else 'was not installed'}.")


def _full_path(model: str | None) -> str | None:
    """A job has another working folder."""
    from ..integrations.scheduling.needs import is_a_file

    return str(Path(model).expanduser().absolute()) if model and is_a_file(model) else model


@schedule.command("install")
def install_schedule(
    at: At = "03:00",
    model: Model = None,
    max_minutes: Minutes = None,
    scheduler: Using = None,
    only_print: Print = False,
    json: Json = False,
) -> None:
    """Sleep every night at low priority, and catch up after a missed night."""
    from ..integrations.scheduling.jobs import new_job

    job = new_job("sleep", home_folder(), at, model=_full_path(model), max_minutes=max_minutes)
    _install(job, scheduler, only_print, json)


@schedule.command("status")
def schedule_status(json: Json = False) -> None:
    """Say whether the nightly sleep is installed, and whether the scheduler will run it."""
    _status("sleep", json)


@schedule.command("remove")
def remove_schedule(json: Json = False) -> None:
    """Remove the nightly sleep from the scheduler."""
    _remove("sleep", json)


@schedule.command("sleep")
def sleep_if_due(at: At = "03:00", model: Model = None, max_minutes: Minutes = None) -> None:
    """Sleep unless one has begun since that time. This is how launchd and cron catch up."""
    from ..integrations.scheduling.lateness import missed

    with opened() as home:
        due = missed(home.workspace.ledger, home.home, parse_clock(at), now())
    if due:
        sleeping.sleep(model=model, max_minutes=max_minutes)
    else:
        say("No sleep is due.")


def _require_token(host: str | None) -> None:
    """A job's file is no place for a token, so the service can only have the home's."""
    from ..server.auth import is_loopback
    from ..server.tokens import Lock

    wanted = os.environ.get("NIGHTCAP_TOKEN") or (host is not None and not is_loopback(host))
    if wanted and not Lock(home_folder(), None).is_set:
        why = "does not see NIGHTCAP_TOKEN" if os.environ.get("NIGHTCAP_TOKEN") else f"on {host} needs a token"
        raise Refused(f"A service {why}; give the home one with `nightcap token` first.")


@service.command("install")
def install_service(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 7420.")] = None,
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1. Off loopback it needs a token.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that clients reach it by. May be repeated.")
    ] = None,
    model: Model = None,
    sleep_at: Annotated[
        str | None, typer.Option(metavar="HH:MM", callback=_clock, help="Let the server run the nightly sleep.")
    ] = None,
    scheduler: Using = None,
    only_print: Print = False,
    json: Json = False,
) -> None:
    """Start the server now and at each login, and again if it fails."""
    from ..integrations.scheduling.jobs import new_job

    if not only_print:
        _require_token(host)
    model = _full_path(model)
    job = new_job(
        "serve", home_folder(), None, port=port, host=host, allow_host=allow_host, model=model, sleep_at=sleep_at
    )
    _install(job, scheduler, only_print, json)


@service.command("status")
def service_status(json: Json = False) -> None:
    """Say whether the service is installed, and whether the scheduler runs it."""
    _status("serve", json)


@service.command("remove")
def remove_service(json: Json = False) -> None:
    """Stop the service and remove it from the scheduler."""
    _remove("serve", json)
