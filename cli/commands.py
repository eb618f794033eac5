"""The commands as one Typer application. Typer reads every signature that it is given, which is slow."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from importlib import import_module
from typing import Annotated

import typer
from typer.main import get_command_name
from typer.models import CommandInfo

from . import overriding
from .options import app

# Importing a module registers its commands, and docs/commands.md lists them in this order.
_MODULES = (
    "setup", "noting", "importing", "sleeping", "reviewing", "recalling", "context", "curating", "forgetting",
    "files", "repository", "sharing", "learning", "serving", "connect", "scheduling", "bundle", "safekeeping",
    "scanning", "models", "tuning",
)  # fmt: skip
_RUN_BY_HOOKS = {"add": "noting", "context": "context"}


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
    runnable = copy(command)
    if _name(command) in overriding.COMMANDS:
        runnable.callback = overriding.overridable(_function(command))
    return runnable


def _listed(command: CommandInfo) -> CommandInfo:
    summary = command.help or _function(command).__doc__
    return CommandInfo(_name(command), callback=lambda: None, help=summary, hidden=command.hidden)


def _with(commands: Iterable[CommandInfo], *, groups: bool = True) -> typer.Typer:
    program = copy(app)
    program.registered_commands = list(commands)
    program.registered_groups = app.registered_groups if groups else []
    return program


def whole() -> typer.Typer:
    return _with(map(_runnable, _registered(_MODULES)))


def needed_for(arguments: Sequence[str]) -> typer.Typer:
    """As much of `whole` as these arguments reach."""
    first = arguments[0] if arguments else ""
    commands = _registered([_RUN_BY_HOOKS[first]] if first in _RUN_BY_HOOKS else _MODULES)
    named = [command for command in commands if _name(command) == first]
    if named:
        return _with(map(_runnable, named), groups=False)
    return _with(map(_listed, commands)) if list(arguments) in (["--help"], ["-h"]) else whole()
