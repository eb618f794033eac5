"""What a sleep made of the notes that did not become cores of their own."""

from collections.abc import Sequence

from ..api import Nightcap, SleepReport
from ..memory.records import cores, entries
from ..memory.review import fates, queue
from ..memory.store.ids import short
from ..memory.store.ledger import Ledger
from .output import one_line, say

_MOST_NAMED = 20
_WIDTH = 110

Named = tuple[str, str, str]
"""A record's id, its words, and what became of it."""


def _clipped(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"


def _section(title: str, notes: Sequence[Named]) -> None:
    if notes:
        say((title, "bold"))
    for entry_id, words, remark in notes[:_MOST_NAMED]:
        say("  ", (short(entry_id), "cyan"), f"  {_clipped(words)}")
        say((f"            {_clipped(remark)}", "dim"))
    if len(notes) > _MOST_NAMED:
        say(f"  and {len(notes) - _MOST_NAMED:,} more.")


def _named(ledger: Ledger, fate: fates.Fate) -> Named:
    holder = fate.holder(ledger)
    relation = "into" if fate.name == "absorbed" else "behind"
    return fate.source.entry_id, fate.source.quote, f"{relation} {short(holder.id)}: {holder.content}"


def print_notes(home: Nightcap, done: SleepReport) -> None:
    ledger = home.workspace.ledger
    operations = [operation for draft in done.drafts for operation in draft.operations]
    found = fates.of(operations)
    absorbed = [_named(ledger, fate) for fate in found if fate.name == "absorbed"]
    outdated = [_named(ledger, fate) for fate in found if fate.name == "history"]
    for operation in operations:
        replaced = cores.by_ids(ledger, operation.target_ids) if operation.kind in ("supersede", "retire") else []
        outdated += [(core.id, core.content, f"by {operation.kind} {short(operation.id)}") for core in replaced]
    reasons = {decision.entry_id: decision.reason for decision in done.decisions if decision.outcome == "left"}
    left = [(entry.id, entry.content, reasons[entry.id]) for entry in entries.by_ids(ledger, reasons) if entry.content]
    withdrawn = queue.withdrawn_since(ledger, done.sleep.started_at)
    _section("Withdrawn:", [(each.id, each.content, each.note or "") for each in withdrawn])
    _section("Absorbed as evidence, once approved (`nightcap why ID` says how to keep one apart):", absorbed)
    _section("Sent to history, once approved:", outdated)
    _section("Left in short-term (`nightcap promote ID...` keeps any):", left)
