"""Commands for the night: the sleep and the redraft."""

from typing import Annotated

import typer

from ..api import Nightcap, RedraftReport, SleepReport
from ..memory.store.ids import short
from . import views
from .night_report import print_notes
from .options import GpuLayers, Json, Model, PromptFolder, Threads, app, opened
from .output import as_json, progress_bars, say, tell
from .seren import SerenUrl


def print_sleep(home: Nightcap, done: SleepReport) -> None:
    for draft in done.drafts:
        views.draft(draft)
    print_notes(home, done)
    for decision in done.decisions:
        if decision.outcome == "failed":
            tell(f"Entry {short(decision.entry_id)} failed. {decision.reason}")
    say(views.sleep_summary(done.sleep))


def print_redraft(done: RedraftReport) -> None:
    for draft in done.drafts:
        views.draft(draft)
    for operation in done.withdrawn:
        say(f"Operation {short(operation.id)} is withdrawn: {operation.content}")
        say(f"  {operation.note} `nightcap undo {short(operation.id)} --requeue` puts it back.")
    if not done.drafts and not done.withdrawn:
        say("Nothing waits for a redraft.")


@app.command()
def sleep(
    model: Model = None,
    prompts: PromptFolder = None,
    max_minutes: Annotated[float | None, typer.Option(help="Stop after this long, and submit what is ready.")] = None,
    threads: Threads = None,
    gpu_layers: GpuLayers = None,
    switch_off: Annotated[
        str | None, typer.Option(metavar="PARTS", help="To measure them: graph, vote, wording, second-opinion.")
    ] = None,
    seren: SerenUrl = None,
    json: Json = False,
) -> None:
    """Draft operations on long-term memory from the entries, and redraft what was denied."""
    with opened(threads=threads, gpu_layers=gpu_layers, switch_off=switch_off) as home:
        with progress_bars() as progress:
            if seren is None:
                done = home.sleep(model, prompts=prompts, max_minutes=max_minutes, progress=progress)
            else:
                from ..integrations.seren.consolidating import sleep_for

                done = sleep_for(home.workspace, seren, progress, model=model, prompts=prompts, max_minutes=max_minutes)
        if json:
            as_json(done)
        else:
            print_sleep(home, done)


@app.command()
def redraft(
    model: Model = None,
    prompts: PromptFolder = None,
    threads: Threads = None,
    gpu_layers: GpuLayers = None,
    seren: SerenUrl = None,
    json: Json = False,
) -> None:
    """Draft again what was denied or has gone stale."""
    with opened(threads=threads, gpu_layers=gpu_layers) as home, progress_bars() as progress:
        if seren is None:
            done = home.redraft(model, prompts=prompts, progress=progress)
        else:
            from ..integrations.seren.consolidating import redraft_for

            done = redraft_for(home.workspace, seren, progress, model=model, prompts=prompts)
    if json:
        as_json(done)
    else:
        print_redraft(done)
