"""Commands that measure and tune models and prompts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..api import InvalidInput, Operation
from ..base.text.diffs import word_diff
from ..memory.store.ids import short
from ..pipeline.tuning.reports import Band
from . import views
from .models import models
from .options import Id, Json, Model, PromptFolder, app, group, opened
from .output import as_json, count, progress_bars, report, say, table

prompts = group("prompts", "List, show, copy, check and adopt prompt templates.")
On = Literal["scenarios", "realistic", "statements", "tangled", "critiques", "verdicts"]
Folder = Annotated[Path, typer.Argument(help="A folder of your own templates.", show_default=False)]


def _print_bands(bands: Sequence[Band], of_what: str) -> None:
    say("Does confidence mean what it says?")
    rows = [(f"{b.low:.0%} to {b.high:.0%}", b.count, f"{b.confidence:.0%}", f"{b.accuracy:.0%}") for b in bands]
    table(("confidence", of_what, "mean confidence", "right"), rows)


@models.command()
def calibrate(
    model: Model = None,
    sample: Annotated[int | None, typer.Option(metavar="PAIRS", help="Fit on fewer pairs, which is quicker.")] = None,
    from_reviews: Annotated[bool, typer.Option("--from-reviews", help="Add your own verdicts.")] = False,
    json: Json = False,
) -> None:
    """Measure a model on the labelled set and fit its weights. Resumes if stopped."""
    with opened() as home, progress_bars() as progress:
        done = home.calibrate(model, sample=sample, from_reviews=from_reviews, progress=progress)
    if json:
        return as_json(done)
    say(f"{done.model}, fitted on {count(done.fitted_on, 'case')}. {done.note}".strip())
    for question in done.questions:
        say((f"\n{question.question}", "bold"), f": {question.accuracy:.1%} right on {question.cases} other cases.")
        say(f"The chat model is asked about {question.asks_model:.0%} of them.")
        table(("signals", "right"), [(name, f"{rate:.1%}") for name, rate in question.by_signals.items()])
        _print_bands(question.reliability, "cases")


def _aim(operation: Operation) -> str:
    return " ".join([operation.kind, *map(short, operation.target_ids), "from", *map(short, operation.source_ids)])


@app.command()
def replay(draft_id: Id, model: Model = None, prompts: PromptFolder = None, json: Json = False) -> None:
    """Rerun a draft's sleep without touching memory, and show the differences."""
    with opened() as home, progress_bars() as progress:
        done = home.replay(draft_id, model, prompts=prompts, progress=progress)
    if json:
        return as_json(done)
    for difference in (each for each in done.differences if each.change != "same"):
        before, after = difference.before, difference.after
        say((difference.change, "bold"), f"  {short(before.id)}, {before.status}" if before else "")
        for label, operation in (("was", before), ("now", after)):
            if operation and difference.change != "reworded":
                views.line(label, _aim(operation))
        texts = [operation.restated or operation.content if operation else "" for operation in (before, after)]
        views.line("words", *map(views.marked, word_diff(*texts)))
    changes = Counter(difference.change for difference in done.differences)
    say(f"With {done.model}, in {done.seconds:.0f} s: {', '.join(f'{n} {change}' for change, n in changes.items())}.")


@app.command("eval")
def evaluate(
    model: Model = None,
    prompts: PromptFolder = None,
    on: Annotated[On, typer.Option(help="One of the bundled sets, or your past verdicts.")] = "scenarios",
    first: Annotated[int | None, typer.Option(min=1, help="Only so many projects, critiques or drafts.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every item with its grade.")] = False,
    json: Json = False,
) -> None:
    """Score a model and a folder of prompts."""
    with opened() as home, progress_bars() as progress:
        done = home.evaluate(model, prompts=prompts, on=on, first=first, progress=progress)
    if json:
        return as_json(done)
    if verbose:
        table(("grade", "text"), done.grades)
    say(f"{done.model}: {done.measure} {done.score:.2f} (95% interval {done.low:.2f} to {done.high:.2f})")
    for counts in (Counter(grade for grade, _ in done.grades), done.counts):
        say(", ".join(f"{name.replace('_', ' ')} {value:.0f}" for name, value in counts.items()))
    if done.reliability:
        _print_bands(done.reliability, "operations")


@app.command()
def stats(json: Json = False) -> None:
    """Show first-pass approval by model and prompt version."""
    with opened() as home:
        found = home.stats()
    if json:
        return as_json(found)
    rows = [(each.model, each.prompt_version, each.reviewed, each.approved, f"{each.rate:.0%}") for each in found]
    table(("model", "prompts", "reviewed", "approved", "rate"), rows, "No first attempt has been reviewed yet.")


@app.command()
def calls(
    draft_id: Annotated[str | None, typer.Argument(metavar="[DRAFT]", help="By default the latest sleep.")] = None,
    json: Json = False,
) -> None:
    """List a sleep's model calls; --json adds each prompt."""
    with opened() as home:
        found = home.calls(draft_id)
    if json:
        return as_json(found)
    rows = [
        (c.template, c.version, c.model, c.tokens_read, c.tokens_written, f"{c.seconds:.2f}", c.reply) for c in found
    ]
    table(("template", "version", "model", "read", "written", "seconds", "reply"), rows, "No calls are on record.")


@prompts.command("list")
def list_templates(prompts: PromptFolder = None, json: Json = False) -> None:
    """List the templates in force."""
    with opened() as home:
        found = home.templates(prompts)
    if json:
        return as_json(found)
    rows = []
    for each in found:
        origin, use = each.path if each.overridden else "bundled", "used" if each.used else "not used"
        rows.append((each.name, each.version, ", ".join(each.variables), origin, use))
    table(("name", "version", "variables", "from", "with this model"), rows)


@prompts.command("show")
def show_template(name: str, prompts: PromptFolder = None, json: Json = False) -> None:
    """Print one template."""
    with opened() as home:
        found = {template.name: template for template in home.templates(prompts)}
    if name not in found:
        raise InvalidInput(f"There is no template called {name!r}; choose among {', '.join(found)}.")
    report(found[name], json, found[name].text.rstrip("\n"))


@prompts.command("copy")
def copy_templates(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="By default all.")] = None,
    to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="By default prompts/ in the home.")] = None,
    json: Json = False,
) -> None:
    """Copy bundled templates into a folder, to edit them there."""
    with opened() as home:
        folder = to or home.home / "prompts"
        copies = home.copy_templates(folder, *(names or []))
    advice = f"Try them with `--prompts {folder}`, and keep them with `nightcap prompts adopt {folder}`."
    report(copies, json, "\n".join([*map(str, copies), advice]))


@prompts.command("check")
def check_templates(
    folder: Annotated[Path | None, typer.Argument(help="By default the folder in the settings.")] = None,
    json: Json = False,
) -> None:
    """Compile each template and try it on sample notes."""
    with opened() as home:
        found = home.templates(folder)
    own = [template.name for template in found if template.overridden]
    unused = [template.name for template in found if template.overridden and not template.used]
    said = f"All {len(found)} templates work; your own: {', '.join(own) or 'none'}."
    if unused:
        said += f" With these settings the model never uses {', '.join(unused)}, so editing that changes nothing."
    report({"checked": len(found), "overridden": own, "unused": unused}, json, said)


@prompts.command("adopt")
def adopt_templates(folder: Folder, json: Json = False) -> None:
    """Use a folder's templates for every later sleep."""
    with opened() as home:
        home.adopt_templates(folder)
    report({"prompts": folder.absolute()}, json, f"Every sleep now uses the templates in {folder.absolute()}.")
