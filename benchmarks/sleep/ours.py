"""Nightcap's side: each night is one whole `nightcap sleep` process."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from nightcap.api import Nightcap
from nightcap.models.hub.machine import default_threads
from nightcap.pipeline.tuning import scoring

Nights = list[list[dict[str, Any]]]


@dataclass
class Run:
    seconds: float = 0
    read: int = 0
    written: int = 0
    calls: int = 0
    failures: int = 0
    """Questions to which the model gave no usable answer, so that notes went undrafted."""
    peak_bytes: int = 0
    f1: float | None = None

    def grade(self, nights: Nights, cores: Sequence[Any]) -> None:
        grades = scoring.grade({note["id"]: note for night in nights for note in night}, cores)
        self.f1 = scoring.with_interval([grade == "right" for grade, _ in grades], as_f1=True)[0]

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        """Adds the block's time, and watches the resident memory of all the processes that this one started."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(0.2):
                with contextlib.suppress(psutil.Error):
                    held = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
                    self.peak_bytes = max(self.peak_bytes, held)

        threading.Thread(target=watch, daemon=True).start()
        started = time.monotonic()
        yield
        self.seconds += time.monotonic() - started
        done.set()


def play(nights: Nights, folder: Path) -> Run:
    run, command = Run(), [sys.executable, "-m", "nightcap.cli", "sleep", "--model", "small", "--json"]
    command += ["--threads", str(default_threads())]
    with Nightcap(folder) as home:
        for night in nights:
            rows = [{name: note.get(name) for name in ("id", "content", "topic", "ts")} for note in night]
            (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
            home.import_notes(folder / "notes.jsonl", scope="global")
            with run.timing():
                slept = subprocess.run(
                    command, env=os.environ | {"NIGHTCAP_HOME": str(folder)}, capture_output=True, check=True
                )
            counts = json.loads(slept.stdout)["sleep"]["counts"]
            run.read += counts.get("tokens_read", 0)
            run.written += counts.get("tokens_written", 0)
            run.calls += counts.get("calls", 0)
            run.failures += counts["failed"]
            home.approve("all")
        run.grade(nights, home.cores(history=True))
    return run
