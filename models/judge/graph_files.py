"""The judge's graph on disk, in a folder beside the weights that it is built from."""

import json
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock

from ..hub.download import sha256_of

if TYPE_CHECKING:
    from onnx import ModelProto

FOLDER = "graph-2"
_LOCK, _GRAPH, _TENSORS, _CHECKSUMS = "graph.lock", "graph.onnx", "tensors.bin", "checksums.json"


def _build(folder: Path) -> "ModelProto":
    from safetensors import safe_open

    from .graph import write_graph

    file: Any = safe_open(folder / "model.safetensors", "np")
    with file:
        return write_graph(lambda name: file.get_tensor(name).astype(np.float32))


def _checksums(built: Path) -> str:
    return json.dumps({name: sha256_of(built / name) for name in (_GRAPH, _TENSORS)})


def _save(folder: Path) -> None:
    """The graph's folder appears whole or not at all. The caller holds the lock."""
    import onnx

    scratch = folder / f"{FOLDER}.tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(FileNotFoundError):
        (folder / FOLDER).rename(scratch)
        shutil.rmtree(scratch)
    scratch.mkdir()
    try:
        # Tensors in a file of their own are mapped, not copied. onnx would create it for its owner's eyes only.
        (scratch / _TENSORS).touch()
        onnx.save_model(_build(folder), scratch / _GRAPH, save_as_external_data=True, location=_TENSORS)
        (scratch / _CHECKSUMS).write_text(_checksums(scratch), encoding="utf-8")
        for path in scratch.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        scratch.rename(folder / FOLDER)
        for earlier in set(folder.glob("graph-*")) - {folder / FOLDER}:
            shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _is_intact(built: Path) -> bool:
    try:
        return (built / _CHECKSUMS).read_bytes() == _checksums(built).encode()
    except OSError:
        return False


def mend(folder: Path, *, new_weights: bool) -> None:
    """Build the graph unless it is there and intact."""
    with FileLock(folder / _LOCK):
        if new_weights or not _is_intact(folder / FOLDER):
            _save(folder)


def saved_or_built(folder: Path) -> str | bytes:
    """The graph's path or, where it cannot be written, the graph itself. A bundle or an older pull has none yet."""
    path = folder / FOLDER / _GRAPH
    if not path.is_file():
        try:
            mend(folder, new_weights=False)
        except OSError as error:
            graph = _build(folder)
            logging.getLogger("nightcap").warning(
                "Cannot write to %s (%s), so the second opinion is converted at each start.", folder, error.strerror
            )
            return bytes(graph.SerializeToString())
    return str(path)
