"""The `connect` command."""

import os
from typing import Annotated, Literal
from urllib.parse import urlencode

import typer

from ..base.paths import home_folder
from ..memory.records import scopes
from .options import Json, app, opened
from .output import as_json, say, tell

_PORT = 7420
Client = Literal["vscode", "visual-studio", "copilot-cli", "claude-code", "cursor", "codex", "gemini"]


def _service_is_locked() -> bool:
    from ..server.tokens import Lock

    return Lock(home_folder(), os.environ.get("NIGHTCAP_TOKEN")).is_set


def _project_query() -> str:
    """The id outlives a move of the checkout. It is recorded now, or the service would refuse it until a first note."""
    with opened() as home:
        project = scopes.find_project(home.workspace.ledger, None, create=True)
    return f"?{urlencode({'project': project.id})}" if project else ""


@app.command()
def connect(
    client: Annotated[Client, typer.Argument(show_default=False)],
    write: Annotated[bool, typer.Option("--write", help="Merge it into the client's file.")] = False,
    user: Annotated[bool, typer.Option("--user", help="For every project, not just this one.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Use the running service instead of `nightcap mcp`.")] = False,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help=f"The service's port, if not {_PORT}.")] = None,
    hook: Annotated[bool, typer.Option("--hook", help="Add the hooks that recall and learn at each turn.")] = False,
    json: Json = False,
) -> None:
    """Print the configuration that connects an assistant, or merge it into the assistant's file."""
    from ..integrations.clients import catalogue, connecting

    if port and not http:
        raise typer.BadParameter("it only applies with --http.", param_hint="--port")
    url, locked = f"http://127.0.0.1:{port or _PORT}/mcp/" if http else None, http and _service_is_locked()
    if url and not user and catalogue.CLIENTS[client].project_file:
        url += _project_query()
    wanted = connecting.additions(client, url=url, locked=locked, user_wide=user, hook=hook)
    changes = connecting.write(wanted) if write else [False] * len(wanted)
    if json:
        as_json([vars(addition) | {"written": changed} for addition, changed in zip(wanted, changes, strict=True)])
    else:
        for addition, changed in zip(wanted, changes, strict=True):
            if write:
                say(f"Wrote {addition.file}; restart the client." if changed else f"{addition.file} has it already.")
            else:
                tell(f"Add this to {addition.file}, or run the command again with --write:")
                say(addition.text)
    if locked:
        asks = catalogue.CLIENTS[client].asks_for_token
        tell("The client asks for the token once." if asks else "Start the client with the token in NIGHTCAP_TOKEN.")
    if hook and client == "codex":
        tell("Codex runs a hook only once you have trusted it: start it, and review them under /hooks.")
    folders = catalogue.moved_folders()
    if hook and folders:
        tell(f"A hook has the client's environment, so start the client with {' and '.join(folders)} set as here.")
