"""The second opinion: an entailment model, and adapters that teach it Nightcap's other questions."""

import hashlib
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ..boundary import Question
from ..hub.machine import default_threads
from .deberta import Adapter, Deberta, Floats, Reading

ADAPTERS = Path(__file__).with_name("adapters")
QUESTIONS: dict[str, tuple[Question, ...]] = {"notes": ("relation", "lasting"), "critiques": ("repair",)}
"""What each adapter answers. Entailment is what the publisher trained, and needs none."""


def _logits(question: Question, reading: Reading, adapter: Adapter) -> Floats:
    if question == "entailment":
        return reading.entailment
    logits = adapter[f"{question}.weight"] @ reading.mean + adapter[f"{question}.bias"]
    return logits + adapter["relation.first"] @ reading.first if question == "relation" else logits


class TunedDeberta:
    """Implements `SecondOpinion`. Nothing is loaded until the first question."""

    name = "deberta-v3-base-nli"

    def __init__(self, folder: Path, adapters: Path = ADAPTERS, *, threads: int = 0) -> None:
        self._folder, self._files = folder, {name: adapters / f"{name}.safetensors" for name in QUESTIONS}
        self._threads = threads or default_threads()
        # A sleep on a server asks from several threads, which must not load it twice.
        self._one_at_a_time = threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(file.read_bytes() for file in self._files.values())).hexdigest()[:16]

    @cached_property
    def _network(self) -> Deberta:
        return Deberta(self._folder, self._threads)

    @cached_property
    def _adapters(self) -> dict[Question, Adapter]:
        from safetensors.numpy import load_file

        loaded = {
            name: {k: v.astype(np.float32) for k, v in load_file(file).items()} for name, file in self._files.items()
        }
        return {question: loaded[name] for name, questions in QUESTIONS.items() for question in questions}

    def answer(self, question: Question, cases: Sequence[tuple[str, ...]]) -> list[tuple[float, ...]]:
        # A short case is too small to share out among the cores, so several are read at once.
        with self._one_at_a_time, ThreadPoolExecutor(self._threads) as pool:
            adapter = self._adapters.get(question, {})
            readings = list(pool.map(partial(self._network.read, adapter=adapter), cases))
        logits = [_logits(question, reading, adapter) for reading in readings]
        return [tuple((row - np.logaddexp.reduce(row)).tolist()) for row in logits]
