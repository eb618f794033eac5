"""Commands that serve assistants and browsers."""

import os
import re
from datetime import time
from typing import Annotated

import typer

from ..api import ModelError, Nightcap, loading
from ..memory.records import scopes
from .options import Json, Model, Project, app, opened
from .output import report, tell


def _clock(given: str | None) -> str | None:
    if given is not None and not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", given):
        raise typer.BadParameter("write it as HH:MM, such as 03:30.")
    return given and given.zfill(5)


def _check_model(home: Nightcap) -> None:
    """A mistyped model is found now and not at night. Nothing is loaded."""
    chat = loading.chat_model(home.workspace.settings)
    if chat:
        chat.close()


def _place(home: Nightcap) -> str:
    """Where a note goes if its request does not say."""
    return scopes.label(home.workspace.ledger, home.workspace.writing_scope(None))


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7420,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Off loopback, a token is required.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that clients reach it by. May be repeated.")
    ] = None,
    sleep_at: Annotated[
        str | None, typer.Option(metavar="HH:MM", callback=_clock, help="Also sleep each day at this local time.")
    ] = None,
    model: Model = None,
    project: Project = None,
) -> None:
    """Serve the HTTP routes, MCP at /mcp/ and the viewer. The token is NIGHTCAP_TOKEN, else the one from `token`."""
    from ..server import running, tokens
    from ..server.auth import is_loopback

    given = os.environ.get("NIGHTCAP_TOKEN")
    with opened(project, model=model) as home:
        place = _place(home)
        try:
            if model or sleep_at:
                _check_model(home)
        except ModelError as error:
            if model:
                raise
            tell(f"The nightly sleep will fail as things stand. {error}")

        def ready(url: str) -> None:
            tell(f"Serving {url}, with MCP at {url}/mcp/ and the viewer at {url}/viewer")
            tell(f"Notes go to {place} unless a request names a scope or a project.")
            if not tokens.Lock(home.home, given).is_set:
                tell("No token is set, so any program on this machine can connect; `nightcap token` makes one.")
            if not is_loopback(host):
                tell("Plain HTTP can be read on the network, token and all; put TLS in front of it.")
            if sleep_at:
                tell(f"It sleeps each day at {sleep_at}.")

        at = time.fromisoformat(sleep_at) if sleep_at else None
        running.serve(home, given, host=host, port=port, allowed_hosts=allow_host or (), sleep_at=at, ready=ready)


@app.command()
def mcp(project: Project = None, model: Model = None) -> None:
    """Serve the MCP tools on stdio, for an assistant that starts it. The model redrafts what is denied."""
    from ..server import running

    with opened(project, model=model) as home:
        if project:
            _place(home)
        if model:
            _check_model(home)
        running.serve_stdio(home)


@app.command()
def token(
    remove: Annotated[bool, typer.Option("--remove", help="Serve with no token from the next start.")] = False,
    json: Json = False,
) -> None:
    """Make a new bearer token for `serve`, and print it once. The last one stops working."""
    from ..server import tokens

    with opened() as home:
        if remove:
            removed = tokens.remove(home.home)
            sentence = "The token is removed; a running server asks for it until it is restarted."
            report({"removed": removed}, json, sentence if removed else "There is no token to remove.")
        else:
            made = tokens.generate(home.home)
            report({"token": made}, json, made)
            tell("Give it to your clients now: only its digest is kept, and any earlier token has stopped working.")
    if os.environ.get("NIGHTCAP_TOKEN"):
        tell("NIGHTCAP_TOKEN is set here, and a server that is started with it asks for that one instead.")
