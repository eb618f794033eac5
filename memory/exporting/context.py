"""What an assistant is told unasked: a block as it starts, and a few memories with each prompt."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ...base.settings import Settings
from ..records import Core, Intent, Operation, cores, intents, uses
from ..records.scopes import GLOBAL, USER
from ..repository import citations
from ..search import cautions
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import budgets, markdown, on_branch
from .adopted import IN_A_FILE
from .budgets import BudgetedFile
from .transcript import Transcript

_MOST_FOR_A_PROMPT = 3
_LACKING = "Not in this checkout's instruction files"
_DOUBTFUL = "Doubtful in the instruction files"
# The archivist learns nothing from between these marks, and `markdown.item` lets no memory close them.
_OPENING = "<!-- nightcap:begin recall -->\nFrom Nightcap's memory, in case it bears on this request:\n"
_CLOSING = "<!-- nightcap:end recall -->\n"


@dataclass(frozen=True, kw_only=True)
class Context:
    text: str
    files: tuple[BudgetedFile, ...]
    due: tuple[Intent, ...]
    cores: tuple[Core, ...] = ()
    """Those that the text states."""


def _items(ledger: Ledger, shown: Sequence[Core]) -> dict[str, str]:
    """A core that may be wrong says so, since it will be acted on."""
    core_ids = [core.id for core in shown]
    rivals = cautions.rivals(ledger, core_ids)
    doubts = citations.doubts(ledger, core_ids)
    items = {}
    for core in shown:
        caution = ""
        if core.id in rivals:
            caution += f" (Disputed: it conflicts with memory {', '.join(map(ids.short, rivals[core.id]))}.)"
        if core.id in doubts:
            caution += f" (Doubtful: {doubts[core.id]})"
        items[core.id] = markdown.item_of(replace(core, content=core.content + caution))
    return items


def _section(ledger: Ledger, file: BudgetedFile) -> str:
    return f"## {' '.join(file.name.split())}\n{''.join(_items(ledger, file.holds).values())}"


def context(
    ledger: Ledger,
    settings: Settings,
    scopes: Sequence[str],
    changes: Sequence[Operation] = (),
    project: str | os.PathLike[str] | None = None,
) -> Context:
    """It holds no date and no count, so prompt caches hold."""
    from . import errata

    # What changes least comes first, since a cache holds up to the first difference.
    ordered = sorted(scopes, key=lambda scope: (scope != USER, scope != GLOBAL))
    with ledger.snapshot():
        files = [budgets.fill(ledger, settings, scope) for scope in ordered]
        told = [replace(file, holds=on_branch.unchanged(file.holds, changes)) for file in files]
        sections = [_section(ledger, file) for file in told if file.holds]
        behind = [core for scope in ordered for core in errata.lacking(ledger, scope, project)]
        lacking = _items(ledger, on_branch.unchanged(behind, changes))
        sections += markdown.section(_LACKING, lacking.values(), settings.project_budget)
        doubts = map(markdown.item, errata.doubts(ledger, ordered))
        sections += markdown.section(_DOUBTFUL, doubts, settings.project_budget)
        sections += on_branch.section(changes, settings.project_budget)
        waiting = intents.select(ledger, f"status = 'open' AND flagged IS NULL AND scope {AMONG}", ordered)
        due = [intent for intent in waiting if intent.due]
        if due:
            listed = (markdown.item(f"{intent.content} (intent {ids.short(intent.id)})") for intent in due)
            sections.append("## Due now\n" + "".join(listed))
        if any(budgets.count_waiting(ledger, file) for file in files):
            sections.append("More is stored than fits here; `nightcap search` finds it.\n")
    text = "\n".join(["# Memory from Nightcap\n", *sections]) if sections else ""
    held = tuple(chain.from_iterable(file.holds for file in told))
    return Context(text=text, files=tuple(files), due=tuple(due), cores=held)


def _with_rivals(ledger: Ledger, found: Sequence[Core]) -> list[Core]:
    """One side of a conflict is never offered without the other."""
    rivals = cautions.rivals(ledger, [core.id for core in found])
    listed: dict[str, Core] = {}
    for core in found:
        for side in (core, *cores.by_ids(ledger, rivals.get(core.id, ()))):
            listed.setdefault(side.id, side)
    return list(listed.values())


def for_prompt(
    ledger: Ledger,
    settings: Settings,
    found: Sequence[Core],
    prompt: str,
    log: Path | None,
    changes: Sequence[Operation] = (),
) -> Context:
    """`found` bears on the prompt, best first. A core was of use even if the conversation has it already."""
    best = _with_rivals(ledger, found[:_MOST_FOR_A_PROMPT])
    transcript = Transcript(log if best else None)
    changed = on_branch.in_place_of(best, changes)
    items = _items(ledger, best) | changed
    room = settings.prompt_budget - len(_OPENING) - len(_CLOSING)
    # A client reads an adopted file into each conversation, and may leave it out of its log.
    adopted = budgets.in_order(ledger, f"id {AMONG} AND {IN_A_FILE}", list(items)) if log else []
    shown = []
    for core in best:
        is_known = core.content in prompt or transcript.has(core.content) or transcript.has(items[core.id])
        is_news = not is_known and core not in adopted
        if core.id in changed:
            is_news = not transcript.has(items[core.id])
        if is_news and len(items[core.id]) <= room:
            shown.append(core)
            room -= len(items[core.id])
    uses.count(ledger, [core.id for core in best])
    text = _OPENING + "".join(items[core.id] for core in shown) + _CLOSING if shown else ""
    return Context(text=text, files=(), due=(), cores=on_branch.unchanged(shown, changes))
