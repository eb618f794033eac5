"""Templates as chats. A user's folder overrides the bundled templates file by file."""

import hashlib
import json
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..base.errors import InvalidInput, PromptError
from ..base.files import read_text

BUNDLED = Path(__file__).with_name("templates")
SUFFIX = ".jinja"
SAMPLES = {
    file.stem: json.loads(file.read_text(encoding="utf-8"))
    for file in sorted(Path(__file__).with_name("samples").glob("*.json"))
    if (BUNDLED / f"{file.stem}{SUFFIX}").exists()
}
"""Each template's variables, with values that exercise its branches."""

Messages = list[tuple[str, str]]


@dataclass(frozen=True)
class Prompt:
    template: str
    version: str
    messages: Messages
    fixed: int
    """How many leading messages are the same whatever the notes say."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


class PromptFile:
    def __init__(self, name: str, path: Path, *, tuned: bool) -> None:
        self.name, self.path, self._tuned = name, path, tuned
        try:
            self.text = read_text(path).replace("\r\n", "\n")
        except InvalidInput as error:
            raise PromptError(str(error)) from error
        self.version = _digest(self.text)

    @cached_property
    def _template(self) -> Template:
        environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        try:
            return environment.from_string(self.text)
        except TemplateSyntaxError as error:
            raise PromptError(f"{self.path}, line {error.lineno}: {error.message}") from error

    @cached_property
    def _sample(self) -> Messages:
        return self._messages(SAMPLES[self.name][0])

    def try_on_samples(self) -> None:
        for sample in SAMPLES[self.name]:
            self._messages(sample)

    def _messages(self, values: Mapping[str, Any]) -> Messages:
        """Roles come from `{% call user() %}` blocks, never from the text, so a note cannot forge one."""
        messages: Messages = []

        def block(role: str) -> Callable[..., str]:
            def collect(caller: Callable[[], str]) -> str:
                messages.append((role, caller().strip()))
                return ""

            return collect

        roles = {role: block(role) for role in ("system", "user", "assistant")}
        template = self._template
        try:
            loose = template.render(values, tuned=self._tuned, **roles)
        except Exception as error:  # A template can raise whatever Python can.
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"
            ]
            raise PromptError(f"{self.path}, line {lines[-1] if lines else 1}: {error}") from error
        if loose.strip():
            messages.append(("user", loose.strip()))
        if not messages or messages[-1][0] != "user":
            raise PromptError(f"{self.path}, line {self.text.count(chr(10)) or 1}: it must end with a user message.")
        return messages

    def render(self, values: Mapping[str, Any]) -> Prompt:
        messages = self._messages(values)
        same = [mine == sample for mine, sample in zip(messages[:-1], self._sample, strict=False)]
        return Prompt(self.name, self.version, messages, [*same, False].index(False))


class Prompts:
    """A user's templates are tried on samples at once, so that a broken one stops nothing half-way."""

    def __init__(self, overrides: Path | None = None, *, tuned: bool = False) -> None:
        """`tuned` tells the templates that the model was trained on them."""
        if overrides and not overrides.is_dir():
            raise PromptError(f"The prompt folder {overrides} does not exist.")
        own = {file.stem: file for file in overrides.glob(f"*{SUFFIX}")} if overrides else {}
        unknown = sorted(own.keys() - SAMPLES.keys())
        if unknown:
            raise PromptError(f"{own[unknown[0]]} is not one of the templates: {', '.join(SAMPLES)}.")
        paths = {name: own.get(name, BUNDLED / f"{name}{SUFFIX}") for name in SAMPLES}
        self.files = {name: PromptFile(name, path, tuned=tuned) for name, path in paths.items()}
        for name in sorted(own):
            self.files[name].try_on_samples()
        self.version = _digest(" ".join(file.version for file in self.files.values()))

    def is_overridden(self, template: str) -> bool:
        return self.files[template].path.parent != BUNDLED

    def render(self, template: str, /, **values: Any) -> Prompt:
        return self.files[template].render(values)
