"""Texts as unit vectors."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import ModelError
from ..base.text.terms import content_terms, script
from . import onnx_weights
from .batches import batches_by_length
from .bert import Bert

_WIDTH = 384
_BATCH_TOKENS = 768
_WITHOUT_THE_RUNTIME = 16
_MATRICES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def _unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, dtype=np.float32)


@contextmanager
def _loading(folder: Path, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The libraries have no narrower common class.
        raise ModelError(f"The embedder in {folder} is damaged; run `nightcap models pull {name}`.") from error


def _tokenizer(folder: Path, most_tokens: int) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(most_tokens)
    tokenizer.no_padding()
    return tokenizer


def _one_by_one(tokenizer: Any, model: Bert, texts: Sequence[str]) -> NDArray[np.float32]:
    sums = [model.outputs(tokenizer.encode(text).ids).sum(axis=0) for text in texts]
    return _unit(np.reshape(sums, (len(texts), _WIDTH)))


class MiniLM:
    """all-MiniLM-L6-v2. Nothing is loaded until the first text.

    onnxruntime is twice as quick a text, but takes as long to start as twenty texts do on numpy.
    """

    name = "all-MiniLM-L6-v2"
    knows_meaning = True

    def __init__(self, folder: Path, threads: int) -> None:
        self._folder = folder
        self._threads = threads
        self.left_for_numpy = _WITHOUT_THE_RUNTIME
        """How many more texts are embedded before the runtime is started."""

    def reads(self, text: str) -> bool:
        return script(text) == "LATIN"

    @cached_property
    def _tokenizer(self) -> Any:
        with _loading(self._folder, "small"):
            return _tokenizer(self._folder, 256)

    @cached_property
    def _on_numpy(self) -> Bert:
        with _loading(self._folder, "small"):
            weights = onnx_weights.read(self._folder / "model.onnx")
            # The export left the matrices unnamed and transposed, in the order of their use.
            matrices = [matrix.T for name, matrix in weights.items() if name.startswith("onnx::MatMul")]
            names = [f"encoder.layer.{layer}.{part}.weight" for layer, part in product(range(6), _MATRICES)]
            weights.update(zip(names, matrices, strict=True))
            table = weights["embeddings.word_embeddings.weight"]
        return Bert(weights.__getitem__, table.__getitem__, layers=6)

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        from .hub.machine import default_threads

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads or default_threads()
        options.log_severity_level = 4
        # Idle threads that spin would take the cores from the next model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with _loading(self._folder, "small"):
            return onnxruntime.InferenceSession(
                str(self._folder / "model.onnx"), options, providers=["CPUExecutionProvider"]
            )

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        self.left_for_numpy -= len(texts)
        if texts and self.left_for_numpy >= 0:
            return _one_by_one(self._tokenizer, self._on_numpy, texts)
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        rows = [self._tokenizer.encode(text) for text in texts]
        for batch in batches_by_length(rows, _BATCH_TOKENS):
            encoded = [rows[i] for i in batch]
            for encoding in encoded:
                encoding.pad(max(map(len, encoded)))
            ids = np.array([e.ids for e in encoded], np.int64)
            mask = np.array([e.attention_mask for e in encoded], np.int64)
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = (self._session.run(None, feed)[0] * mask[:, :, None]).sum(axis=1)
        return _unit(vectors)


class Multilingual:
    """paraphrase-multilingual-MiniLM-L12-v2, from its publisher's own weights."""

    name = "paraphrase-multilingual-MiniLM-L12-v2"
    knows_meaning = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def reads(self, text: str) -> bool:
        return True

    @cached_property
    def _loaded(self) -> tuple[Any, Bert]:
        from safetensors import safe_open

        with _loading(self._folder, "multilingual"):
            file: Any = safe_open(self._folder / "model.safetensors", "numpy")
            table = file.get_slice("embeddings.word_embeddings.weight")
            tokenizer = _tokenizer(self._folder, 128)

        def word_rows(tokens: list[int]) -> NDArray[np.float32]:
            return np.vstack([table[token : token + 1] for token in tokens])

        return tokenizer, Bert(cache(file.get_tensor), word_rows, layers=12)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return _one_by_one(*self._loaded, texts) if texts else np.zeros((0, _WIDTH), np.float32)


class WordOverlap:
    """Stands in where no embedder is on disk: similarity is the share of words in common."""

    # Stored vectors are made again when the name changes, as it must whenever the stems do.
    name = "word-overlap-2"
    knows_meaning = False

    def reads(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        for row, text in enumerate(texts):
            for term in content_terms(text) or {text}:
                # Several signed slots a term, so that one collision means little.
                for salt in range(4):
                    code = zlib.crc32(f"{term}{salt}{term}".encode())
                    vectors[row, code % _WIDTH] += 1 if code & 0x10000 else -1
        return _unit(vectors)
