"""Nightcap's own wheel. Nightcap is on no package index, so it is never asked for by name."""

import base64
import csv
import hashlib
import io
import shutil
import tomllib
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from ...base.errors import Refused
from .wheels import pip

ROOT = Path(__file__).resolve().parents[2]
"""The checkout, or the installed `nightcap` folder."""

_OF_THIS_INSTALLATION = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json")


def write_wheel(path: Path, files: Mapping[str, bytes]) -> None:
    """`files` are all but the RECORD."""
    info = next(name for name in files if name.endswith(".dist-info/WHEEL")).removesuffix("/WHEEL")
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.writerow((name, f"sha256={digest}", len(content)))
        rows.writerow((f"{info}/RECORD", "", ""))
        wheel.writestr(f"{info}/RECORD", record.getvalue())


def _from_installed_files(root: Path, into: Path) -> None:
    installed = next(iter(metadata.distributions(name="nightcap", path=[str(root.parent)])), None)
    if installed is None or not installed.files:
        raise Refused(f"{root} is neither a checkout nor an installed Nightcap; install it with pip and try again.")
    files = {
        file.as_posix(): file.read_binary()
        for file in installed.files
        if file.parts[0] != ".." and file.suffix != ".pyc" and file.name not in _OF_THIS_INSTALLATION
    }
    write_wheel(into / f"nightcap-{installed.version}-py3-none-any.whl", files)


def _from_checkout(root: Path, into: Path) -> None:
    """From a copy: setuptools litters its source, and would pack what an earlier build left there."""
    copy = into / "source"
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    for folder in project["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(root / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for pattern in ("pyproject.toml", "setup.py", "README*", "LICEN[SC]E*", "NOTICE*"):
        for file in root.glob(pattern):
            shutil.copy(file, copy)
    pip("Building Nightcap's wheel", "wheel", "--no-deps", "--wheel-dir", into, copy)


def own_wheel(into: Path, root: Path = ROOT) -> Path:
    into.mkdir(parents=True)
    (_from_checkout if (root / "pyproject.toml").is_file() else _from_installed_files)(root, into)
    return next(into.glob("nightcap-*.whl"))
