"""A loaded GGUF model: choices read from its logits, and replies written under a grammar."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import llama_cpp
import numpy as np
from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from numpy.typing import NDArray
from pydantic import BaseModel

from ....base.errors import ModelError, PromptTooLong
from ...boundary import Messages, Reply
from .chat import chat_tokens
from .context import Context, shared_length
from .grammar import Grammar, opening
from .guessing import Guesser
from .loading import open_context, open_model
from .template import ChatTemplate

Pick = Callable[[NDArray[np.float32]], int]


def _is_complete(text: str) -> bool:
    try:
        return text.rstrip().endswith("}") and isinstance(json.loads(text, strict=False), dict)
    except ValueError:
        return False


class Decoder:
    def __init__(
        self, path: Path, adapter: Path | None, fingerprint: str, *, threads: int, gpu_layers: int, context_tokens: int
    ) -> None:
        try:
            self._llama = open_model(path, gpu_layers)
            self._context = Context(open_context(self._llama, adapter, threads, context_tokens), fingerprint)
        except ValueError as error:
            raise ModelError(
                f"llama.cpp cannot load {path}: it is damaged, too new for this build or too large for the "
                "memory; fetch it again or choose another --model."
            ) from error
        template = self._llama.metadata().get("tokenizer.chat_template")
        if not template:
            raise ModelError(f"{path} has no chat template; choose an instruction-tuned model.")
        start, end = (
            self._text([token]) if token >= 0 else "" for token in (self._llama.token_bos(), self._llama.token_eos())
        )
        try:
            self._template = ChatTemplate(Jinja2ChatFormatter(template, eos_token=end, bos_token=start))
        except TemplateError as error:
            raise ModelError(
                f"The chat template of {path} cannot be read ({error}); choose another --model."
            ) from error
        self._vocabulary = self._llama.vocab

    def _text(self, tokens: list[int]) -> str:
        return self._llama.detokenize(tokens, special=True).decode(errors="replace")

    def _tokenize(self, text: str, special: bool = False) -> list[int]:
        return list(self._llama.tokenize(text.encode(), add_bos=False, special=special))

    def _chat(self, messages: Messages) -> list[int]:
        tokens, start = chat_tokens(messages, self._template.render, self._tokenize), self._llama.token_bos()
        wants_start = llama_cpp.llama_vocab_get_add_bos(self._vocabulary) and tokens[0] != start
        return [start, *tokens] if wants_start else tokens

    def _unread(self, messages: Messages, fixed: int, lead: list[int], reply_tokens: int) -> list[int]:
        prompt = self._chat(messages) + lead
        if len(prompt) + reply_tokens > self._context.size:
            raise PromptTooLong(
                f"The prompt and its reply need {len(prompt) + reply_tokens} tokens, but the context holds "
                f"{self._context.size}; shorten the note or raise the context_tokens setting."
            )
        prefix = self._chat([*messages[:fixed], ("user", "")]) if fixed else []
        return self._context.prepare(prompt, min(shared_length(prefix, prompt), len(prompt) - 1))

    def choose(self, messages: Messages, options: Sequence[str], fixed: int) -> Reply:
        unread = self._unread(messages, fixed, [], 1)
        (logits,) = self._context.extend(unread, outputs=1)
        scores = logits[[self._tokenize(option)[0] for option in options]]
        chances = tuple((scores - np.logaddexp.reduce(scores)).tolist())
        return Reply(options[int(scores.argmax())], chances, tokens_read=len(unread))

    def _generate(
        self, unread: list[int], pick: Pick, likely: list[int], source: list[int], limit: int
    ) -> Iterator[int]:
        """Greedy decoding. Guessed tokens are checked in one batch and kept only while the model agrees."""
        written: list[int] = []
        guesser = Guesser(likely, source, lambda token: self._text([token]))
        while len(written) < limit:
            room = (limit - len(written) - 1) * self._context.can_rewind
            guess = guesser.after(written)[:room]
            settled = len(self._context.tokens) + len(unread)
            for agreed, logits in enumerate(self._context.extend(unread + guess, outputs=len(guess) + 1)):
                written.append(pick(logits))
                yield written[-1]
                if guess[agreed : agreed + 1] != written[-1:]:
                    break
            kept = [*self._context.tokens[: settled + agreed], written[-1]]
            self._context.rewind(settled + agreed)
            unread = kept[len(self._context.tokens) :]

    def _write_text(self, messages: Messages, max_tokens: int, fixed: int, likely: str) -> Reply:
        unread = self._unread(messages, fixed, [], max_tokens)
        guess, source = self._tokenize(likely), self._tokenize(messages[-1][1])
        reply: list[int] = []
        for token in self._generate(unread, lambda logits: int(logits.argmax()), guess, source, max_tokens):
            if llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                return Reply(self._text(reply), (), True, len(unread), len(reply) + 1)
            reply.append(token)
        return Reply(self._text(reply), (), False, len(unread), len(reply))

    def _write_json(self, messages: Messages, shape: type[BaseModel], max_tokens: int, fixed: int) -> Reply:
        lead = self._tokenize(opening(shape))
        if self._text(lead) != opening(shape):  # This tokenizer adds a space, which the grammar forbids.
            lead = []
        unread = self._unread(messages, fixed, lead, max_tokens)
        source = self._tokenize(messages[-1][1]) + self._tokenize('"}')
        reply, finished = list(lead), False
        with closing(Grammar(self._vocabulary, shape)) as grammar:
            for token in lead:
                grammar.accept(token)
            for token in self._generate(unread, grammar.pick, [], source, max_tokens):
                reply.append(token)
                finished = _is_complete(self._text(reply))
                if finished:
                    break
        return Reply(self._text(reply), (), finished, len(unread), len(reply) - len(lead))

    def write(
        self, messages: Messages, shape: type[BaseModel] | None, max_tokens: int, fixed: int, likely: str
    ) -> Reply:
        if shape is None:
            return self._write_text(messages, max_tokens, fixed, likely)
        return self._write_json(messages, shape, max_tokens, fixed)

    def close(self) -> None:
        self._context.close()
        self._llama.close()  # type: ignore[no-untyped-call]
