"""How drafts and operations hang together: attempts, their tallies, and the records that they touch."""

from collections.abc import Sequence

from ..store.ledger import AMONG, Ledger
from . import Core, Draft, Operation, drafts
from .forgotten import SHOWN


def attempts(ledger: Ledger, chain_id: str) -> list[Draft]:
    """Oldest first, without their operations."""
    return drafts.heads(ledger, ledger.column("SELECT id FROM drafts WHERE chain_id = ?", chain_id))


def of_sleep(ledger: Ledger, sleep_id: str) -> list[str]:
    """The ids of the drafts that a sleep submitted, oldest first."""
    return ledger.column("SELECT id FROM drafts WHERE sleep_id = ? ORDER BY rowid", sleep_id)


def brief_ids(ledger: Ledger, chain_id: str) -> list[str]:
    return ledger.column("SELECT id FROM briefs WHERE chain_id = ?", chain_id)


def tally(ledger: Ledger, draft_id: str) -> dict[str, int]:
    """How many of a draft's operations have each status."""
    rows = ledger.all(
        f"SELECT status, count(*) AS many FROM operations WHERE draft_id = ? AND {SHOWN} GROUP BY 1", draft_id
    )
    return {row["status"]: row["many"] for row in rows}


def position_of(ledger: Ledger, operation_id: str | None) -> int | None:
    position: int | None = ledger.value("SELECT position FROM operations WHERE id = ?", operation_id)
    return position


def at_position(ledger: Ledger, draft_id: str, position: int) -> Operation | None:
    return next(iter(drafts.operations(ledger, "draft_id = ? AND position = ?", draft_id, position)), None)


def decided_before(ledger: Ledger, chain_id: str | None, attempt: int, position: int | None) -> str | None:
    """The id of the operation at this position of the attempt before, unless it is still pending."""
    found: str | None = ledger.value(
        "SELECT operations.id FROM operations JOIN drafts ON drafts.id = draft_id "
        "WHERE chain_id = ?1 AND position = ?3 AND status != 'pending' "
        "AND attempt = (SELECT max(attempt) FROM drafts WHERE chain_id = ?1 AND attempt < ?2)",
        chain_id,
        attempt,
        position,
    )
    return found


def successors(ledger: Ledger, operation_id: str) -> list[Operation]:
    return drafts.operations(ledger, "previous_id = ?", operation_id)


def citing(ledger: Ledger, entry_id: str) -> list[Operation]:
    return drafts.operations(ledger, "operations.id IN (SELECT operation_id FROM sources WHERE entry_id = ?)", entry_id)


def touching(ledger: Ledger, core: Core) -> list[Operation]:
    """The operations that made this core, added to it or are aimed at it."""
    aimed = "operations.id IN (SELECT operation_id FROM targets WHERE core_id = ?1)"
    return drafts.operations(ledger, f"operations.id = ?2 OR core_id = ?1 OR {aimed}", core.id, core.operation_id)


def origins(ledger: Ledger, core_ids: Sequence[str]) -> dict[str, dict[str, object]]:
    """By core: the draft and position that made it, the core that it outdated, and its last rewording."""
    rows = ledger.all(
        f"""SELECT cores.id, draft_id, iif(draft_id IS NULL, NULL, position) AS position, chain_id,
            (SELECT id FROM cores AS old WHERE old.superseded_by = cores.id ORDER BY observed_at DESC) AS supersedes,
            (SELECT content FROM wordings WHERE wordings.core_id = cores.id ORDER BY version DESC) AS restated_from,
            (SELECT max(replaced_at) FROM wordings WHERE wordings.core_id = cores.id) AS restated_at
        FROM cores LEFT JOIN operations ON operations.id = operation_id LEFT JOIN drafts ON drafts.id = draft_id
        WHERE cores.id {AMONG}""",
        core_ids,
    )
    return {row["id"]: dict(row) for row in rows}


def first_pass(ledger: Ledger) -> list[tuple[str, str | None, int, int]]:
    """By model and prompt version: how many first attempts a reviewer saw, and how many they approved unedited."""
    rows = ledger.all(
        "SELECT model, prompt_version, count(*), sum(status = 'approved' AND before_edit = '{}') "
        "FROM operations JOIN drafts ON drafts.id = draft_id WHERE attempt = 1 AND model IS NOT NULL "
        "AND decided_by = 'reviewer' GROUP BY model, prompt_version ORDER BY min(operations.rowid)"
    )
    return [tuple(row) for row in rows]
