"""One sequence in llama.cpp's context, with as little as possible read twice."""

import contextlib
import ctypes
import hashlib
from collections.abc import Sequence

import llama_cpp
import numpy as np
from llama_cpp._internals import LlamaContext
from numpy.typing import NDArray

from ....base.errors import ModelError
from ....base.files import replacing
from ....base.paths import cache_folder
from .loading import BATCH

_SAVED_PREFIXES = 16
# Loading a saved prefix takes less time than reading a token, so even a trained writer's one line is kept.
_WORTH_SAVING = 4


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


class Context:
    def __init__(self, context: LlamaContext, fingerprint: str) -> None:
        llama = context.model
        self._context, self._vocabulary_size, self.size = context.ctx, llama.n_vocab(), context.n_ctx()
        self._identity = f"{fingerprint} {llama_cpp.__version__}"
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        self.tokens: list[int] = []
        self.can_rewind = not (
            llama_cpp.llama_model_is_recurrent(llama.model) or llama_cpp.llama_model_is_hybrid(llama.model)
        )

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens, or none where the model cannot go back."""
        memory = llama_cpp.llama_get_memory(self._context)
        assert memory is not None
        if length < len(self.tokens):
            if not (self.can_rewind and llama_cpp.llama_memory_seq_rm(memory, 0, length, -1)):
                llama_cpp.llama_memory_clear(memory, True)
                length = 0
            del self.tokens[length:]

    def extend(self, tokens: Sequence[int], outputs: int) -> list[NDArray[np.float32]]:
        """Read the tokens, and give the logits after each of the last `outputs`."""
        batch, logits = self._batch, []
        for start in range(0, len(tokens), BATCH):
            chunk = tokens[start : start + BATCH]
            batch.n_tokens = len(chunk)
            for i, token in enumerate(chunk):
                batch.token[i], batch.pos[i] = token, len(self.tokens) + i
                batch.n_seq_id[i], batch.seq_id[i][0] = 1, 0
                batch.logits[i] = start + i >= len(tokens) - outputs
            code = llama_cpp.llama_decode(self._context, batch)
            if code:
                raise ModelError(f"llama.cpp failed while reading a prompt (code {code}).")
            self.tokens += chunk
            for i in range(max(0, len(tokens) - outputs - start), len(chunk)):
                row = llama_cpp.llama_get_logits_ith(self._context, i)
                logits.append(np.ctypeslib.as_array(row, (self._vocabulary_size,)).copy())
        return logits

    def prepare(self, prompt: Sequence[int], fixed: int) -> list[int]:
        """Reuse what can be reused of a prompt, and give the rest, at least one token."""
        self.rewind(min(shared_length(self.tokens, prompt), len(prompt) - 1))
        if fixed - len(self.tokens) >= _WORTH_SAVING:
            self._start_from(list(prompt[:fixed]))
        return list(prompt[len(self.tokens) :])

    def _start_from(self, prefix: list[int]) -> None:
        """A template's instructions and examples are read once, and kept on disk for later runs."""
        folder = cache_folder() / "prefixes"
        path = folder / f"{hashlib.sha256(f'{self._identity} {prefix}'.encode()).hexdigest()[:24]}.kv"
        array, count = (llama_cpp.llama_token * len(prefix))(*prefix), ctypes.c_size_t()
        self.rewind(0)
        if path.exists() and llama_cpp.llama_state_seq_load_file(
            self._context, bytes(path), 0, array, len(prefix), ctypes.byref(count)
        ):
            self.tokens = prefix
            return
        self.extend(prefix, outputs=0)
        # The cache may be read-only or full, which costs time and nothing else.
        with contextlib.suppress(OSError):
            with replacing(path) as scratch:
                if not llama_cpp.llama_state_seq_save_file(self._context, bytes(scratch), 0, array, len(prefix)):
                    raise OSError("not saved")
            for old in sorted(folder.glob("*.kv"), key=lambda file: -file.stat().st_mtime)[_SAVED_PREFIXES:]:
                old.unlink()

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
