"""From a procedure to a SKILL.md that waits for review. A model may name it; code copies the rest."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml
from pydantic import BaseModel

from ...base.errors import BadPrompt, BadReply, InvalidInput, Unsafe
from ...base.text import sentences
from ...memory.records import Entry, learnt, skills
from ...memory.records.skills import Skill
from ...memory.store.admission import admit
from ...memory.store.ledger import Ledger
from ..ask.asker import Asker
from ..sleep import check
from . import procedures
from .conversation import SOURCE
from .procedures import Procedure

_TITLE_WORDS, _TITLE_TOKENS, _NAME_LENGTH = 8, 24, 60
_GOAL = re.compile(r"(?i)(?:^|[.!:,] |\b(?:how|way|steps|procedure|order) )to ((?:[\w'./-]+ ?){2,8}?)(?=[,:]|\.?$|\. )")


class Title(BaseModel):
    task: str


def _is_safe(text: str) -> bool:
    try:
        return bool(admit(text, "request"))
    except (Unsafe, InvalidInput):
        return False


def _title(asker: Asker | None, procedure: Procedure) -> str:
    request = sentences.sentences(procedure.request)[0].strip()[:200]
    said = f"{request if _is_safe(request) else ''} {procedure.purpose[-300:]}".strip() or procedure.steps[0][:300]
    goal = _GOAL.search(said)
    if goal:
        return goal[1].strip()
    if asker:
        with suppress(BadReply, BadPrompt):
            task = asker.write("skill", Title, _TITLE_TOKENS, (), purpose=said).task.strip().rstrip(".")
            check.invents_nothing(task, [said])
            if 1 < len(task.split()) <= _TITLE_WORDS:
                return task
    opening = sentences.sentences(said)[0]
    return " ".join(opening.split()[:_TITLE_WORDS]).rstrip(".,:;?")


def _name(title: str, procedure: Procedure) -> str:
    """Lower-case ASCII words with single hyphens, as the format demands."""
    for source in (title, procedure.commands[-1], "procedure"):
        folded = unicodedata.normalize("NFKD", source).encode("ascii", "ignore").decode().lower()
        found = [word for word in re.findall(r"[a-z0-9]+", folded) if word not in ("a", "an", "the", "our")]
        if found:
            break
    return "-".join(found)[:_NAME_LENGTH].rstrip("-")


def _document(name: str, title: str, procedure: Procedure) -> str:
    title = " ".join(re.sub(r"[<>`]|-{3,}", " ", title).split())[:200] or name
    title = title[0].upper() + title[1:]
    description = f"{title}: the {len(procedure.steps)} steps that worked before. Use when this task comes up again."
    header = yaml.safe_dump({"name": name, "description": description}, sort_keys=False, allow_unicode=True, width=2000)
    # Claude Code runs a code span that follows "!", and a fence marked so, as it loads a skill.
    body = re.sub(r"```+!", lambda match: match[0][:-1], procedure.text)
    body = re.sub(r"(!)?(```.*?```|`[^`]*`)", lambda match: "! " * bool(match[1]) + match[2], body, flags=re.DOTALL)
    return f"---\n{header}---\n\n# {title}\n\n{body}\n"


def digest(procedure: Procedure, scope: str) -> str:
    return learnt.digest("procedure", scope, *procedure.commands)


def title_for(asker: Asker | None, procedure: Procedure) -> str:
    """Raises if the scanner refuses the procedure, before any model sees it."""
    admit(procedure.text, "procedure")
    return _title(asker, procedure)


def propose(ledger: Ledger, procedure: Procedure, title: str, scope: str, entry_ids: Sequence[str]) -> Skill:
    """It takes its namesake's name, and so its place, only if the two have a command in common."""
    wanted = name = _name(title, procedure)
    for number in range(2, 1000):
        namesakes = skills.with_name(ledger, scope, name)
        if all(any(command in skill.content for command in procedure.commands) for skill in namesakes):
            break
        name = f"{wanted}-{number}"
    with ledger.transaction():
        learnt.mark(ledger, digest(procedure, scope))
        return skills.add(ledger, name, _document(name, title, procedure), scope, entry_ids)


def _runs(steps: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Notes belong together by their topic; with none, by being written one after another on one subject."""
    by_topic: dict[tuple[str, str | None], list[list[Entry]]] = defaultdict(list)
    for entry in steps:
        runs = by_topic[entry.scope, entry.topic]
        opens = re.search(r"(?i)\bstep 1\b|^1[.)] |(?:^|[,:] )first\b", entry.content)
        follows = runs and (entry.topic or entry.arrival == runs[-1][-1].arrival + 1)
        if follows and not opens:
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return (run for runs in by_topic.values() for run in runs)


def _in_entries(notes: Sequence[Entry]) -> Iterator[tuple[Procedure, list[Entry]]]:
    steps = []
    for entry in notes:
        whole = procedures.in_text(entry.content)
        if whole:
            yield whole, [entry]
        elif procedures.is_step(entry.content):
            steps.append(entry)
    for run in _runs(steps):
        joined = procedures.in_notes([entry.content for entry in run], run[0].topic)
        if joined:
            yield joined, run


def from_notes(ledger: Ledger, asker: Asker | None) -> list[Skill]:
    notes = learnt.to_scan(ledger, not_from=SOURCE)
    proposed = []
    for procedure, sources in _in_entries(notes):
        scope = sources[0].scope
        if not learnt.has(ledger, digest(procedure, scope)):
            with suppress(Unsafe, InvalidInput):  # The notes stay as they are; there is just no skill.
                title = title_for(asker, procedure)
                proposed.append(propose(ledger, procedure, title, scope, [entry.id for entry in sources]))
    learnt.mark_scanned(ledger, notes)
    return proposed
