"""The floor: loading each model every night, embedding, and Nightcap's own tokens at each model's raw rate.

Run as a program, it is one night's loading and embedding, with the second opinion asked one case at a time.
"""

import json
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import llama_cpp

from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION, SMALL
from nightcap.models.hub.machine import default_threads
from nightcap.models.judge.second_opinion import TunedDeberta

if TYPE_CHECKING:
    from ours import Nights, Run


def _load() -> llama_cpp.Llama:
    threads = default_threads()
    return llama_cpp.Llama(str(SMALL.path), n_ctx=2048, n_threads=threads, n_threads_batch=threads, verbose=False)


def _raw_rates() -> tuple[float, float]:
    """Seconds a token, reading in one large batch and writing one by one with no grammar."""
    with closing(_load()) as llama:
        llama.eval([1] * 8)
        started = time.monotonic()
        llama.eval(list(range(1000, 1256)))
        reading = (time.monotonic() - started) / 256
        started = time.monotonic()
        for token in range(1000, 1064):
            llama.eval([token])
        return reading, (time.monotonic() - started) / 64


def measure(nights: "Nights", home: Path) -> "Run":
    from ours import Run

    from nightcap.memory.records import sleeps
    from nightcap.memory.store.ledger import Ledger

    run = Run()
    with closing(Ledger(home)) as ledger:
        for night, sleep in zip(nights, sleeps.select(ledger, "1")[::-1], strict=True):
            calls = sleeps.calls(ledger, "sleep_id = ?", sleep.id)
            opinions = [(call.template, json.loads(call.prompt)) for call in calls if call.model == TunedDeberta.name]
            work = json.dumps([[note["content"] for note in night], opinions])
            with run.timing():
                subprocess.run([sys.executable, __file__], input=work.encode(), check=True)
            run.read += sum(call.tokens_read for call in calls)
            run.written += sum(call.tokens_written for call in calls)
            run.calls += len(calls) - len(opinions)
    reading, writing = _raw_rates()
    run.seconds += run.read * reading + run.written * writing
    return run


if __name__ == "__main__":
    notes, cases = json.load(sys.stdin)
    with closing(_load()):
        MiniLM(EMBEDDER.folder, default_threads()).embed(notes)
        opinion = TunedDeberta(SECOND_OPINION.folder)
        for question, texts in cases:
            opinion.answer(question, [tuple(texts)])
