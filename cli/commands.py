"""The commands as one Typer application. Typer reads every signature that it is given, which is slow."""

import json
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer.main import get_command_name
from typer.models import CommandInfo

from .options import app

# Importing a module registers its commands, and docs/commands.md lists them in this order.
_MODULES = (
    "setup", "noting", "importing", "sleeping", "reviewing", "recalling", "context", "curating", "forgetting",
    "files", "repository", "sharing", "learning", "serving", "connect", "scheduling", "bundle", "safekeeping",
    "scanning", "models", "tuning",
)  # fmt: skip
_RUN_BY_HOOKS = {"add": "noting", "context": "context"}
SUMMARIES = Path(__file__).with_name("summaries.json")
"""Written by scripts/command_reference.py, so that `--help` need not load any command."""


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"nightcap {version('nightcap')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _function(command: CommandInfo) -> Callable[..., object]:
    assert command.callback is not None
    return command.callback


def _name(command: CommandInfo) -> str:
    return command.name or get_command_name(_function(command).__name__)


def _registered(modules: Iterable[str]) -> list[CommandInfo]:
    for module in modules:
        import_module(f"{__package__}.{module}")
    return sorted(app.registered_commands, key=lambda c: _MODULES.index(_function(c).__module__.rpartition(".")[2]))


def _runnable(command: CommandInfo) -> CommandInfo:
    from . import overriding

    runnable = copy(command)
    if _name(command) in overriding.COMMANDS:
        runnable.callback = overriding.overridable(_function(command))
    return runnable


def _listed() -> list[CommandInfo]:
    summaries = json.loads(SUMMARIES.read_bytes())
    return [CommandInfo(name, callback=lambda: None, help=summary) for name, summary in summaries.items()]


def _with(commands: Iterable[CommandInfo], *, groups: bool = True) -> typer.Typer:
    program = copy(app)
    program.registered_commands = list(commands)
    program.registered_groups = app.registered_groups if groups else []
    return program


def whole() -> typer.Typer:
    return _with(map(_runnable, _registered(_MODULES)))


def needed_for(arguments: Sequence[str]) -> typer.Typer:
    """As much of `whole` as these arguments reach."""
    if list(arguments) in (["--help"], ["-h"]):
        return _with(_listed(), groups=False)
    first = arguments[0] if arguments else ""
    commands = _registered([_RUN_BY_HOOKS[first]] if first in _RUN_BY_HOOKS else _MODULES)
    named = [command for command in commands if _name(command) == first]
    return _with(map(_runnable, named), groups=False) if named else whole()
