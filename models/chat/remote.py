"""The `ChatModel` for an OpenAI-compatible server: llama-server, vLLM, Ollama, or a pool behind one address."""

import hashlib
import ipaddress
import json
import math
import os
import re
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import httpx
from pydantic import BaseModel

from ...base.errors import InvalidInput, ModelError, PromptTooLong, Refused
from ...base.settings import Settings
from ..boundary import Messages, Reply

KEY_VARIABLE = "NIGHTCAP_MODEL_KEY"
RETRY_WAITS = (0.5, 2.0, 6.0)
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_TOO_LONG = re.compile(r"(?i)context (?:size|length|window)|exceed_context|too long|max_model_len")
# Servers read control tokens out of message text, so whatever looks like one is broken by a space.
_CONTROL_TOKEN = re.compile(r"(<(?=[|｜]|/?(?:s|think|tool_call|\w+_of_\w+|[be]os)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\]))")
# What a bare choice is taken to mean, where the server gives no log-probabilities.
_CHOSEN = 0.9
_UNLISTED = 1e-4


class _Rejected(ModelError):
    """The server understood the request and will not serve it."""


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _base_url(address: str, allowed_hosts: Sequence[str]) -> httpx.URL:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL as error:
        raise InvalidInput(f"The model's address is not a URL: {error}.") from error
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise InvalidInput(f"Give the server like http://127.0.0.1:8080/v1, and any key in {KEY_VARIABLE}.")
    if not _is_this_machine(url.host) and url.host not in (host.lower() for host in allowed_hosts):
        raise Refused(
            f"Notes would leave this machine for {url.host}; to permit that, put "
            f'allow_remote_hosts = ["{url.host}"] in settings.toml.'
        )
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


def _normalised(chances: Sequence[float]) -> tuple[float, ...]:
    return tuple(math.log(chance / sum(chances)) for chance in chances)


class RemoteModel:
    """Nothing is sent until the first question."""

    def __init__(self, address: str, settings: Settings) -> None:
        url, key = _base_url(address, settings.allow_remote_hosts), os.environ.get(KEY_VARIABLE)
        if key and not key.isascii():
            raise InvalidInput(f"{KEY_VARIABLE} must be plain ASCII.")
        self.name = f"{settings.remote_model} at {url}" if settings.remote_model else str(url)
        self.parallel, self._wanted, self._has_logprobs = settings.remote_requests, settings.remote_model, True
        # No proxy from the environment and no redirect may carry notes to a host that was not permitted.
        self._client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key.strip()}"} if key else None,
            timeout=settings.remote_seconds,
            transport=httpx.HTTPTransport(limits=httpx.Limits(max_connections=self.parallel)),
            trust_env=False,
        )

    def _request(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """A server's error text may quote the prompt, so it is never passed on."""
        for wait in (*RETRY_WAITS, None):
            try:
                response = self._client.request("POST" if body else "GET", path, json=body)
                if response.is_success:
                    return response.json()
                if _TOO_LONG.search(response.text):
                    raise PromptTooLong("The prompt does not fit the server's context; shorten the note or raise that.")
                trouble = f"HTTP {response.status_code}"
                if response.status_code not in _WORTH_RETRYING:
                    hint = (
                        f"set {KEY_VARIABLE}"
                        if response.status_code in (401, 403)
                        else "check its address and remote_model"
                    )
                    raise _Rejected(f"The server {self.name} refused the request ({trouble}); {hint}.")
            except (httpx.HTTPError, ValueError) as error:
                trouble = type(error).__name__
            if wait:
                time.sleep(wait)
        raise ModelError(f"The server {self.name} failed ({trouble}); nothing is lost, and the next sleep resumes.")

    @cached_property
    def _served(self) -> dict[str, Any]:
        try:
            listed = {model["id"]: model for model in self._request("models")["data"]}
        except (KeyError, TypeError, _Rejected):
            if not self._wanted:
                raise ModelError(
                    f"{self.name} lists no models; check the address and {KEY_VARIABLE}, or set remote_model."
                ) from None
            listed = {}
        if not self._wanted and len(listed) != 1:
            raise ModelError(
                f"{self.name} serves {', '.join(listed) or 'no model'}; name one in the setting remote_model."
            )
        return dict(listed.get(self._wanted, {"id": self._wanted}) if self._wanted else next(iter(listed.values())))

    @cached_property
    def fingerprint(self) -> str:
        """A server that describes its weights may move to another port and still be known."""
        identity = [self._served["id"], self._served.get("meta") or str(self._client.base_url)]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]

    def _complete(self, messages: Messages, max_tokens: int, **options: object) -> tuple[Reply, Any]:
        turns = [{"role": role, "content": _CONTROL_TOKEN.sub(r"\1 ", text)} for role, text in messages]
        body = {"model": self._served["id"], "messages": turns, "max_tokens": max_tokens, "temperature": 0}
        answer = self._request(
            "chat/completions", body | {"chat_template_kwargs": {"enable_thinking": False}} | options
        )
        try:
            choice, usage = answer["choices"][0], answer.get("usage") or {}
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            reply = Reply(
                text=str(choice["message"].get("content") or ""),
                finished=choice.get("finish_reason") != "length",
                tokens_read=usage.get("prompt_tokens", 0) - cached,
                tokens_written=usage.get("completion_tokens", 0),
            )
            first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
            return reply, [
                (each["token"].strip().lower(), math.exp(each["logprob"])) for each in first.get("top_logprobs") or []
            ]
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise ModelError(f"{self.name} does not answer as an OpenAI-compatible server does.") from error

    def _constrained(self, messages: Messages, schema: dict[str, Any], max_tokens: int) -> Reply:
        shape = {"name": "reply", "strict": True, "schema": schema | {"additionalProperties": False}}
        return self._complete(messages, max_tokens, response_format={"type": "json_schema", "json_schema": shape})[0]

    def choose(self, messages: Messages, options: Sequence[str], *, fixed: int = 0) -> Reply:
        if self._has_logprobs:
            try:
                reply, likeliest = self._complete(messages, 1, logprobs=True, top_logprobs=20)
            except _Rejected:
                likeliest = []
            self._has_logprobs = bool(likeliest)
            chances = [
                sum(p for token, p in likeliest if token and option.lower().startswith(token)) for option in options
            ]
            if any(chances):
                return Reply(
                    reply.text, _normalised([p + _UNLISTED * max(chances) for p in chances]), True, reply.tokens_read
                )
        schema = {"type": "object", "properties": {"answer": {"enum": list(options)}}, "required": ["answer"]}
        reply = self._constrained(messages, schema, 24)
        named = [option for option in options if re.search(rf"\b{re.escape(option)}\b", reply.text)]
        chances = [_CHOSEN if [option] == named else (1 - _CHOSEN) / (len(options) - 1) for option in options]
        return Reply(reply.text, _normalised(chances), True, reply.tokens_read, reply.tokens_written)

    def write(
        self, messages: Messages, shape: type[BaseModel], max_tokens: int, *, fixed: int = 0, likely: str = ""
    ) -> Reply:
        # The server writes the JSON's opening too, which a local model is handed.
        return self._constrained(messages, shape.model_json_schema(), max_tokens + 8)

    def close(self) -> None:
        self._client.close()
