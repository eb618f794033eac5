"""`--override`: a person at a terminal lets a false alarm through."""

import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Annotated

import typer

from ..base.errors import Refused, Unsafe
from ..memory.scanner import findings, masked
from ..memory.store import admission
from .options import opened
from .output import tell

COMMANDS = (
    "add", "intent", "brief", "import", "remember", "correct", "promote", "propose", "approve", "deny", "move",
    "forget", "scan", "edit", "retire", "adopt",
)  # fmt: skip
_WORD = "allow"
_Override = Annotated[
    bool, typer.Option("--override", help="Ask whether what the scanner refuses is a false alarm. Needs a terminal.")
]


def _at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


@dataclass
class Consent:
    """What the person has said about each text that the scanner was shown."""

    allowed: set[str] = field(default_factory=set)
    _seen: dict[str, None] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)

    def covers(self, text: str) -> bool:
        self._seen[text] = None
        return text in self.allowed

    def ask(self) -> bool:
        """Ask about each refused text not asked about before, and say whether any was allowed."""
        before = len(self.allowed)
        for text in [text for text in self._seen if text not in self._asked]:
            self._asked.add(text)
            found = findings(text)
            if found:
                tell(f"\n{masked(text)}\n")
                for finding in found:
                    tell(f"The scanner found {finding.described(text)}.")
                print(f"Type {_WORD} if this is a false alarm, or press Enter: ", end="", file=sys.stderr, flush=True)
                if sys.stdin.readline().strip().lower() == _WORD:
                    self.allowed.add(text)
        return len(self.allowed) > before


_consent: ContextVar[Consent | None] = ContextVar("consent", default=None)


def current_consent() -> Consent | None:
    """For a command that reports refusals instead of raising them, and so must ask by itself."""
    return _consent.get()


def _overriding(run: Callable[[], object]) -> None:
    """Asks between runs of the command, never during one, so that no lock is held while a person reads."""
    if not _at_terminal():
        raise Refused("Only a person at a terminal can override the scanner.")
    consent = Consent()
    token = _consent.set(consent)
    try:
        while True:
            try:
                with admission.vouching(consent.covers):
                    run()
                    return
            except Unsafe:
                if not consent.ask():
                    raise
    finally:
        _consent.reset(token)
        if consent.allowed:
            from ..memory.store import overrides

            with opened() as home:
                overrides.grant(home.workspace.ledger, consent.allowed)


def overridable(command: Callable[..., object]) -> Callable[..., None]:
    """The command with the option added to its signature, which is where Typer looks."""

    @wraps(command)
    def run(*, override: bool = False, **arguments: object) -> None:
        if override:
            _overriding(lambda: command(**arguments))
            return
        try:
            command(**arguments)
        except Unsafe as error:
            if _at_terminal():
                raise Unsafe(f"{error} If that is a false alarm, run it again with --override.") from error
            raise

    given = inspect.signature(command)
    option = inspect.Parameter("override", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_Override)
    run.__signature__ = given.replace(parameters=[*given.parameters.values(), option])  # type: ignore[attr-defined]
    run.__annotations__ = {**command.__annotations__, "override": _Override}
    return run
