"""The second opinion: an entailment model, and adapters that teach it Nightcap's other questions."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import ModelError
from ..boundary import Question
from .deberta import Array, Deberta, Kernels, Pooled

ADAPTERS = Path(__file__).with_name("adapters")
QUESTIONS: dict[str, tuple[Question, ...]] = {"notes": ("relation", "lasting"), "critiques": ("repair",)}
"""What each adapter answers. Entailment is what the publisher trained, and needs none."""

MAX_TOKENS = 256
_BATCH_TOKENS = 768
_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
_FIRST, _SEPARATOR = 1, 2


def _weights(path: Path) -> dict[str, NDArray[np.float32]]:
    """The file is closed again, or its pages would stay in memory beside their copies."""
    from safetensors import safe_open

    file: Any = safe_open(path, "np")
    with file:
        return {name: file.get_tensor(name).astype(np.float32) for name in set(file.keys()) - {_EMBEDDINGS}}


class Encoder:
    """The publisher's files, loaded: text in, logits out."""

    def __init__(self, folder: Path, kernels: Kernels) -> None:
        from safetensors import SafetensorError, safe_open
        from tokenizers import Tokenizer

        try:
            with ThreadPoolExecutor(1) as beside:
                weights = beside.submit(_weights, folder / "model.safetensors")
                self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            self.weights = {name: kernels.array(values) for name, values in weights.result().items()}
            file: Any = safe_open(folder / "model.safetensors", "np")
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelError(
                f"The second opinion in {folder} is missing or damaged; run `nightcap models pull small`."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # So that "[SEP]" in a note stays text.
        # The vocabulary is half of the file; its rows are read as they are needed.
        self._embeddings = file.get_slice(_EMBEDDINGS)
        self._network = Deberta(self.weights, kernels)

    def tokens(self, case: tuple[str, ...]) -> list[int]:
        parts = [self._tokenizer.encode(text, add_special_tokens=False).ids for text in case]
        room = MAX_TOKENS - 3
        limit = max(room // len(parts), room - sum(sorted(map(len, parts))[:-1]))
        return [_FIRST, *(token for part in parts for token in (*part[:limit], _SEPARATOR))]

    def pooled(self, rows: Sequence[list[int]], adapter: Mapping[str, Array]) -> Pooled:
        width = max(map(len, rows))
        vectors = {token: self._embeddings[token] for token in {0}.union(*rows)}
        embedded = np.array([[vectors[token] for token in row + [0] * (width - len(row))] for row in rows])
        mask = np.arange(width) < np.array([len(row) for row in rows])[:, None]
        return self._network.pooled(embedded, mask, adapter)

    def logits(self, question: Question, pooled: Pooled, adapter: Mapping[str, Array]) -> Array:
        if question == "entailment":
            return self._network.linear(pooled.first, "classifier", adapter)
        logits = self._network.linear(pooled.mean, question, adapter)
        return logits + pooled.first @ adapter["relation.first"].T if question == "relation" else logits


def batches_by_length(rows: Sequence[list[int]], tokens: int = _BATCH_TOKENS) -> list[list[int]]:
    """The rows' positions, grouped so that little work goes on padding."""
    batches: list[list[int]] = []
    for position in sorted(range(len(rows)), key=lambda i: -len(rows[i])):
        longest = len(rows[batches[-1][0]]) if batches else tokens + 1
        if batches and (len(batches[-1]) + 1) * longest <= tokens and longest <= 1.25 * len(rows[position]):
            batches[-1].append(position)
        else:
            batches.append([position])
    return batches


class TunedDeberta:
    """Implements `SecondOpinion`. Nothing is loaded until the first question."""

    name = "deberta-v3-base-nli"

    def __init__(self, folder: Path, adapters: Path = ADAPTERS) -> None:
        self._folder, self._files = folder, {name: adapters / f"{name}.safetensors" for name in QUESTIONS}
        # A sleep on a server asks from several threads, and the network extends its positions in place.
        self._one_at_a_time = threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(file.read_bytes() for file in self._files.values())).hexdigest()[:16]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._folder, Kernels())

    @cached_property
    def _adapters(self) -> dict[Question, dict[str, NDArray[Any]]]:
        from safetensors.numpy import load_file

        loaded = {
            name: {k: v.astype(np.float32) for k, v in load_file(file).items()} for name, file in self._files.items()
        }
        return {question: loaded[name] for name, questions in QUESTIONS.items() for question in questions}

    def answer(self, question: Question, cases: Sequence[tuple[str, ...]]) -> list[tuple[float, ...]]:
        with self._one_at_a_time:
            adapter = self._adapters.get(question, {})
            rows = [self._encoder.tokens(case) for case in cases]
            answers: list[tuple[float, ...]] = [()] * len(rows)
            for batch in batches_by_length(rows):
                pooled = self._encoder.pooled([rows[i] for i in batch], adapter)
                for position, logits in zip(batch, self._encoder.logits(question, pooled, adapter), strict=True):
                    answers[position] = tuple((logits - np.logaddexp.reduce(logits)).tolist())
            return answers
