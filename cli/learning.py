"""Commands for the archivist and skills."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..api import InvalidInput, Nightcap, learning
from ..integrations.clients import events
from ..memory.records.scopes import label
from ..memory.records.skills import Skill
from ..memory.store.ids import short
from ..pipeline.archivist.conversation import LearnReport
from .options import Json, Model, Project, Scope, app, group, opened
from .output import as_json, count, progress_bars, report, say, table, tell

skills = group("skills", "Review the skills that the archivist proposes.")

Chosen = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, names, or all.", show_default=False)]
To = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Where NAME/SKILL.md goes. By default .claude/skills, in the project or ~."),
]


def _standard_input() -> str:
    return learning.decoded(sys.stdin.buffer.read() if sys.stdin else b"", "The input")


def _print_learnt(home: Nightcap, done: LearnReport) -> None:
    for entry in done.entries:
        say((short(entry.id), "cyan"), f"  {label(home.workspace.ledger, entry.scope)}  ", entry.content)
        if entry.extra["quote"] != entry.content:
            say((f"          the {entry.extra['speaker']} said: {entry.extra['quote']}", "dim"))
    for reason in done.refused:
        tell(f"Not kept. {reason}")
    known = f"; {done.known_turns} read before" * bool(done.known_turns)
    say(f"Learnt {count(len(done.entries), 'entry', 'entries')} from {count(done.turns, 'turn')}{known}.")
    for skill in done.skills:
        say(f"Proposed the skill {skill.name}; see `nightcap skills diff {short(skill.id)}`.")


@app.command()
def learn(
    file: Annotated[
        Path | None,
        typer.Argument(help="A conversation's log, a folder of them, or - for standard input.", readable=False),
    ] = None,
    hook: Annotated[
        bool, typer.Option("--hook", help="Read a client's end-of-turn event, and leave its log to the next sleep.")
    ] = False,
    capture: Annotated[
        bool | None, typer.Option("--on/--off", help="Switch learning on or off for this project.", show_default=False)
    ] = None,
    scope: Scope = None,
    project: Project = None,
    model: Model = None,
    json: Json = False,
) -> None:
    """Write down what is worth keeping of a finished conversation."""
    if hook:
        # A client takes exit code 2 for an order to go on working, and reads stdout as one too.
        event = events.read(_standard_input())
        if event.transcript is None:
            raise InvalidInput("The hook's input names no transcript.")
        with opened() as home:
            return home.learn_later(event.transcript, folder=event.folder)
    if capture is not None:
        if file:
            raise typer.BadParameter("--on and --off go with no file.", param_hint="FILE")
        with opened(project) as home:
            name = learning.switch(home.workspace, on=capture)
        sentence = f"Conversations in {name} are {'' if capture else 'no longer '}learnt."
        return report({"project": name, "learnt": capture}, json, sentence)
    if file is None:
        raise typer.BadParameter("name a file, or - for standard input.", param_hint="FILE")
    piped = _standard_input() if str(file) == "-" else None
    with opened(project) as home:
        with progress_bars() as progress:
            done = home.learn(file if piped is None else None, text=piped, scope=scope, model=model, progress=progress)
        return as_json(done) if json else _print_learnt(home, done)


def _chosen(home: Nightcap, named: list[str]) -> list[str]:
    found = [skill.id for skill in home.skills()] if named == ["all"] else list(dict.fromkeys(named))
    if not found:
        tell("No skill waits for review.")
    return found


def _list(home: Nightcap, found: list[Skill], empty: str) -> None:
    rows = [(short(s.id), s.name, s.status, label(home.workspace.ledger, s.scope), s.path) for s in found]
    table(("id", "name", "status", "scope", "file"), rows, empty)


@skills.command()
def pending(json: Json = False) -> None:
    """List the skills that wait for review."""
    with opened() as home:
        return as_json(home.skills()) if json else _list(home, home.skills(), "No skill waits for review.")


@skills.command("list")
def list_skills(json: Json = False) -> None:
    """List every skill, approved or pending."""
    with opened() as home:
        return as_json(home.skills("all")) if json else _list(home, home.skills("all"), "There are no skills.")


@skills.command()
def diff(named: Chosen, to: To = None, json: Json = False) -> None:
    """Show the exact change that approving would make."""
    with opened() as home:
        changes = [home.skill_diff(one, to=to) for one in _chosen(home, named)]
    if json:
        return as_json(changes)
    for change in changes:
        for line in (change.diff or f"{change.path} already says this.").split("\n"):
            say((line, {"+": "green", "-": "red"}.get(line[:1], "")))


@skills.command()
def approve(named: Chosen, to: To = None, json: Json = False) -> None:
    """Write a skill's SKILL.md."""
    approved = []
    with opened() as home:
        for one in _chosen(home, named):
            approved.append(home.approve_skill(one, to=to))
            if not json:
                say(f"Wrote {approved[-1].path}.")
    if json:
        as_json(approved)


@skills.command()
def reject(named: Chosen, json: Json = False) -> None:
    """Throw a skill away. An approved one's file goes too, unless it was changed by hand."""
    rejected = []
    with opened() as home:
        for one in _chosen(home, named):
            rejected.append(home.reject_skill(one))
            if not json:
                say(f"Rejected skill {short(rejected[-1])}.")
    if json:
        as_json({"rejected": rejected})
