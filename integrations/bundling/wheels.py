"""The wheels of Nightcap's dependencies, through the user's own pip and its settings."""

import logging
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from importlib import metadata, util
from pathlib import Path

from ...base.errors import Refused

_UNPINNED = re.compile(r"nightcap|pip|llama[-_]cpp[-_]python", re.IGNORECASE)
_log = logging.getLogger("nightcap")


def require_pip() -> None:
    if util.find_spec("pip") is None:
        raise Refused(f"Making a bundle needs pip; run `{sys.executable} -m ensurepip` first.")


def pip(doing: str, *arguments: str | Path, environment: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments],
        env=environment or os.environ,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        lines = [line.strip() for line in done.stderr.splitlines() if line.strip()]
        errors = [line.removeprefix("ERROR: ") for line in lines if re.match("ERROR|CMake Error", line)] or lines[-1:]
        raise Refused(f"{doing} failed (pip: {'; '.join(errors[:2]) or f'exit code {done.returncode}'}).")


def _installed_versions() -> str:
    """Those that an index can have: a local version is someone's own build."""
    versions = {found.name: found.version for found in reversed(list(metadata.distributions())) if found.name}
    return "".join(
        f"{name}=={version}\n"
        for name, version in versions.items()
        if not _UNPINNED.fullmatch(name) and "+" not in version
    )


def download(own: Path, llama: Path, given: Path | None, into: Path) -> None:
    """Only wheels, so that nothing is compiled for this CPU here, or has to be compiled there."""
    pins = own.with_name("installed.txt")
    pins.write_text(_installed_versions(), encoding="utf-8")
    wanted: list[str | Path] = ["download", "--only-binary", ":all:", "--dest", into, own, llama, "pip"]
    wanted += ["--find-links", given] if given else []
    try:
        pip("Fetching the wheels", *wanted, "--constraint", pins)
    except Refused:
        pip("Fetching the wheels", *wanted)
        _log.warning("Not all of the versions installed here could be fetched, so the bundle has the newest that fit.")
