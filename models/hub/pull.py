"""Putting a listed model on disk, and telling whether it is still intact."""

import json
from pathlib import Path

from filelock import FileLock

from ...base.files import replacing, write_text
from ...base.progress import Progress
from .catalogue import PRESETS, SECOND_OPINION, SMALL, Listed
from .download import DownloadRefused, download, sha256_of

_CHECKSUMS = "checksums.json"


def _has(path: Path, sha256: str | None) -> bool:
    return path.is_file() and sha256_of(path) == sha256


def is_intact(model: Listed) -> bool:
    """Whether each file has its pinned checksum or, if it was converted, the one it had then."""
    try:
        checksums = dict(json.loads((model.folder / _CHECKSUMS).read_text(encoding="utf-8")))
    except (OSError, ValueError):
        checksums = {}
    checksums |= {file.name: file.sha256 for file in model.files}
    return all(_has(path, checksums.get(path.name)) for path in model.installed_files)


def _alternatives(model: Listed) -> str:
    if model.name not in PRESETS:
        return f"Set HF_ENDPOINT to a mirror, copy the files into {model.folder}, or sleep with `--model none`."
    smaller = "" if model is SMALL else "`--model small`, "
    return f"Choose instead {smaller}`--model PATH` for any GGUF file that you have, or `--model none`."


def _fetch(model: Listed, progress: Progress) -> None:
    for file in model.files:
        if not _has(model.folder / file.name, file.sha256):
            try:
                download(model, file, progress)
            except DownloadRefused as error:
                raise DownloadRefused(f"{error} {_alternatives(model)}") from error
    if model.converted_to:
        from .convert import convert_llama

        with replacing(model.path) as scratch:
            convert_llama(model.folder, scratch, model.repository, progress)
        for file in model.files:
            (model.folder / file.name).unlink()
    write_text(model.folder / _CHECKSUMS, json.dumps({p.name: sha256_of(p) for p in model.installed_files}))


def pull(model: Listed, progress: Progress) -> None:
    """Fetch whatever is missing or damaged."""
    model.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(model.folder.with_suffix(".lock")):
        was_intact = is_intact(model)
        if not was_intact:
            _fetch(model, progress)
        if model is SECOND_OPINION:
            from ..judge import graph_files

            progress(f"converting {model.name}", 0, 1)
            graph_files.mend(model.folder, new_weights=not was_intact)
            progress(f"converting {model.name}", 1, 1)
