"""USER.md, MEMORY.md and each project's MEMORY.md: which cores each one holds within its budget.

A core keeps its place once it has one, so nothing is dropped to make room, unless the user pins another.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.errors import Refused
from ...base.settings import Settings
from ..records import Core, cores, scopes
from ..records.scopes import GLOBAL, USER
from ..store import ids
from ..store.ledger import AMONG, Ledger
from . import markdown
from .adopted.records import IN_A_FILE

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


def standing(ledger: Ledger, scope: str) -> list[Core]:
    """What an export with no budget holds."""
    return in_order(ledger, f"{cores.STANDING} AND scope = ?", scope)


def _named(ledger: Ledger, scope: str, core_ids: Sequence[str]) -> list[Core]:
    named = f"{_GIVEN} AND +scope = ? AND id {AMONG}"
    return in_order(ledger, named, scope, list(core_ids)) if core_ids else []


def fill(ledger: Ledger, settings: Settings, scope: str, last: str | None = None) -> BudgetedFile:
    """The file as it stands now. The core `last` gives up its place to any that wait."""
    budget: int = getattr(settings, setting_for(scope))
    granted = dict(map(tuple, ledger.all("SELECT core_id, size FROM held WHERE scope = ?", scope)))
    staying = _named(ledger, scope, list(granted))
    # A lower budget does not cut a file that exists; it only stops it growing.
    written = ledger.value("SELECT 1 FROM links WHERE target = 'memory' AND scope = ? AND active", scope)
    incumbents = [core for core in staying if size(core) <= granted[core.id] and core.id != last]
    limit = max(budget, sum(map(size, incumbents))) if written else budget
    holds: dict[str, Core] = {}
    used = 0

    def seat(candidates: Sequence[Core], within: int) -> None:
        nonlocal used
        for core in candidates:
            if core.id not in holds and used + size(core) <= within:
                holds[core.id], used = core, used + size(core)

    seat(_named(ledger, scope, ledger.column("SELECT id FROM cores WHERE pinned AND scope = ?", scope)), limit)
    seat(incumbents, limit)
    successors = ledger.column(f"SELECT superseded_by FROM cores WHERE id {AMONG}", list(granted))
    seat([core for core in (*staying, *_named(ledger, scope, successors)) if core.id != last], budget)
    short_enough = ledger.all(
        f"SELECT id, length(content) FROM cores INDEXED BY cores_by_length WHERE {_GIVEN} AND scope = ? "
        "AND length(content) <= ? ORDER BY id IS ?, created_at, id",
        scope,
        budget - used - _BULLET_AND_NEWLINE,
        last,
    )
    for core_id, length in short_enough:
        if core_id not in holds and used + length + _BULLET_AND_NEWLINE <= budget:
            seat([cores.get(ledger, core_id)], budget)
    ordered = sorted(holds.values(), key=lambda core: (core.created_at, core.id))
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
    granted = dict(map(tuple, ledger.all("SELECT core_id, size FROM held WHERE scope = ?", file.scope)))
    if granted != {core.id: size(core) for core in file.holds}:
        ledger.run("DELETE FROM held WHERE scope = ?", file.scope)
        for core in file.holds:
            ledger.insert("held", "REPLACE", core_id=core.id, size=size(core), scope=file.scope)
    return list(granted)


def settle(ledger: Ledger, settings: Settings) -> list[Overflow]:
    """Record what each file holds, and give what was refused since the last time."""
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
            if unplaced and (refused := _named(ledger, scope, list(unplaced))):
                overflows.append(Overflow(file=file, refused=tuple(refused)))
        return overflows


def pin(ledger: Ledger, settings: Settings, core_id: str) -> None:
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        ledger.update("cores", core_id, pinned=True)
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
        _record(ledger, fill(ledger, settings, core.scope, last=core_id))


def _listed(found: Sequence[Core]) -> str:
    return "".join(f"\n  {ids.short(c.id)}  {'(pinned) ' * c.pinned}{' '.join(c.content.split())}" for c in found)


def refusal(overflow: Overflow) -> tuple[str, str]:
    """What was refused, which quotes no memory, and the file's entries to follow it."""
    file, refused = overflow.file, overflow.refused
    names = ", ".join(ids.short(core.id) for core in refused[:10]) + f" and {len(refused) - 10:,} more" * (
        len(refused) > 10
    )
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
    if not (total := count_waiting(ledger, file)):
        return f"{use}; it is not cut, and takes nothing more." if file.used > file.budget else None
    shown = waiting(ledger, file, 10)
    more = f"\n  and {total - len(shown):,} more; see `nightcap memories`" * (total > len(shown))
    return f"{use}, so {total:,} {'core does' if total == 1 else 'cores do'} not fit:{_listed(shown)}{more}"
