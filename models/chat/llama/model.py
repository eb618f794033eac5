"""The `ChatModel` for a GGUF file."""

import hashlib
import sys
from collections.abc import Sequence
from functools import cached_property
from importlib import util
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from ....base.errors import ModelError
from ....base.threads import sleep_when_idle
from ...boundary import Messages, Reply

if TYPE_CHECKING:
    from .decoder import Decoder

_SAMPLED_BYTES = 1 << 22


def reinstalling() -> str:
    """The commands that build llama-cpp-python anew for this Python. A tool that uv installed has no pip."""
    install = f"`{sys.executable} -m pip install --force-reinstall --no-cache-dir llama-cpp-python`"
    return install if util.find_spec("pip") else f"`{sys.executable} -m ensurepip` and then {install}"


class GgufModel:
    """Checks the file at once, but loads it only when asked something: a quiet night loads nothing."""

    parallel = 1

    def __init__(
        self, path: Path, name: str, *, threads: int, gpu_layers: int, context_tokens: int, adapter: Path | None = None
    ) -> None:
        """`adapter` is a LoRA that was trained on the bundled templates."""
        self.name, self._path, self._adapter = name, path, adapter
        self.tuned = adapter is not None
        self._options = {"threads": threads, "gpu_layers": gpu_layers, "context_tokens": context_tokens}
        try:
            size = path.stat().st_size
            with path.open("rb") as file:
                head = file.read(_SAMPLED_BYTES)
                file.seek(max(0, size - _SAMPLED_BYTES))
                digest = hashlib.sha256(head + file.read() + b"%d" % size)
            digest.update(adapter.read_bytes() if adapter else b"")
            self.fingerprint = digest.hexdigest()[:16]
        except OSError as error:
            raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
        if not head.startswith(b"GGUF"):
            raise ModelError(f"{path} is not a GGUF model file; fetch it again or choose another --model.")

    @cached_property
    def _decoder(self) -> "Decoder":
        sleep_when_idle()
        try:
            from .decoder import Decoder
        except (ImportError, OSError, RuntimeError) as error:
            raise ModelError(
                f"llama-cpp-python cannot be loaded ({error}). Run {reinstalling()}, or sleep with `--model none`."
            ) from error
        return Decoder(self._path, self._adapter, self.fingerprint, **self._options)

    def choose(self, messages: Messages, options: Sequence[str], *, fixed: int = 0) -> Reply:
        return self._decoder.choose(messages, options, fixed)

    def write(
        self, messages: Messages, shape: type[BaseModel] | None, max_tokens: int, *, fixed: int = 0, likely: str = ""
    ) -> Reply:
        return self._decoder.write(messages, shape, max_tokens, fixed, likely)

    def close(self) -> None:
        decoder = self.__dict__.pop("_decoder", None)
        if decoder:
            decoder.close()
