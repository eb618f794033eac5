"""Commands for a first look: `init` and `demo`."""

from ..api import Nightcap, pull_model, sample
from ..memory.store.ids import short
from ..models.hub.catalogue import EMBEDDER, PRESETS, SECOND_OPINION
from . import views
from .options import Json, Model, app, opened
from .output import count, progress_bars, report, say, table

_CRITIQUE = "It is 4.3, not 4.2."
_QUESTION = "how long is a seat reserved?"


@app.command()
def init(model: Model = None, json: Json = False) -> None:
    """Set up a home, fetch a model that suits this machine, and try it."""
    from ..api.setup import NOTES_A_NIGHT, initialise

    with opened() as home, progress_bars() as progress:
        done = initialise(home, model, progress)
    report(
        done,
        json,
        f"The home is {done.home}, and its settings now name the model {done.model}.\n"
        f"A trial sleep made {count(done.trial_operations, 'operation')} from {done.trial_notes} notes, at "
        f"{done.seconds_per_note} s a note: a night of {NOTES_A_NIGHT} notes will take about "
        f"{max(1, round(done.minutes_per_night))} min.\n"
        'Next: `nightcap add "a note"`, `nightcap sleep`, `nightcap review`.',
    )


def _heading(text: str) -> None:
    say((f"\n== {text}", "bold"))


def _night(home: Nightcap, day: int) -> None:
    _heading(f"Day {day + 1}: an assistant takes notes")
    sample.write_day(home, day)
    table(("id", "note"), [(short(entry.id), entry.content) for entry in home.entries() if entry.outcome is None])
    _heading(f"Night {day + 1}: nightcap sleep")
    with progress_bars() as progress:
        done = home.sleep(progress=progress)
    say(views.sleep_summary(done.sleep))
    for case in home.show():
        views.case(case)


def _deny_one(home: Nightcap) -> None:
    """The operation on the note about the printer, whatever the model made of it."""
    on_the_printer = [case.operation for case in home.show() if any("printer" in e.content for e in case.sources)]
    for operation in on_the_printer[:1]:
        _heading(f'nightcap deny {short(operation.id)} --critique "{_CRITIQUE}" --redraft')
        home.deny(operation.id, _CRITIQUE)
        with progress_bars() as progress:
            redrafted = home.redraft(progress=progress)
        for draft in redrafted.drafts:
            for case in home.show(draft.id):
                views.case(case)


@app.command()
def demo(model: Model = "small") -> None:
    """Watch two nights of sample notes in a scratch home. Fetches the small models."""
    import tempfile

    if model in PRESETS and not all(each.is_installed for each in (PRESETS[model], EMBEDDER, SECOND_OPINION)):
        with progress_bars() as progress:
            pull_model(model, progress=progress)
    with tempfile.TemporaryDirectory(prefix="nightcap-") as folder, Nightcap(folder, model=model) as home:
        for day in range(len(sample.DAYS)):
            _night(home, day)
            _deny_one(home)
            _heading("nightcap approve all")
            say(f"Approved {count(len(home.approve('all').decided), 'operation')}.")
        _heading("nightcap list --history")
        table(("id", "status", "content"), [(short(c.id), c.status, c.content) for c in home.cores(history=True)])
        _heading(f'nightcap search "{_QUESTION}"')
        table(
            ("id", "content"),
            [(short(hit.record.id), hit.record.content) for hit in home.search(_QUESTION, tier="long", limit=1)],
        )
    say("\nThe scratch home is gone. `nightcap init` sets up your own.")
