"""The floor: what a sleep would take if Nightcap's own code took no time, and writing were as quick as reading.

Run as a program, it is one night: it loads the models that the night used, embeds its notes, and asks the second
opinion each of its questions. Every token of the chat model is then added at its best batched rate.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from nightcap.models.embedder import MiniLM
from nightcap.models.hub.catalogue import EMBEDDER, SECOND_OPINION, SMALL
from nightcap.models.hub.machine import default_threads
from nightcap.models.judge.second_opinion import TunedDeberta

if TYPE_CHECKING:
    from ours import Nights, Run

# A larger batch shares the weights among more tokens, but has more to attend to.
_BATCHES = (32, 64, 128)


def _seconds_a_token() -> float:
    from nightcap.models.chat.llama.context import Context
    from nightcap.models.chat.llama.loading import open_context, open_model

    rates = []
    with closing(open_model(SMALL.path, gpu_layers=0)) as model:
        context = Context(open_context(model, None, default_threads(), tokens=512), "floor")
        for size in _BATCHES * 2:
            context.rewind(0)
            started = time.monotonic()
            context.extend(range(1000, 1000 + size), outputs=1)
            rates.append((time.monotonic() - started) / size)
    return min(rates)


def measure(nights: "Nights", home: Path) -> "Run":
    from ours import Run

    from nightcap.memory.records import sleeps
    from nightcap.memory.store.ledger import Ledger

    run = Run()
    with closing(Ledger(home)) as ledger:
        for night, sleep in zip(nights, sleeps.select(ledger, "1")[::-1], strict=True):
            opinions, chats = defaultdict(list), []
            for call in sleeps.calls_of(ledger, sleep.id):
                if call.model == TunedDeberta.name:
                    opinions[call.template].append(json.loads(call.prompt))
                else:
                    chats.append(call)
            work = {"notes": [note["content"] for note in night], "opinions": opinions, "chatted": bool(chats)}
            with run.timing():
                subprocess.run([sys.executable, __file__], input=json.dumps(work).encode(), check=True)
            run.read += sum(call.tokens_read for call in chats)
            run.written += sum(call.tokens_written for call in chats)
            run.calls += len(chats)
    run.seconds += (run.read + run.written) * _seconds_a_token()
    return run


def _one_night(notes: list[str], opinions: dict[str, list[list[str]]], chatted: bool) -> None:
    threadpool_limits(default_threads(), "blas")
    MiniLM(EMBEDDER.folder, default_threads()).embed(notes)
    opinion = TunedDeberta(SECOND_OPINION.folder)
    for question, cases in opinions.items():
        opinion.answer(question, [tuple(texts) for texts in cases])
    if chatted:
        from nightcap.models.chat.llama.loading import open_model

        open_model(SMALL.path, gpu_layers=0).close()


if __name__ == "__main__":
    _one_night(**json.load(sys.stdin))
