"""The scanner between a chat model and the record of its replies."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from json import loads

from pydantic import BaseModel

from ...memory.scanner import findings
from ...memory.store.admission import texts_in
from ...models.boundary import ChatModel, Messages, Reply


@dataclass(frozen=True)
class Screened:
    """A reply with a finding that its prompt did not hold comes back empty, so it is neither used nor recorded."""

    chat: ChatModel

    @property
    def name(self) -> str:
        return self.chat.name

    @property
    def fingerprint(self) -> str:
        return self.chat.fingerprint

    @property
    def parallel(self) -> int:
        return self.chat.parallel

    @property
    def tuned(self) -> bool:
        return self.chat.tuned

    def _screened(self, messages: Messages, reply: Reply) -> Reply:
        texts = [reply.text]
        with suppress(ValueError, RecursionError):
            texts += texts_in(loads(reply.text, strict=False))
        found = [finding for text in texts for finding in findings(text)]
        if found:
            shown = {finding.key for text in texts_in(messages) for finding in findings(text)}
            new = next((finding for finding in found if finding.key not in shown), None)
            if new:
                logging.getLogger("nightcap").warning(
                    "The scanner refused one of the model's replies: %s.", new.category
                )
                return replace(reply, text="")
        return reply

    def choose(self, messages: Messages, options: Sequence[str], *, fixed: int = 0) -> Reply:
        return self._screened(messages, self.chat.choose(messages, options, fixed=fixed))

    def write(
        self, messages: Messages, shape: type[BaseModel] | None, max_tokens: int, *, fixed: int = 0, likely: str = ""
    ) -> Reply:
        return self._screened(messages, self.chat.write(messages, shape, max_tokens, fixed=fixed, likely=likely))

    def close(self) -> None:
        self.chat.close()
