"""How a question and its answer are spelt for each kind of server."""

import math
import re
from dataclasses import dataclass
from typing import Any, Protocol

from ..boundary import Reply

_TOP_TOKENS = 20


@dataclass(frozen=True)
class Question:
    model: str
    turns: list[dict[str, str]]
    max_tokens: int
    schema: dict[str, Any] | None
    wants_chances: bool


@dataclass(frozen=True)
class Answer:
    reply: Reply
    prompt_tokens: int
    likeliest: list[tuple[str, float]]
    """The candidates for the first token, in small letters, with their chances."""
    only_thought: bool


class Dialect(Protocol):
    @property
    def path(self) -> str: ...

    def body(self, question: Question) -> dict[str, Any]: ...

    def read(self, answer: Any) -> Answer: ...


def _answer(message: Any, tokens: Any, stop: str | None, *, prompt: int, cached: int, written: int) -> Answer:
    content = str(message.get("content") or "")
    # A server with no parser for thoughts leaves them in the text.
    text = re.sub(r"(?s)^\s*<think>.*?(?:</think>\s*|$)", "", content)
    has_thought = text != content or any(message.get(name) for name in ("thinking", "reasoning", "reasoning_content"))
    candidates = (tokens or [{}])[0].get("top_logprobs") or []
    likeliest = [(each["token"].strip().lower(), math.exp(each["logprob"])) for each in candidates]
    reply = Reply(text, (), stop != "length", prompt - cached, written)
    return Answer(reply, prompt, likeliest, has_thought and not text.strip())


@dataclass(frozen=True)
class OpenAI:
    """llama-server and vLLM stop a thought by the template's argument. Others need the effort, which some refuse."""

    names_effort: bool
    path = "chat/completions"

    def body(self, question: Question) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": question.model,
            "messages": question.turns,
            "max_tokens": question.max_tokens,
            "temperature": 0,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        if self.names_effort:
            body["reasoning_effort"] = "none"
        if question.wants_chances:
            body |= {"logprobs": True, "top_logprobs": _TOP_TOKENS}
        if question.schema:
            shape = {"name": "reply", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body

    def read(self, answer: Any) -> Answer:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        return _answer(
            choice["message"],
            (choice.get("logprobs") or {}).get("content"),
            choice.get("finish_reason"),
            prompt=usage.get("prompt_tokens", 0),
            cached=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            written=usage.get("completion_tokens", 0),
        )


class Ollama:
    """Its own route, since its OpenAI one cuts a long prompt silently and cannot be told not to."""

    path = "../api/chat"

    def body(self, question: Question) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": question.model,
            "messages": question.turns,
            "stream": False,
            "think": False,
            "truncate": False,
            "shift": False,
            # A model's defaults may shun tokens that it has just seen, and a statement mostly copies its note.
            "options": {"num_predict": question.max_tokens, "temperature": 0, "repeat_penalty": 1},
        }
        if question.wants_chances:
            body |= {"logprobs": True, "top_logprobs": _TOP_TOKENS}
        if question.schema:
            body["format"] = question.schema
        return body

    def read(self, answer: Any) -> Answer:
        return _answer(
            answer["message"],
            answer.get("logprobs"),
            answer.get("done_reason"),
            prompt=answer.get("prompt_eval_count", 0),
            cached=0,
            written=answer.get("eval_count", 0),
        )
