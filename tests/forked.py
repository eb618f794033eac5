"""For the scripts that crash and crowd a home: children that start at once, as all is imported before the fork."""

import gc
import json
import logging
import os
import signal
import traceback
from contextlib import contextmanager
from importlib import import_module
from unittest.mock import patch

from scripted import ScriptedChat, ScriptedOpinion, SharedWords, trusting_weights

from nightcap.api import loading
from nightcap.models.embedder import WordOverlap
from nightcap.pipeline.ask.weights import Weights

_SLOW_TO_IMPORT = (
    "chromadb.api.rust",
    "chromadb.telemetry.product.posthog",
    "nightcap.api.runs",
    "nightcap.memory.search.by_meaning",
    "nightcap.pipeline.sleep.run",
)


def use_scripted_models(place, opinion=ScriptedOpinion):
    """Also leaves the user's own settings, cache and checkout out of it."""
    for name in [name for name in os.environ if name.startswith("NIGHTCAP_")]:
        del os.environ[name]
    os.environ["NIGHTCAP_CACHE"] = str(place / "cache")
    os.chdir(place)
    logging.getLogger("nightcap").addHandler(logging.NullHandler())
    loading.chat_model = lambda settings: None if settings.model == "none" else ScriptedChat()
    loading.second_opinion = lambda settings: opinion()
    loading.embedder = lambda settings: SharedWords()
    Weights.shipped = trusting_weights
    for module in _SLOW_TO_IMPORT:
        import_module(module)


@contextmanager
def rehearsal():
    """Work done in here loads the modules and patterns that every child would otherwise load for itself.

    Its embedder needs no index, since Chroma's threads would not survive a fork.
    """
    with patch.object(loading, "embedder", lambda settings: WordOverlap()):
        yield
    gc.freeze()  # Else a child's collector touches, and so copies, every page of the parent.


class Child:
    """Runs `function(send, *arguments)` in another process. What it sends survives its being killed."""

    def __init__(self, function, *arguments):
        self._reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                function(lambda value: os.write(writing, json.dumps(value).encode() + b"\n"), *arguments)
                os._exit(0)
            except BaseException:  # noqa: BLE001  (nothing may return into the parent's code)
                traceback.print_exc()
                os._exit(1)
        os.close(writing)

    def finish(self, *, may_be_killed=False):
        with os.fdopen(self._reading) as pipe:
            sent = [json.loads(line) for line in pipe]
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.was_killed = code == -signal.SIGKILL
        assert code == 0 or (may_be_killed and self.was_killed), f"a child ended with {code}"
        return sent
