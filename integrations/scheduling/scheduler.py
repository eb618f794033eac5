"""What the schedulers have in common."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...base.errors import Refused
from ...base.files import write_text
from .job import Job

_ANSWERS_WITHIN_SECONDS = 120


class Scheduler(ABC):
    @abstractmethod
    def render(self, job: Job) -> dict[str, str]:
        """The job's definition: each text, under the place where it goes."""

    @abstractmethod
    def install(self, job: Job) -> None:
        """Replaces a job of the same name."""

    @abstractmethod
    def remove(self, name: str) -> bool:
        """Whether there was such a job."""

    @abstractmethod
    def fault(self, job: Job) -> str | None:
        """A clause on why an installed job will not run."""


def ask(*command: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
    """A program that is absent or hangs is one that failed. Bytes, so that a crontab comes back unchanged."""
    try:
        return subprocess.run(
            command, input=stdin.encode(errors="surrogateescape"), capture_output=True, timeout=_ANSWERS_WITHIN_SECONDS
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, b"", f"it cannot be run: {error.strerror}".encode())
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, b"", b"it did not answer")


def complaint(answer: subprocess.CompletedProcess[bytes]) -> str:
    said = " ".join((answer.stderr or answer.stdout).decode(errors="replace").split()).rstrip(".")
    return f"{answer.args[0]} failed ({said or f'exit code {answer.returncode}'})"


def demand(*command: str, stdin: str = "", otherwise: str = "") -> None:
    answer = ask(*command, stdin=stdin)
    if answer.returncode:
        raise Refused(f"{complaint(answer)}{otherwise}.")


@contextmanager
def written(files: Mapping[str, str]) -> Iterator[None]:
    """If the block fails, the files are put back as they were."""
    before = {path: path.read_bytes() if path.exists() else None for path in map(Path, files)}
    try:
        for name, text in files.items():
            write_text(Path(name), text)
        yield
    except BaseException:
        for path, content in before.items():
            if content is None:
                path.unlink(missing_ok=True)
            else:
                path.write_bytes(content)
        raise
