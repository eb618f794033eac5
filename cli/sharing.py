"""The command that shares a project's memory through git."""

from typing import Annotated

import typer

from .options import Json, Project, app, opened
from .output import as_json, count, say, tell

_MOST_TOLD = 20


@app.command()
def share(
    stop: Annotated[bool, typer.Option("--stop", help="Stop keeping the files current. They stay.")] = False,
    project: Project = None,
    json: Json = False,
) -> None:
    """Write this project's cores into its repository, and queue what others wrote there."""
    with opened(project) as home:
        done = home.share(stop=stop)
    if json:
        return as_json(done)
    if stop:
        return say(f"{done.folder} is no longer kept current. A purge still reaches it.")
    removed = f" and removed {len(done.removed):,}" if done.removed else ""
    if done.written or done.removed:
        say(f"Wrote {count(len(done.written), 'file')}{removed} in {done.folder}; commit that folder to share it.")
    else:
        say(f"Nothing new to write in {done.folder}.")
    if done.accepted:
        say(f"Accepted {count(len(done.accepted), 'change')} by others.")
    if done.pending:
        say(f"{count(done.pending, 'change')} by others to review, {len(done.queued):,} new: `nightcap review`.")
    for sentence in (*done.refused[:_MOST_TOLD], *done.notices):
        tell(sentence)
    if done.refused[_MOST_TOLD:]:
        tell(f"{len(done.refused) - _MOST_TOLD:,} more were passed over; --json lists them all.")
