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
from pathlib import Path
from typing import Any

import httpx
from pydantic import BaseModel

from ...base.errors import BadPrompt, InvalidInput, ModelError, PromptTooLong, Refused
from ...base.files import read_text
from ...base.settings import Settings
from ..boundary import Messages, Reply
from .dialects import Answer, Dialect, Ollama, OpenAI, Question

KEY_VARIABLE = "NIGHTCAP_MODEL_KEY"
RETRY_WAITS = (0.5, 2.0, 6.0)
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_TOO_LONG = re.compile(
    r"(?i)context (?:size|length|window)|exceed_context|max_model_len|(?:prompt|input|request) (?:is )?too long"
)
# A gateway's time-out may say "too long" too, and a busy server may speak of its context.
_MAY_MEAN_TOO_LONG = (400, 413, 422, 500)
_DOES_NOT_FIT = "The prompt does not fit the server's context; shorten the note or raise that."
_SMALLEST_CONTEXT = 1000
# Servers read control tokens out of message text, so whatever looks like one is broken by a space.
_CONTROL_TOKEN = re.compile(r"(<(?=[|｜]|/?(?:s|think|tool_call|\w+_of_\w+|[be]os)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\]))")
# What a bare choice is taken to mean, where the server gives no log-probabilities.
_CHOSEN = 0.9
_UNLISTED = 1e-4


class _Rejected(ModelError):
    """The server understood the request and will not serve it."""


class _Invalid(_Rejected):
    """It found fault with the request's body."""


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


def _chance_of(option: str, likeliest: Sequence[tuple[str, float]]) -> float:
    return sum(chance for token, chance in likeliest if token and option.lower().startswith(token))


def _key(settings: Settings) -> str | None:
    key, origin = os.environ.get(KEY_VARIABLE), KEY_VARIABLE
    if not key and settings.model_key_file:
        key, origin = read_text(Path(settings.model_key_file).expanduser()), settings.model_key_file
    if key and not (key.isascii() and key.strip().isprintable()):
        raise InvalidInput(f"The key in {origin} must be one line of plain ASCII.")
    return key and key.strip()


class RemoteModel:
    """Nothing is sent until the first question."""

    tuned = False

    def __init__(self, address: str, settings: Settings) -> None:
        url, key = _base_url(address, settings.allow_remote_hosts), _key(settings)
        self.name = f"{settings.remote_model} at {url}" if settings.remote_model else str(url)
        self.parallel, self._wanted = settings.remote_requests, settings.remote_model
        self._allowed_hosts = settings.allow_remote_hosts
        self._has_logprobs = True
        # Unknown until an empty reply suggests that the model thinks first.
        self._names_effort: bool | None = None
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
                if response.status_code in _MAY_MEAN_TOO_LONG and _TOO_LONG.search(response.text):
                    raise PromptTooLong(_DOES_NOT_FIT)
                trouble = f"HTTP {response.status_code}"
                if response.status_code not in _WORTH_RETRYING:
                    hint = (
                        f"set {KEY_VARIABLE}"
                        if response.status_code in (401, 403)
                        else "check its address and remote_model"
                    )
                    refusal = _Invalid if response.status_code in (400, 422) else _Rejected
                    raise refusal(f"The server {self.name} refused the request ({trouble}); {hint}.")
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
        if not self._wanted:
            return dict(next(iter(listed.values())))
        # Ollama takes a name in any case, and lists one without a tag under its default one.
        spellings = (self._wanted.lower(), f"{self._wanted.lower()}:latest")
        alike = (model for name, model in listed.items() if str(name).lower() in spellings)
        return dict(listed.get(self._wanted) or next(alike, {"id": self._wanted}))

    @cached_property
    def _tag(self) -> dict[str, Any] | None:
        """What Ollama says of the model, or None from any other server."""
        if "created" not in self._served or {"meta", "max_model_len"} & self._served.keys():
            return None
        try:
            tags = {tag["name"]: tag for tag in self._request("../api/tags")["models"] if tag["digest"]}
        except (KeyError, TypeError, ModelError):
            return None
        tag = tags.get(self._served["id"])
        if tag and tag.get("remote_host"):
            # A cloud model: the server on this machine would pass the notes on.
            _base_url(tag["remote_host"], self._allowed_hosts)
        return tag

    @cached_property
    def fingerprint(self) -> str:
        """A server that describes its weights may move to another port and still be known."""
        weights = self._tag["digest"] if self._tag else self._served.get("meta")
        identity = [self._served["id"], weights or str(self._client.base_url)]
        if not weights and self._served.get("owned_by") == "library":
            # Ollama behind a proxy that hides its own routes. Other servers give the time of the request here.
            identity.append(self._served.get("created"))
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]

    def _ask(self, dialect: Dialect, question: Question) -> Answer:
        answer = self._request(dialect.path, dialect.body(question))
        try:
            return dialect.read(answer)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise ModelError(f"{self.name} does not answer as an OpenAI-compatible server does.") from error

    def _ask_without_thought(self, question: Question) -> Answer:
        if self._tag:
            return self._ask(Ollama(), question)
        names_effort = self._names_effort
        answer = self._ask(OpenAI(bool(names_effort)), question)
        if answer.reply.text or names_effort is not None:
            return answer
        try:
            answer = self._ask(OpenAI(names_effort=True), question)
            self._names_effort = True
        except _Rejected:
            self._names_effort = False
        return answer

    def _complete(
        self, messages: Messages, max_tokens: int, schema: dict[str, Any] | None = None, *, wants_chances: bool = False
    ) -> Answer:
        turns = [{"role": role, "content": _CONTROL_TOKEN.sub(r"\1 ", text)} for role, text in messages]
        closed = schema and schema | {"additionalProperties": False}
        answer = self._ask_without_thought(Question(self._served["id"], turns, max_tokens, closed, wants_chances))
        # Every word takes at least a token, so a server that read fewer has cut the prompt.
        words = sum(len(text.split()) for _, text in messages)
        if _SMALLEST_CONTEXT <= answer.prompt_tokens < words:
            raise PromptTooLong(_DOES_NOT_FIT)
        if answer.only_thought and not wants_chances:
            raise ModelError(f"{self.name} spends its reply on thinking and cannot be stopped; choose another model.")
        return answer

    def _reply(self, messages: Messages, max_tokens: int, schema: dict[str, Any] | None = None) -> Reply:
        """If the server takes the same request with other words, the fault lies in one note, which then fails alone."""
        try:
            return self._complete(messages, max_tokens, schema).reply
        except _Invalid as error:
            self._complete([(role, "Hello.") for role, _ in messages], max_tokens, schema)
            raise BadPrompt(f"The server {self.name} refuses this note; reword or `preserve` it.") from error

    def _choose_by_chances(self, messages: Messages, options: Sequence[str]) -> Reply | None:
        try:
            answer = self._complete(messages, 1, wants_chances=True)
        except _Rejected:
            self._has_logprobs = False
            return None
        self._has_logprobs = bool(answer.likeliest)
        chances = [_chance_of(option, answer.likeliest) for option in options]
        if not any(chances):
            return None
        smoothed = [chance + _UNLISTED * max(chances) for chance in chances]
        return Reply(answer.reply.text, _normalised(smoothed), True, answer.reply.tokens_read)

    def choose(self, messages: Messages, options: Sequence[str], *, fixed: int = 0) -> Reply:
        chosen = self._choose_by_chances(messages, options) if self._has_logprobs else None
        if chosen:
            return chosen
        schema = {"type": "object", "properties": {"answer": {"enum": list(options)}}, "required": ["answer"]}
        reply = self._reply(messages, 24, schema)
        named = [option for option in options if re.search(rf"\b{re.escape(option)}\b", reply.text)]
        chances = [_CHOSEN if [option] == named else (1 - _CHOSEN) / (len(options) - 1) for option in options]
        return Reply(reply.text, _normalised(chances), True, reply.tokens_read, reply.tokens_written)

    def write(
        self, messages: Messages, shape: type[BaseModel] | None, max_tokens: int, *, fixed: int = 0, likely: str = ""
    ) -> Reply:
        if shape is None:
            return self._reply(messages, max_tokens)
        # The server writes the JSON's opening too, which a local model is handed.
        return self._reply(messages, max_tokens + 8, shape.model_json_schema())

    def close(self) -> None:
        self._client.close()
