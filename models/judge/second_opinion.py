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


def _logits(question: Question, reading: Reading, heads: Adapter) -> Floats:
    if question == "entailment":
        return reading.entailment
    logits = heads[f"{question}.weight"] @ reading.mean + heads[f"{question}.bias"]
    return logits + heads["relation.first"] @ reading.first if question == "relation" else logits


class TunedDeberta:
    """Implements `SecondOpinion`. Nothing is loaded until the first question."""

    name = "deberta-v3-base-nli"

    def __init__(self, folder: Path, adapters: Path = ADAPTERS, *, threads: int = 0) -> None:
        self._folder, self._files = folder, {name: adapters / f"{name}.safetensors" for name in QUESTIONS}
        self._threads = threads or default_threads()
        self._loading = threading.Lock()
        self._loaded: dict[str | None, tuple[Adapter, Adapter]] = {}
        # A case is too small to share out well among the cores, so several are read at once, whoever asks.
        self._readers = ThreadPoolExecutor(self._threads)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(file.read_bytes() for file in self._files.values())).hexdigest()[:16]

    @cached_property
    def _network(self) -> Deberta:
        return Deberta(self._folder, self._threads)

    def _adapter(self, question: Question) -> tuple[Adapter, Adapter]:
        """What goes into the network, and the heads that read its output."""
        from safetensors.numpy import load_file

        name = next((name for name, questions in QUESTIONS.items() if question in questions), None)
        with self._loading:
            if name not in self._loaded:
                stored = load_file(self._files[name]) if name else {}
                joined = self._network.joined(stored)
                self._loaded[name] = joined, {k: v.astype(np.float32) for k, v in stored.items() if k not in joined}
        return self._loaded[name]

    def answer(self, question: Question, cases: Sequence[tuple[str, ...]]) -> list[tuple[float, ...]]:
        joined, heads = self._adapter(question)
        readings = self._readers.map(partial(self._network.read, joined=joined), cases)
        logits = [_logits(question, reading, heads) for reading in readings]
        return [tuple((row - np.logaddexp.reduce(row)).tolist()) for row in logits]
