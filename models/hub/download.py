"""Fetching one file: resumed if it was interrupted, and in place only once its checksum matches."""

import hashlib
import re
from pathlib import Path

import httpx

from ...base.errors import ModelError
from ...base.progress import Progress

_TRIES = 3


class DownloadRefused(ModelError):
    """The hub answered, and the answer was no."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stated_checksum(response: httpx.Response) -> str | None:
    """Hugging Face gives a large file's SHA-256 as the ETag of its first answer."""
    first = (*response.history, response)[0]
    tag = (first.headers.get("x-linked-etag") or first.headers.get("etag", "")).strip('"')
    return tag if re.fullmatch("[0-9a-f]{64}", tag) else None


def _continue(url: str, partial: Path, progress: Progress) -> str | None:
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=300) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return _stated_checksum(response)
        if response.is_client_error:
            raise DownloadRefused(f"The download of {url} was refused (HTTP {response.status_code}).")
        response.raise_for_status()
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            have = 0
        total = have + int(response.headers.get("content-length", 0))
        with partial.open("ab" if have else "wb") as file:
            for chunk in response.iter_bytes():
                have += file.write(chunk)
                progress(f"fetching {partial.parent.name}/{partial.stem}", have, max(have, total))
        return _stated_checksum(response)


def download(url: str, target: Path, sha256: str | None, progress: Progress) -> None:
    partial = target.with_name(target.name + ".part")
    for tries_left in reversed(range(_TRIES)):
        try:
            stated = _continue(url, partial, progress)
            break
        except httpx.HTTPError as error:
            if not tries_left:
                reason = str(error).partition("\n")[0] or type(error).__name__
                raise ModelError(f"Could not fetch {url} ({reason}); run the command again to resume.") from error
    if sha256_of(partial) != (sha256 or stated):
        partial.unlink()
        raise ModelError(f"The file from {url} does not match its checksum, so it was discarded; try again.")
    partial.replace(target)
