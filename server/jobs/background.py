"""Redrafts and nightly sleeps, one at a time, away from the threads that answer calls."""

import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from ...api import Nightcap, NightcapError
from ...memory.records import listings
from ..auth import report_fault
from . import job

# The wall clock is read this often, because a timer does not run while a laptop is suspended.
_LOOK_SECONDS = 20
_PROMISED = "redraft_promised"
_log = logging.getLogger("nightcap")


def next_time(at: time, after: datetime) -> datetime:
    """In local time with no zone, so that 03:00 stays 03:00 when the clocks change."""
    today = datetime.combine(after.date(), at)
    return today if today > after else today + timedelta(days=1)


class Background:
    """With `apart`, each job is a process: its models' memory is returned when it ends, and its crash is its own."""

    def __init__(self, home: Nightcap, *, sleep_at: time | None = None, apart: bool = False) -> None:
        self._home = home
        self._sleep_at = sleep_at
        self._apart = apart
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self.next_sleep = next_time(sleep_at, datetime.now()) if sleep_at else None
        self.running: job.Job | None = None
        self.failure: str | None = None
        """Why the last redraft failed."""

    def waiting(self) -> int:
        """How many operations wait for a redraft that is Nightcap's to make."""
        return listings.awaiting_redraft(posted=False).count(self._home.workspace.ledger)

    @property
    def is_busy(self) -> bool:
        return self._wanted.is_set() or self.running is not None

    def start(self) -> None:
        """A redraft that the last stop cut short is taken up again."""
        if self._home.workspace.ledger.meta(_PROMISED):
            self.redraft()
        if self._sleep_at:
            self._wake()

    def redraft(self) -> None:
        """Returns at once. Denials that arrive during a run share the next one."""
        if self.waiting():
            self._home.workspace.ledger.set_meta(_PROMISED, "yes")
            self.failure = None
            self._wanted.set()
            self._wake()

    def _wake(self) -> None:
        with self._starting:
            if self._thread is None and not self._stopped.is_set():
                self._thread = threading.Thread(target=self._work, name="nightcap-background", daemon=True)
                self._thread.start()

    def _in_child(self, order: dict[str, object]) -> str | None:
        with self._starting:
            if self._stopped.is_set():
                return None
            # -P: a `json.py` in the project that is being served must not be imported.
            child = self._child = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-m", job.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        said = child.communicate(json.dumps(order, default=os.fspath).encode())[1].decode(errors="replace").splitlines()
        failure = said.pop() if child.returncode == 1 and said else f"Its process ended with {child.returncode}."
        for line in said:
            _log.warning("%s", line)
        return failure if child.returncode and not self._stopped.is_set() else None

    def _run(self, name: job.Job) -> str | None:
        workspace = self._home.workspace
        project = os.fspath(workspace.project) if workspace.project else None
        order: dict[str, Any] = {"job": name, "home": str(workspace.home), "project": project}
        order["settings"] = workspace.flags
        try:
            failure = self._in_child(order) if self._apart else job.perform(**order)
        except (NightcapError, OSError) as error:
            failure = str(error)
        except Exception as error:  # noqa: BLE001  (tomorrow's sleep must still run)
            report_fault(f"The {name}", error)
            failure = f"It stopped on {type(error).__name__}."
        if failure:
            _log.warning("The %s failed. %s", name, failure)
        return failure

    def _work(self) -> None:
        while not self._stopped.is_set():
            if self._sleep_at and self.next_sleep:  # A clock that was set back must not put it off.
                self.next_sleep = min(self.next_sleep, next_time(self._sleep_at, datetime.now()))
            left = (self.next_sleep - datetime.now()).total_seconds() if self.next_sleep else _LOOK_SECONDS
            if self._sleep_at and left <= 0:
                self.running = "sleep"
                self._run("sleep")
                self.next_sleep = next_time(self._sleep_at, datetime.now())
            elif self._wanted.wait(min(left, _LOOK_SECONDS)) and not self._stopped.is_set():
                self.running = "redraft"
                self._wanted.clear()
                self.failure = self._run("redraft")
                # A signal to the whole process group may reach the child before `stop` is called.
                killed = self._child is not None and self._child.returncode not in (0, 1)
                if not (killed or self._stopped.is_set() or self._wanted.is_set()):
                    with suppress(NightcapError):
                        self._home.workspace.ledger.set_meta(_PROMISED, "")
            self.running = None

    def stop(self) -> None:
        """A job that is cut short loses nothing: it writes in whole transactions, and its answers are cached."""
        with self._starting:
            self._stopped.set()
            self._wanted.set()
            if self._child:
                self._child.terminate()
        if self._thread:
            self._thread.join()
