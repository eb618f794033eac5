"""Fetching one file through huggingface_hub: resumed if it was interrupted, and in place once its checksum matches."""

import hashlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

from ...base.errors import ModelError
from ...base.progress import Progress
from .catalogue import Listed, RemoteFile

# A busy or broken hub may answer otherwise in a minute. These statuses will not change.
_REFUSALS = (401, 403, 404, 410, 451)


class DownloadRefused(ModelError):
    """The hub answered, and the answer was no."""


class _Bar:
    """As much of a tqdm bar as a download uses."""

    def __init__(self, report: Callable[[int], None], *, initial: int, **_: object) -> None:
        self._report, self._done = report, initial

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def update(self, count: int) -> None:
        self._done += count
        self._report(self._done)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch_the_rest(model: Listed, file: RemoteFile, part: Path, progress: Progress) -> None:
    """`hf_hub_download` would start a cut file afresh, refuse a plain mirror and send the user's token."""
    # The library reads both when it is first imported. A mirror may take minutes over a file that it lacks.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DOWNLOAD_TIMEOUT", "300")
    from huggingface_hub.file_download import http_get

    bar: Any = partial(_Bar, lambda done: progress(f"fetching {model.name}/{file.name}", done, file.size))
    with part.open("ab") as target:
        http_get(model.url(file), target, resume_size=target.tell(), expected_size=file.size, tqdm_class=bar)


def download(model: Listed, file: RemoteFile, progress: Progress) -> None:
    import httpx2

    url, part = model.url(file), model.folder / f"{file.name}.part"
    if part.exists() and part.stat().st_size > file.size:
        part.unlink()
    try:
        _fetch_the_rest(model, file, part, progress)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in _REFUSALS:
            raise DownloadRefused(f"The download of {url} was refused (HTTP {status}).") from error
        reason = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(f"Could not fetch {url} ({reason}); run the command again to resume.") from error
    if sha256_of(part) != file.sha256:
        part.unlink()
        raise ModelError(f"The file from {url} does not match its checksum, so it was discarded; try again.")
    part.replace(model.folder / file.name)
