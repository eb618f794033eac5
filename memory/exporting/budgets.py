"""USER.md, MEMORY.md and each project's MEMORY.md: which cores each one holds within its budget.

Pinned cores come first, then a correction of one that had a place, then the rest by worth.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.errors import Refused
from ...base.settings import Settings
from ..records import Core, cores, scopes, uses
from ..records.scopes import GLOBAL, USER
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import markdown, worth
from .adopted import IN_A_FILE
from .worth import Ranked

# An assistant reads an adopted file by itself, so those rules are not given again.
_GIVEN = f"{cores.STANDING} AND NOT {IN_A_FILE}"
_SETTLED = "budgets_settled"
_BULLET_AND_NEWLINE = 3


@dataclass(frozen=True, kw_only=True)
class BudgetedFile:
    name: str
    scope: str
    budget: int
    used: int
    """Characters."""
    holds: tuple[Core, ...]

    @property
    def text(self) -> str:
        return "".join(markdown.item_of(core) for core in self.holds)


@dataclass(frozen=True, kw_only=True)
class Overflow:
    """A write that a budgeted file refused. The cores are stored all the same."""

    file: BudgetedFile
    refused: tuple[Core, ...]


def size(core: Core) -> int:
    return len(markdown.item_of(core))


def setting_for(scope: str) -> str:
    return f"{scope.partition(':')[0]}_budget"


def every_scope(ledger: Ledger) -> list[str]:
    return [USER, GLOBAL, *(project.scope for project in scopes.projects(ledger))]


def in_order(ledger: Ledger, where: str, *values: object) -> list[Core]:
    """Current cores in the order they were made, which neither new evidence nor a rewording changes."""
    found = cores.select(ledger, f"{cores.CURRENT} AND {where}", *values)
    return sorted(found, key=lambda core: (core.created_at, core.id))


def current(ledger: Ledger, scope: str) -> dict[str, Core]:
    return {core.id: core for core in in_order(ledger, "scope = ?", scope)}


def standing(ledger: Ledger, scope: str) -> list[Core]:
    """What an export with no budget holds."""
    return in_order(ledger, f"{cores.STANDING} AND scope = ?", scope)


def _named(ledger: Ledger, scope: str, core_ids: Sequence[str]) -> list[Core]:
    named = f"{_GIVEN} AND +scope = ? AND id {AMONG}"
    return in_order(ledger, named, scope, list(core_ids)) if core_ids else []


def is_linked(ledger: Ledger, scope: str) -> bool:
    """Whether the file is on disk. If not, only `context` shows it, and to wait for room is nothing to warn of."""
    return bool(ledger.value("SELECT 1 FROM links WHERE target = 'memory' AND scope = ? AND active", scope))


def _granted(ledger: Ledger, scope: str) -> dict[str, int]:
    return dict(map(tuple, ledger.all("SELECT core_id, size FROM held WHERE scope = ?", scope)))


def _corrected(ledger: Ledger, scope: str, granted: dict[str, int]) -> set[str]:
    """The cores that have taken over from one that had a place, or have grown in theirs."""
    heirs = _named(ledger, scope, cores.with_successors(ledger, list(granted)))
    return {core.id for core in heirs if size(core) > granted.get(core.id, 0)}


def _queue(ledger: Ledger, scope: str, corrected: set[str], incumbents: Sequence[Core]) -> list[Ranked]:
    """Best claim first. In a linked file, a core yields only to one with more evidence or use."""
    seniority = {core.id: len(incumbents) - place for place, core in enumerate(incumbents)}

    def claim(core: Ranked) -> tuple[float | str, ...]:
        priority = core.priority or int(core.id in corrected)
        if incumbents:
            return core.pinned, priority, core.support, seniority.get(core.id, 0), core.worth, core.id
        return core.pinned, priority, core.worth, core.id

    return sorted(worth.ranked(ledger, scope, _GIVEN), key=claim, reverse=True)


def fill(ledger: Ledger, settings: Settings, scope: str) -> BudgetedFile:
    """The file as it stands now."""
    budget: int = getattr(settings, setting_for(scope))
    granted = _granted(ledger, scope)
    corrected = _corrected(ledger, scope, granted)
    incumbents = _named(ledger, scope, list(granted)) if is_linked(ledger, scope) else []
    # A lower budget does not cut a file that exists; it only stops it growing.
    limit = max(budget, sum(min(size(core), granted[core.id]) for core in incumbents))
    holds = []
    used = 0
    for ranked in _queue(ledger, scope, corrected, incumbents):
        room = (limit if ranked.pinned or ranked.id in granted or ranked.id in corrected else budget) - used
        if ranked.length + _BULLET_AND_NEWLINE <= room:
            core = cores.get(ledger, ranked.id)
            if size(core) <= room:
                holds.append(core)
                used += size(core)
    ordered = sorted(holds, key=lambda core: (core.created_at, core.id))
    name = scopes.file_label(ledger, scope)
    return BudgetedFile(name=name, scope=scope, budget=budget, used=used, holds=tuple(ordered))


def count_waiting(ledger: Ledger, file: BudgetedFile) -> int:
    total: int = ledger.value(f"SELECT count(*) FROM cores WHERE {_GIVEN} AND scope = ?", file.scope)
    return total - len(file.holds)


def waiting(ledger: Ledger, file: BudgetedFile, most: int) -> list[Core]:
    """The oldest of the cores that do not fit."""
    found = ledger.column(
        f"SELECT id FROM cores WHERE {_GIVEN} AND scope = ? AND id NOT {AMONG} ORDER BY created_at LIMIT ?",
        file.scope,
        [core.id for core in file.holds],
        most,
    )
    return _named(ledger, file.scope, found)


def _record(ledger: Ledger, file: BudgetedFile) -> list[str]:
    """Gives the cores that it held until now."""
    granted = _granted(ledger, file.scope)
    if granted != {core.id: size(core) for core in file.holds}:
        uses.put_first(ledger, sorted(_corrected(ledger, file.scope, granted)))
        ledger.run("DELETE FROM held WHERE scope = ?", file.scope)
        for core in file.holds:
            ledger.insert("held", "REPLACE", core_id=core.id, size=size(core), scope=file.scope)
    return list(granted)


def settle(ledger: Ledger, settings: Settings) -> list[Overflow]:
    """Record what each file holds, and give what a linked one has refused since the last time."""
    with ledger.transaction():
        settled = int(ledger.meta(_SETTLED) or 0)
        since = ledger.all("SELECT applied, kind, core_id FROM operations WHERE applied > ? ORDER BY applied", settled)
        written = [row["core_id"] for row in since if row["kind"] != "attach"]
        if since:
            ledger.set_meta(_SETTLED, str(since[-1]["applied"]))
        elif settled > (ledger.value("SELECT max(applied) FROM operations") or 0):  # A purge took the latest.
            ledger.set_meta(_SETTLED, str(ledger.value("SELECT coalesce(max(applied), 0) FROM operations")))
        overflows = []
        for scope in every_scope(ledger):
            file = fill(ledger, settings, scope)
            unplaced = {*_record(ledger, file), *written} - {core.id for core in file.holds} - {None}
            refused = _named(ledger, scope, list(unplaced)) if is_linked(ledger, scope) else []
            if refused:
                overflows.append(Overflow(file=file, refused=tuple(refused)))
        return overflows


def pin(ledger: Ledger, settings: Settings, core_id: str) -> None:
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        ledger.update("cores", core_id, pinned=True)
        uses.put_last(ledger, core_id, False)
        file = fill(ledger, settings, core.scope)
        needed = sum(map(size, in_order(ledger, "pinned AND scope = ?", core.scope)))
        if needed > file.budget:
            raise Refused(
                f"With {ids.short(core_id)}, the pinned cores need {needed:,} characters, and {file.name} has "
                f"{file.budget:,}; unpin one, or raise the setting {setting_for(core.scope)}."
            )


def unpin(ledger: Ledger, settings: Settings, core_id: str) -> None:
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        ledger.update("cores", core_id, pinned=False)
        uses.put_last(ledger, core_id, True)
        _record(ledger, fill(ledger, settings, core.scope))


def _listed(found: Sequence[Core]) -> str:
    return "".join(f"\n  {ids.short(c.id)}  {'(pinned) ' * c.pinned}{' '.join(c.content.split())}" for c in found)


def refusal(overflow: Overflow) -> tuple[str, str]:
    """What was refused, which quotes no memory, and the file's entries to follow it."""
    file, refused = overflow.file, overflow.refused
    names = ", ".join(ids.short(core.id) for core in refused[:10])
    if len(refused) > 10:
        names += f" and {len(refused) - 10:,} more"
    said = f"Core {names} does" if len(refused) == 1 else f"Cores {names} do"
    return (
        f"{said} not fit in {file.name}, which has {file.used:,} of its budget of {file.budget:,} characters in use. "
        "Only that write is refused: the memory is stored and searchable. To make room, `pin`, `unpin`, `correct` or "
        f"`forget`, or raise the setting {setting_for(file.scope)}.",
        f" The file holds{':' if file.holds else ' nothing.'}{_listed(file.holds)}",
    )


def notice(ledger: Ledger, file: BudgetedFile) -> str | None:
    """For `status`: what does not fit."""
    use = f"{file.name} has {file.used:,} of its budget of {file.budget:,} characters in use"
    total = count_waiting(ledger, file)
    if not total:
        return f"{use}; it is not cut, and takes nothing more." if file.used > file.budget else None
    shown = waiting(ledger, file, 10)
    more = f"\n  and {total - len(shown):,} more; see `nightcap memories`" * (total > len(shown))
    return f"{use}, so {total:,} {'core does' if total == 1 else 'cores do'} not fit:{_listed(shown)}{more}"
