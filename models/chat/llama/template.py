"""A model's own chat template, rendered so that the next token is the first of the answer."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from ....base.errors import ModelError
from ...boundary import Messages
from .chat import without_system_role

_QUESTION, _ANSWER = "\ue002", "\ue003"
_OPEN_THOUGHT = re.compile(r"<([\w:]*think[\w:]*)>\s*$")
# A template made for tools may use what its own server would give it, without asking whether it is there.
_NO_TOOLS: dict[str, Any] = {"tools": [], "functions": "[]", "datetime": ""}


class ChatTemplate:
    def __init__(self, formatter: Callable[..., Any]) -> None:
        self._formatter = formatter

    def _as_given(self, messages: Messages) -> str:
        for chat in (messages, without_system_role(messages)):
            turns = [{"role": role, "content": text} for role, text in chat]
            for tools in ({}, _NO_TOOLS):
                try:
                    return str(self._formatter(messages=turns, enable_thinking=False, **tools).prompt)
                except (TemplateError, TypeError, ValueError) as error:
                    failure = error
        raise ModelError(f"The model's chat template refused the prompt: {failure}")

    def _before_a_finished_answer(self) -> str:
        try:
            finished = self._as_given([("user", _QUESTION), ("assistant", _ANSWER)])
        except ModelError:
            return ""
        lead, answer, _ = finished.rpartition(_QUESTION)[2].partition(_ANSWER)
        return lead if answer else ""

    @cached_property
    def _endings(self) -> tuple[str, str]:
        """How the template ends a prompt, and how it would lead up to the answer itself.

        A thinking model's prompt stops before a thought or inside one, whatever `enable_thinking` says.
        """
        given = self._as_given([("user", _QUESTION)]).rpartition(_QUESTION)[2]
        finished = self._before_a_finished_answer()
        wanted = given if given.startswith(finished.rstrip()) else finished
        thought = _OPEN_THOUGHT.search(wanted)
        return given, f"{wanted}\n</{thought[1]}>\n\n" if thought else wanted

    def render(self, messages: Messages) -> str:
        prompt = self._as_given(messages)
        given, wanted = self._endings
        return prompt.removesuffix(given) + wanted if prompt.endswith(given) else prompt
