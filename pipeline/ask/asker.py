"""Every question to a model goes through here: it is recorded, and never asked twice."""

import hashlib
import json
import re
import threading
import time
from collections import Counter, defaultdict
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
from ...models.hub.catalogue import SMALL
from ...prompts.loader import Prompt, Prompts

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")
Ids = Iterable[str]
Case = tuple[tuple[str, ...], Ids]
"""The texts of a question, and the ids of the records that they come from."""
Asked = tuple[Question, tuple[str, ...], Ids]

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

    @property
    def is_smallest(self) -> bool:
        return self.chat.name == SMALL.name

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

    def _answers(self, asked: Sequence[Asked]) -> list[tuple[float, ...]]:
        """Different questions are put side by side."""
        opinion = self.opinion
        assert opinion is not None
        cases: dict[Question, list[tuple[str, ...]]] = defaultdict(list)
        for question, texts, _ in asked:
            cases[question].append(texts)
        with ThreadPoolExecutor(len(cases)) as pool:
            side_by_side = pool.map if len(cases) > 1 else map
            answers = dict(zip(cases, map(iter, side_by_side(opinion.answer, cases, cases.values())), strict=True))
        return [next(answers[question]) for question, _, _ in asked]

    def _opine(self, asked: Sequence[Asked]) -> list[tuple[float, ...]]:
        assert self.opinion is not None
        keys = [_digest(self.opinion.fingerprint, question, texts) for question, texts, _ in asked]
        with self.ledger.transaction():
            answers = {key: self._recalled(key, quoted) for key, (_, _, quoted) in zip(keys, asked, strict=True)}
        alike = defaultdict(list)
        for key, each in zip(keys, asked, strict=True):
            if not answers[key]:
                alike[key].append(each)
        # The longest first, so that the cores finish together.
        unasked = sorted(alike, key=lambda key: -len("".join(alike[key][0][1])))
        for start in range(0, len(unasked), _OPINIONS_AT_ONCE):
            batch, started = unasked[start : start + _OPINIONS_AT_ONCE], time.monotonic()
            fresh = self._answers([alike[key][0] for key in batch])
            with _COUNTING:
                self.spent.update(opinions=len(batch))
            cost = {"seconds": (time.monotonic() - started) / len(batch), "tokens_read": 0, "tokens_written": 0}
            about = {"version": self.opinion.fingerprint[:8], "model": self.opinion.name}
            with self.ledger.transaction():
                for key, answer in zip(batch, fresh, strict=True):
                    answers[key] = answer
                    for question, texts, quoted in alike[key]:
                        self._record(key, quoted, texts, answer, template=question, **about, **cost)
        return [tuple(answers[key]) for key in keys]

    def opine(self, question: Question, cases: Sequence[Case]) -> list[tuple[float, ...]]:
        """The second opinion's log-probabilities for each case."""
        return self._opine([(question, texts, quoted) for texts, quoted in cases])

    def foresee(self, asked: Sequence[Asked]) -> None:
        """Put on record what is about to be asked one by one. Together it takes a third less time."""
        if self.opinion is not None and len(asked) > 1:
            self._opine(asked)
