"""The exact change that an operation would make, found by applying it and rolling back."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from ...base.settings import Settings
from ..records import Operation, cores
from ..review import effects, rewording
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import budgets, markdown
from .adopted import records
from .adopted.refresh import rehearse
from .budgets import BudgetedFile


@dataclass(frozen=True, kw_only=True)
class FileDiff:
    operation: Operation
    file: str
    """The adopted file that it changes, else the budgeted file of its scope, such as USER.md."""
    diff: str
    """Unified, and empty if no words would change."""
    fits: bool
    note: str | None


def _lines(ledger: Ledger, file: BudgetedFile, also: list[str]) -> list[str]:
    shown = budgets.in_order(ledger, f"id {AMONG}", [*(core.id for core in file.holds), *also])
    return markdown.lines("".join(markdown.item_of(core) for core in shown))


def _adopted_texts(ledger: Ledger, scope: str) -> dict[Path, list[str]]:
    return {link.path: markdown.lines(rehearse(ledger, link) or "") for link in records.active(ledger, scope)}


def _unified(name: str, before: list[str], after: list[str]) -> str:
    return "".join(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=2))


def preview(ledger: Ledger, settings: Settings, operation: Operation) -> FileDiff:
    """A core that does not fit its file is shown all the same, with a note."""
    scope = operation.scope
    notes = []
    with ledger.rehearsal():
        budgets.settle(ledger, settings)
        before = _lines(ledger, budgets.fill(ledger, settings, scope), list(operation.target_ids))
        if operation.restated:
            target = cores.get(ledger, str(operation.target_id))
            harm = rewording.harm(target, operation.restated)
            if harm:
                notes.append(f"The rewording would {harm}, so it needs --force.")
        with ledger.rehearsal():
            adopted = _adopted_texts(ledger, scope)
        core_id = str(effects.apply(ledger, operation, by="preview").core_id)
        file = budgets.fill(ledger, settings, scope)
        after = _lines(ledger, file, [core_id])
        changed = {path: text for path, text in _adopted_texts(ledger, scope).items() if text != adopted[path]}
    if changed:
        diff = "".join(_unified(path.name, adopted[path], text) for path, text in changed.items())
        names = ", ".join(path.name for path in changed)
        return FileDiff(operation=operation, file=names, diff=diff, fits=True, note=" ".join(notes) or None)
    fits = operation.kind == "retire" or any(core.id == core_id for core in file.holds)
    if before == after:
        notes.append(f"No words change: it is evidence for core {ids.short(core_id)}.")
    elif not fits:
        notes.append(f"It would be stored and searchable, but would not fit in {file.name}.")
    diff = _unified(file.name, before, after)
    return FileDiff(operation=operation, file=file.name, diff=diff, fits=fits, note=" ".join(notes) or None)
