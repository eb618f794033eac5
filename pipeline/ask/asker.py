"""Every question to a model goes through here: it is recorded, and never asked twice."""

import hashlib
import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ...base.errors import BadReply
from ...base.text.literals import without_stray_backticks
from ...base.times import now
from ...memory.records import Call, sleeps
from ...memory.store.ledger import Ledger
from ...models.boundary import ChatModel, Question, Reply, SecondOpinion
from ...prompts.loader import Prompt, Prompts

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")
Ids = Iterable[str]
Case = tuple[tuple[str, ...], Ids]
"""The texts of a question, and the ids of the records that they come from."""

# Answers are saved this often, so that an interrupted sleep loses little.
_OPINIONS_AT_ONCE = 32
_SPARE_TOKENS = 24
_COUNTING = threading.Lock()


class _Wrapped(BaseModel):
    fact: str


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def parse_reply(text: str, shape: type[Shape]) -> Shape | None:
    """A server that ignores the grammar may wrap its JSON in thoughts, fences or chatter."""
    text = text.rpartition("</think>")[2]
    for opening in re.finditer(r"\{", text):
        try:
            return shape.model_validate(json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0])
        except (ValueError, ValidationError, RecursionError):
            continue
    return None


@dataclass
class Asker:
    ledger: Ledger
    chat: ChatModel
    opinion: SecondOpinion | None
    prompts: Prompts
    sleep_id: str | None = None
    spent: Counter[str] = field(default_factory=Counter)
    """Calls and tokens, not counting answers that were already on record."""

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """The results in order, from as many items at once as the chat model takes."""
        if self.chat.parallel == 1:
            yield from map(work, items)
            return
        with ThreadPoolExecutor(self.chat.parallel) as pool:
            yield from pool.map(work, items)

    def _recalled(self, key: str, quoted: Iterable[str]) -> Any:
        reply = sleeps.recall_reply(self.ledger, key, quoted)
        return reply and json.loads(reply)

    def _record(self, key: str, quoted: Iterable[str], prompt: object, reply: object, **columns: Any) -> None:
        asked, answered = (json.dumps(value, ensure_ascii=False) for value in (prompt, reply))
        call = Call(id=key, sleep_id=self.sleep_id, prompt=asked, reply=answered, created_at=now(), **columns)
        sleeps.record_call(self.ledger, call, quoted)

    def _chat(self, prompt: Prompt, request: object, quoted: Iterable[str], ask: Callable[[], Reply]) -> Reply:
        key = _digest(self.chat.fingerprint, prompt.messages, request)
        known = self._recalled(key, quoted)
        if known:
            return Reply(known["text"], tuple(known["log_probabilities"]), known["finished"])
        started, reply = time.monotonic(), ask()
        with _COUNTING:
            self.spent.update(calls=1, tokens_read=reply.tokens_read, tokens_written=reply.tokens_written)
        self._record(
            key,
            quoted,
            prompt.messages,
            {"text": reply.text, "log_probabilities": reply.log_probabilities, "finished": reply.finished},
            template=prompt.template,
            version=prompt.version,
            model=self.chat.name,
            tokens_read=reply.tokens_read,
            tokens_written=reply.tokens_written,
            seconds=time.monotonic() - started,
        )
        return reply

    def choose(self, template: str, options: Sequence[str], quoted: Iterable[str], **values: Any) -> tuple[float, ...]:
        """The log-probability of each option."""
        prompt = self.prompts.render(template, **values)
        reply = self._chat(
            prompt, options, quoted, lambda: self.chat.choose(prompt.messages, options, fixed=prompt.fixed)
        )
        return reply.log_probabilities

    def _finished(self, prompt: Prompt, shape: type[BaseModel] | None, room: int, quoted: Ids, likely: str) -> str:
        request = (shape and list(shape.model_fields), room)
        ask = partial(self.chat.write, prompt.messages, shape, room, fixed=prompt.fixed, likely=likely)
        reply = self._chat(prompt, request, quoted, ask)
        if not reply.finished:
            raise BadReply("It was cut off.")
        return reply.text

    def write(self, template: str, shape: type[Shape], max_tokens: int, quoted: Ids, **values: Any) -> Shape:
        """The reply in the given shape. Raises BadReply."""
        prompt = self.prompts.render(template, **values)
        parsed = parse_reply(self._finished(prompt, shape, max_tokens, quoted, ""), shape)
        if parsed is None:
            raise BadReply("It was not the JSON that was asked for.")
        return parsed

    def statements(self, template: str, sources: Sequence[str], quoted: Ids, **values: Any) -> list[str]:
        """The reply, a statement a line. It will probably be much like the first source. Raises BadReply."""
        prompt = self.prompts.render(template, **values)
        room = _SPARE_TOKENS + sum(len(text.encode()) // 2 for text in sources)
        text = self._finished(prompt, None, room, quoted, sources[0]).rpartition("</think>")[2]
        # A user's copy of an earlier template shows its examples as JSON.
        wrapped = parse_reply(text, _Wrapped)
        lines = [line.strip().removeprefix("- ") for line in (wrapped.fact if wrapped else text).splitlines()]
        if not any(lines):
            raise BadReply("It is empty.")
        return [without_stray_backticks(line, "\n".join(sources)) for line in dict.fromkeys(lines) if line]

    def opine(self, question: Question, cases: Sequence[Case]) -> list[tuple[float, ...]]:
        """The second opinion's log-probabilities for each case."""
        assert self.opinion is not None
        keys = [_digest(self.opinion.fingerprint, question, texts) for texts, _ in cases]
        with self.ledger.transaction():
            answers = [self._recalled(key, quoted) for key, (_, quoted) in zip(keys, cases, strict=True)]
        unasked = sorted((i for i, answer in enumerate(answers) if not answer), key=lambda i: len("".join(cases[i][0])))
        for start in range(0, len(unasked), _OPINIONS_AT_ONCE):
            batch, started = unasked[start : start + _OPINIONS_AT_ONCE], time.monotonic()
            fresh = self.opinion.answer(question, [cases[i][0] for i in batch])
            with _COUNTING:
                self.spent.update(opinions=len(batch))
            cost = {"seconds": (time.monotonic() - started) / len(batch), "tokens_read": 0, "tokens_written": 0}
            about = {"template": question, "version": self.opinion.fingerprint[:8], "model": self.opinion.name}
            with self.ledger.transaction():
                for i, answer in zip(batch, fresh, strict=True):
                    answers[i] = answer
                    self._record(keys[i], cases[i][1], cases[i][0], answer, **about, **cost)
        return [tuple(answer) for answer in answers]
