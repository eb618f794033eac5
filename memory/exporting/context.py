"""The block that an assistant reads as it starts. It holds no date and no id of its own, so prompt caches hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.settings import Settings
from ..records import Intent, intents
from ..records.scopes import GLOBAL, USER
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import budgets, markdown
from .budgets import BudgetedFile


@dataclass(frozen=True, kw_only=True)
class Context:
    text: str
    files: tuple[BudgetedFile, ...]
    due: tuple[Intent, ...]


def context(ledger: Ledger, settings: Settings, scopes: Sequence[str]) -> Context:
    # What changes least comes first, since a cache holds up to the first difference.
    ordered = sorted(scopes, key=lambda scope: (scope != USER, scope != GLOBAL))
    with ledger.snapshot():
        files = [budgets.fill(ledger, settings, scope) for scope in ordered]
        sections = [f"## {' '.join(file.name.split())}\n{file.text}" for file in files if file.holds]
        waiting = intents.select(ledger, f"status = 'open' AND flagged IS NULL AND scope {AMONG}", ordered)
        if due := [intent for intent in waiting if intent.due]:
            listed = (markdown.item(f"{intent.content} (intent {ids.short(intent.id)})") for intent in due)
            sections.append("## Due now\n" + "".join(listed))
        if any(budgets.count_waiting(ledger, file) for file in files):
            sections.append("More is stored than fits here; `nightcap search` finds it.\n")
    text = "\n".join(["# Memory from Nightcap\n", *sections]) if sections else ""
    return Context(text=text, files=tuple(files), due=tuple(due))
