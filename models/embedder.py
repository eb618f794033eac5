"""Texts as unit vectors."""

import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import ModelError
from ..base.text.terms import content_terms

_WIDTH = 384
_BATCH = 32


def _unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, dtype=np.float32)


class MiniLM:
    """all-MiniLM-L6-v2 on onnxruntime. Nothing is loaded until the first text."""

    name = "all-MiniLM-L6-v2"
    knows_meaning = True

    def __init__(self, folder: Path, threads: int) -> None:
        self._folder, self._threads = folder, threads

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 4
        # Idle threads that spin would take the cores from the next model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            session = onnxruntime.InferenceSession(
                str(self._folder / "model.onnx"), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has a narrower common class.
            raise ModelError(f"The embedder in {self._folder} is damaged; run `nightcap models pull small`.") from error
        tokenizer.enable_truncation(256)
        tokenizer.no_padding()
        return tokenizer, session

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
        for start in range(0, len(order), _BATCH):
            tokenizer, session = self._loaded
            batch = order[start : start + _BATCH]
            encoded = [tokenizer.encode(texts[i]) for i in batch]
            for encoding in encoded:
                encoding.pad(max(map(len, encoded)))
            ids = np.array([e.ids for e in encoded], np.int64)
            mask = np.array([e.attention_mask for e in encoded], np.int64)
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = (session.run(None, feed)[0] * mask[:, :, None]).sum(axis=1)
        return _unit(vectors)


class WordOverlap:
    """Stands in where no embedder is on disk: similarity is the share of words in common."""

    name = "word-overlap"
    knows_meaning = False

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        for row, text in enumerate(texts):
            for term in content_terms(text) or {text}:
                # Several signed slots a term, so that one collision means little.
                for salt in range(4):
                    code = zlib.crc32(f"{term}{salt}{term}".encode())
                    vectors[row, code % _WIDTH] += 1 if code & 0x10000 else -1
        return _unit(vectors)
