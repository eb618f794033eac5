"""DeBERTa-v3 on onnxruntime, with low-rank adapters as inputs to its one graph."""

import json
import math
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.errors import ModelError
from . import graph_files
from .tokens import Tokens

Floats = NDArray[np.float32]
Adapter = Mapping[str, Floats]

_HEADS = 12
_BUCKETS, _MAX_POSITION = 256, 512


class Reading(NamedTuple):
    first: Floats
    """The first token's output, which the publisher trained for entailment and which knows little else."""
    mean: Floats
    """Of all the tokens' outputs."""
    entailment: Floats
    """The publisher's logits."""


def _position_buckets(length: int) -> NDArray[np.int64]:
    """For each pair of tokens, the row of the relative embeddings: exact nearby, logarithmic far off."""
    distance = np.arange(length)[:, None] - np.arange(length)[None, :]
    middle = _BUCKETS // 2
    growth = np.log(np.maximum(abs(distance), middle) / middle) / math.log((_MAX_POSITION - 1) / middle)
    far = np.sign(distance) * (np.ceil(growth * (middle - 1)) + middle)
    return np.where(abs(distance) <= middle, distance, far).astype(np.int64) + _BUCKETS


def _session(graph: str | bytes, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Idle threads that spin would take the cores from the next model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"], enable_fallback=False)


class _Embeddings:
    """The vocabulary is half of the publisher's file. It is read by the row: mapped, most of it becomes resident."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            table = header["deberta.embeddings.word_embeddings.weight"]
            self._path, self._width = path, table["shape"][1]
            self._start, end = (file.tell() + offset for offset in table["data_offsets"])
        if end > path.stat().st_size:
            raise EOFError(path)

    def of(self, tokens: list[int]) -> Floats:
        rows = np.zeros((len(tokens), self._width), np.float16)
        with self._path.open("rb") as file:
            for row, token in zip(rows, tokens, strict=True):
                file.seek(self._start + token * row.nbytes)
                file.readinto(row.data)
        return rows.astype(np.float32)


class Deberta:
    """Reads one case at a time: nothing is spent on padding, and no answer depends on another case."""

    def __init__(self, folder: Path, threads: int) -> None:
        try:
            self._embeddings = _Embeddings(folder / "model.safetensors")
            # Each takes a third of a second, on one core.
            with ThreadPoolExecutor(1) as pool:
                session = pool.submit(_session, graph_files.saved_or_built(folder), threads)
                self._tokens = Tokens(folder)
            self._session = session.result()
        except ImportError:
            raise
        except Exception as error:  # The libraries' errors have no narrower class in common.
            raise ModelError(
                f"The second opinion in {folder} is missing or damaged; run `nightcap models pull small`."
            ) from error
        empty = {
            wanted.name: np.zeros([size or 0 for size in wanted.shape], np.float32)
            for wanted in self._session.get_inputs()
            if wanted.name.endswith((".down", ".up"))
        }
        exact = self._session.run([f"{name}.exact" for name in empty], self._inputs([0]) | empty)
        self._exact: dict[str, Floats] = dict(zip(empty, exact, strict=True))

    def _inputs(self, tokens: list[int]) -> dict[str, NDArray[Any]]:
        buckets = _position_buckets(len(tokens))
        return {
            "embedded": self._embeddings.of(tokens),
            # The relative embeddings that a text this long needs, and which of them each pair of tokens takes.
            "rows": np.arange(buckets.min(), buckets.max() + 1, dtype=np.int64),
            "picks": np.tile(buckets - buckets.min(), (_HEADS, 1, 1)),
        }

    def joined(self, adapter: Adapter) -> Adapter:
        """The adapter together with the part of each matrix that stays in float32, as `read` takes it."""
        return self._exact | {
            name: np.concatenate([exact, adapter[name]], axis=int(name.endswith(".down")))
            for name, exact in self._exact.items()
            if name in adapter
        }

    def read(self, case: tuple[str, ...], joined: Adapter) -> Reading:
        feed = {**self._inputs(self._tokens.of(case)), **joined}
        return Reading(*(rows[0] for rows in self._session.run(Reading._fields, feed)))
