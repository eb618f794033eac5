"""Greedy choice of tokens under the grammar of a pydantic model."""

import ctypes
import json
from functools import cache

import llama_cpp
import numpy as np
from llama_cpp.llama_grammar import json_schema_to_gbnf
from numpy.typing import NDArray
from pydantic import BaseModel

from ....base.errors import ModelError

_CANDIDATE = np.dtype([("id", np.intc), ("logit", np.single), ("p", np.single)], align=True)


@cache
def _rules(shape: type[BaseModel]) -> bytes:
    schema = shape.model_json_schema()
    return str(json_schema_to_gbnf(json.dumps(schema), list(schema["properties"]))).encode()


def opening(shape: type[BaseModel]) -> str:
    """How every reply starts. It is read with the prompt, at a fraction of the cost of writing it."""
    return f'{{"{next(iter(shape.model_fields))}":'


class Grammar:
    def __init__(self, vocabulary: llama_cpp.llama_vocab_p, shape: type[BaseModel]) -> None:
        self._sampler = llama_cpp.llama_sampler_init_grammar(vocabulary, _rules(shape), b"root")
        if not self._sampler:
            raise ModelError(f"llama.cpp cannot make a grammar for {shape.__name__}.")

    def _best_allowed(self, tokens: NDArray[np.intp], logits: NDArray[np.float32]) -> int | None:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"], candidates["logit"] = tokens, logits[tokens]
        array = llama_cpp.llama_token_data_array(
            data=candidates.ctypes.data_as(llama_cpp.llama_token_data_p), size=len(tokens), selected=-1, sorted=False
        )
        llama_cpp.llama_sampler_apply(self._sampler, ctypes.byref(array))
        best = candidates[candidates["logit"].argmax()]
        return int(best["id"]) if np.isfinite(best["logit"]) else None

    def pick(self, logits: NDArray[np.float32]) -> int:
        """Masking the whole vocabulary is slow, so the model's favourite is tried alone first."""
        for tokens in (np.array([logits.argmax()]), np.arange(len(logits))):
            token = self._best_allowed(tokens, logits)
            if token is not None:
                self.accept(token)
                return token
        raise ModelError("The model has no token that fits the reply's grammar.")

    def accept(self, token: int) -> None:
        llama_cpp.llama_sampler_accept(self._sampler, token)

    def close(self) -> None:
        llama_cpp.llama_sampler_free(self._sampler)
