"""The peer's model server: the build of llama.cpp that Nightcap uses, with its tokens counted.

A packaged llama-server may lack this CPU's vector instructions, and would make the peer look several times slower.
"""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from nightcap.models.hub.catalogue import SMALL
from nightcap.models.hub.machine import default_threads


@contextmanager
def running_engine() -> Iterator[str]:
    from seren_server import free_port

    port = free_port()
    with subprocess.Popen([sys.executable, __file__, str(port)]) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/counts", trust_env=False)
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _serve(port: int) -> None:
    import uvicorn
    from llama_cpp import Llama, llama_cpp
    from llama_cpp.server.app import create_app
    from llama_cpp.server.settings import ModelSettings, ServerSettings

    from nightcap.models.chat.llama.loading import model_parameters

    # The server has no setting that keeps it to the kernels that Nightcap uses.
    llama_cpp.llama_model_default_params = lambda: model_parameters(gpu_layers=0)
    counts, evaluate, complete = Counter[str](), Llama.eval, Llama.create_chat_completion

    def counting_tokens(llama: Llama, tokens: Sequence[int]) -> None:
        counts["read" if len(tokens) > 1 else "written"] += len(tokens)
        evaluate(llama, tokens)

    def counting_calls(llama: Llama, **request: Any) -> Any:
        counts["calls"] += 1
        return complete(llama, **request)

    Llama.eval, Llama.create_chat_completion = counting_tokens, counting_calls  # type: ignore[method-assign, assignment]
    threads = default_threads()
    model = ModelSettings(model=str(SMALL.path), n_ctx=4096, n_threads=threads, n_threads_batch=threads, verbose=False)
    app = create_app(server_settings=ServerSettings(), model_settings=[model])
    app.get("/counts")(lambda: dict(counts))
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
