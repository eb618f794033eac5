"""Nightcap's side: each night is one whole `nightcap sleep` process."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil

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
    right: list[bool] = field(default_factory=list)

    @property
    def f1(self) -> float | None:
        return scoring.with_interval(self.right, as_f1=True)[0] if self.right else None

    def add(self, other: "Run") -> None:
        self.seconds += other.seconds
        self.read += other.read
        self.written += other.written
        self.calls += other.calls
        self.failures += other.failures
        self.peak_bytes = max(self.peak_bytes, other.peak_bytes)
        self.right += other.right

    def grade(self, nights: Nights, cores: Sequence[Any]) -> None:
        grades = scoring.grade({note["id"]: note for night in nights for note in night}, cores)
        self.right = [grade == "right" for grade, _ in grades]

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


def play(nights: Nights, folder: Path, python: str = sys.executable) -> Run:
    """Through the command line alone, so that `python` may hold another release."""

    def nightcap(*arguments: str) -> bytes:
        command, environment = [python, "-m", "nightcap.cli", *arguments], os.environ | {"NIGHTCAP_HOME": str(folder)}
        return subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=True).stdout

    run = Run()
    folder.mkdir()
    for night in nights:
        rows = [{name: note.get(name) for name in ("id", "content", "topic", "ts")} for note in night]
        (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        nightcap("import", "notes.jsonl")
        with run.timing():
            slept = nightcap("sleep", "--model", "small", "--threads", str(default_threads()), "--json")
        counts = json.loads(slept)["sleep"]["counts"]
        run.read += counts.get("tokens_read", 0)
        run.written += counts.get("tokens_written", 0)
        run.calls += counts.get("calls", 0)
        run.failures += counts["failed"]
        nightcap("approve", "all")
    cores = json.loads(nightcap("list", "--tier", "long", "--history", "--json"))
    run.grade(nights, [SimpleNamespace(**core) for core in cores])
    return run
