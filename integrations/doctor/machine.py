"""Checks of what a sleep needs from the machine: models, llama.cpp, prompts and the scheduler."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...api import loading
from ...api.runs import prompts_of
from ...base.errors import NightcapError
from ...base.settings import Settings
from ...models.chat.llama.model import reinstalling
from ...models.hub.catalogue import CATALOGUE, MULTILINGUAL, PRESETS
from ...models.hub.pull import is_intact
from ..scheduling import jobs, needs, record
from ..scheduling.job import COMMANDS
from .finding import Finding

_OFFLINE = ", or install a bundle again where there is no network."


def _llama() -> Finding:
    """In a process of its own, since a build for another CPU kills the one that loads it."""
    trial = "import llama_cpp; llama_cpp.llama_backend_init(); print(llama_cpp.__version__)"
    done = subprocess.run([sys.executable, "-P", "-c", trial], capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return Finding("llama.cpp", "ok", f"llama-cpp-python {done.stdout.strip()} loads.")
    reason = (done.stderr.strip() or f"exit code {done.returncode}; it may be built for another CPU").splitlines()[-1]
    mend = f"Run {reinstalling()}{_OFFLINE}"
    return Finding("llama.cpp", "problem", f"It cannot be loaded ({reason}).", f"{mend} `--model none` needs none.")


def _chosen(settings: Settings, home: Path) -> Iterator[Finding]:
    name, nightly = loading.chosen_model(settings), record.load(home, "sleep")
    if name is None and nightly and nightly.job.option("--model"):
        yield Finding("models", "warning", "No model is on disk for a sleep that you start.", "Run `nightcap init`.")
    elif name is None:
        yield Finding("models", "problem", "No model is on disk.", 'Run `nightcap init`, or set model = "none".')
    elif name == loading.NO_MODEL:
        yield Finding("models", "ok", "Sleeps use no model, as the settings ask.")
    elif "://" in name:
        yield Finding("models", "ok", "Sleeps use a server, which the doctor does not contact.")
    else:
        try:
            chat = loading.chat_model(settings)
            assert chat is not None
            with closing(chat):
                yield Finding("models", "ok", f"Sleeps use {chat.name}.")
        except NightcapError as error:
            mend = f"Run `nightcap models pull {name}`{_OFFLINE}" if name in PRESETS else "Correct the model setting."
            yield Finding("models", "problem", str(error).partition(";")[0].rstrip(".") + ".", mend)
        yield _llama()


def models(settings: Settings, home: Path) -> Iterator[Finding]:
    yield from _chosen(settings, home)
    for name, model in CATALOGUE.items():
        pull = f"Run `nightcap models pull {name}`{_OFFLINE}"
        if model.is_installed and is_intact(model):
            yield Finding("models", "ok", f"{name} matches its checksums.")
        elif model.is_installed:
            yield Finding("models", "problem", f"{name} does not match its checksums.", pull)
        elif model is MULTILINGUAL and settings.embedder != name:
            continue
        elif name not in PRESETS and settings.model != loading.NO_MODEL:
            yield Finding("models", "warning", f"{name} is not on disk; it serves {model.purpose}.", pull)


def prompts(settings: Settings) -> Finding:
    try:
        prompts_of(settings)
    except NightcapError as error:
        return Finding("prompts", "problem", str(error), "Correct the template, or remove the prompts setting.")
    return Finding("prompts", "ok", "Every template renders.")


def _job_needs(installed: record.Record, command: str) -> Iterator[Finding]:
    try:
        warnings = needs.shortfalls(installed.job)
    except NightcapError as error:
        mend = f"See to that, or run `nightcap {command} install` with another --model."
        yield Finding(command, "problem", f"Its sleeps will fail. {error}", mend)
    else:
        yield from (Finding(command, "warning", *warning) for warning in warnings)


def scheduled(home: Path) -> Iterator[Finding]:
    for purpose, command in COMMANDS.items():
        job, installed = jobs.status(purpose, home), record.load(home, purpose)
        if job.fault:
            yield Finding(command, "problem", f"It will not run: {job.fault}.", f"Run `nightcap {command} install`.")
        elif job.installed:
            yield Finding(command, "ok", f"{job.scheduler} runs it {f'at {job.at}' if job.at else 'from login on'}.")
        elif purpose == "sleep" and "--sleep-at" not in jobs.status("serve", home).command:
            yield Finding(command, "warning", "No nightly sleep is scheduled.", "Run `nightcap schedule install`.")
        if installed and not job.fault:
            yield from _job_needs(installed, command)
