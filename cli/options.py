"""The Typer application, and the options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .help_page import CommandsByJob

if TYPE_CHECKING:
    from ..api import Nightcap

app = typer.Typer(
    name="nightcap",
    cls=CommandsByJob,
    help="A reviewed long-term memory for coding assistants that never leaves your machine.",
    no_args_is_help=True,
    rich_markup_mode=None,
    # A traceback's local variables would hold notes.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def group(name: str, help_text: str) -> typer.Typer:
    """A command with subcommands."""
    commands = typer.Typer(help=help_text, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(commands, name=name)
    return commands


class Tier(StrEnum):
    short = "short"
    near = "near"
    long = "long"


def _one_of(*choices: str) -> Any:
    def checked(value: str | None) -> str | None:
        if value is None or value in choices or value.startswith("project:"):
            return value
        raise typer.BadParameter(f"choose {', '.join(choices)} or project:NAME.")

    return checked


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="Any unique prefix of the id.", show_default=False)]
Topic = Annotated[str | None, typer.Option(help="A label that related notes share.")]
Scope = Annotated[
    str | None,
    typer.Option(
        "--scope",
        callback=_one_of("user", "global", "project"),
        help="user, global or project. By default the git checkout's project, else global.",
    ),
]
Scopes = Annotated[
    str | None,
    typer.Option(
        "--scope",
        callback=_one_of("user", "global", "project", "all"),
        help="user, global, project or all. By default the project, global and user.",
    ),
]
Project = Annotated[str | None, typer.Option(help="A project's name, id or folder, instead of this checkout.")]
Paths = Annotated[str | None, typer.Option(metavar="GLOB", help="The files that it applies to.")]
Model = Annotated[str | None, typer.Option(help="A preset, a GGUF file, a server's URL, or none.")]
PromptFolder = Annotated[Path | None, typer.Option("--prompts", help="A folder of templates to use instead.")]
Threads = Annotated[int | None, typer.Option(help="CPU threads. By default the physical cores.")]
GpuLayers = Annotated[int | None, typer.Option(help="Layers to put on the GPU. By default all.")]


def opened(project: str | None = None, **settings: object) -> "Nightcap":
    from ..api import Nightcap

    return Nightcap(None, project=project, **{name: value for name, value in settings.items() if value is not None})
