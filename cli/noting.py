"""Commands for the day: entries, intents and briefs."""

import sys
from contextlib import closing
from functools import lru_cache
from typing import Annotated, BinaryIO

import typer

from ..api import noting
from ..api.workspace import Workspace
from ..base.errors import InvalidInput
from ..base.files import decode
from ..base.times import parse_end, parse_future, parse_time
from ..memory.store.admission import MAX_CHARACTERS
from ..memory.store.ids import short
from .options import Id, Json, Paths, Project, Scope, Topic, app, opened
from .output import report

Text = Annotated[str, typer.Argument(help="The text, or - to read it from stdin.", show_default=False)]


@lru_cache(maxsize=1)
def _all_of(stream: BinaryIO) -> str:
    """Kept, because a command that is overridden runs twice."""
    most = 4 * MAX_CHARACTERS + 8
    raw = stream.read(most + 1)
    if len(raw) > most:
        raise InvalidInput(f"The text on stdin is over the limit of {MAX_CHARACTERS:,} characters.")
    try:
        return decode(raw).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"The text on stdin is not UTF-8, from byte {error.start + 1}.") from error


def text_or_stdin(text: str) -> str:
    return _all_of(sys.stdin.buffer) if text == "-" else text


@app.command()
def add(
    text: Text,
    topic: Topic = None,
    verbatim: Annotated[bool, typer.Option("--verbatim", help="Keep the exact words.")] = False,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="When it was observed, if not now.")] = None,
    replaces: Annotated[str | None, typer.Option(metavar="ID", help="The core that it changes.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="When it stops holding, or a span like 2w.")] = None,
    scope: Scope = None,
    paths: Paths = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Write a short-term entry, and print its id."""
    observed = parse_time(at) if at else None
    end = None if until is None else parse_end(until)
    # Hooks run it, so it does not load all that `Nightcap` stands on.
    with closing(Workspace(None, project, {})) as workspace:
        entry = noting.add(
            workspace,
            text_or_stdin(text),
            topic=topic,
            verbatim=verbatim,
            scope=scope,
            paths=paths,
            observed_at=observed,
            replaces=replaces,
            until=end,
        )
    report(entry, json, entry.id)


@app.command()
def intent(
    text: Text,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Due at a time, or after a span like 3d.")] = None,
    when: Annotated[str | None, typer.Option(metavar="EVENT", help="Due when this happens.")] = None,
    expires: Annotated[str | None, typer.Option(metavar="TIME", help="A time, or a span like 2w.")] = None,
    topic: Topic = None,
    scope: Scope = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Write something to do later, and print its id."""
    due, expiry = (parse_future(time) if time else None for time in (at, expires))
    with opened(project) as home:
        written = home.intend(text_or_stdin(text), topic=topic, at=due, when=when, expires_at=expiry, scope=scope)
    report(written, json, written.id)


@app.command()
def complete(intent_id: Id, json: Json = False) -> None:
    """Mark an intent as done."""
    with opened() as home:
        done = home.complete(intent_id)
    report(done, json, f"Intent {short(done.id)} is done; the next sleep makes it a long-term record.")


@app.command()
def brief(
    summary: Text,
    promote: Annotated[list[str] | None, typer.Option(metavar="HINT", help="A subject to keep. Repeatable.")] = None,
    noise: Annotated[list[str] | None, typer.Option(metavar="HINT", help="A subject to leave. Repeatable.")] = None,
    completed: Annotated[list[str] | None, typer.Option(metavar="ID", help="An intent done. Repeatable.")] = None,
    scope: Scope = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Tell the next sleep what mattered today."""
    with opened(project) as home:
        written = home.brief(
            text_or_stdin(summary), promote=promote or (), noise=noise or (), completed=completed or (), scope=scope
        )
    report(written, json, written.id)


@app.command()
def preserve(entry_id: Id, json: Json = False) -> None:
    """Have an entry drafted word for word."""
    with opened() as home:
        entry = home.preserve(entry_id)
    report(entry, json, f"Entry {short(entry.id)} will be drafted word for word.")


@app.command()
def release(entry_id: Id, json: Json = False) -> None:
    """Take the verbatim mark off an entry."""
    with opened() as home:
        entry = home.release(entry_id)
    report(entry, json, f"Entry {short(entry.id)} will be drafted like any other.")
