"""A revised core carries words, and evidence, over from the core that it superseded."""

from collections.abc import Collection

from ..records import CARRIED, Core, Source, cores
from ..store.ledger import AMONG, Ledger
from .traces import Strength, Traces

CARRIES = f"json_extract(operations.extra, '$.{CARRIED}')"
"""SQL: the operation says that its wording keeps parts of its target."""


def is_reviewers_wording(ledger: Ledger, core: Core) -> bool:
    shaped = "SELECT 1 FROM operations WHERE id = ? AND json_extract(before_edit, '$.content') IS NOT NULL"
    return bool(ledger.value(shaped, core.operation_id))


def own_evidence(ledger: Ledger, core_id: str) -> list[Source]:
    rows = ledger.all("SELECT entry_id, quote FROM evidence WHERE core_id = ? AND NOT carried ORDER BY rowid", core_id)
    return [Source(*row) for row in rows]


def own_quotes(ledger: Ledger, core_id: str, going: Collection[str]) -> list[str]:
    """From the entries that stay."""
    return [source.quote for source in own_evidence(ledger, core_id) if source.entry_id not in going]


def _successors(ledger: Ledger, core_ids: Collection[str]) -> dict[str, bool]:
    """The cores that were made to supersede these, and whether each is known to carry words."""
    rows = ledger.all(
        f"SELECT cores.id, {CARRIES} FROM targets JOIN operations ON operations.id = targets.operation_id "
        "JOIN cores ON cores.id = operations.core_id AND cores.operation_id = operations.id "
        f"WHERE kind = 'supersede' AND flagged IS NULL AND targets.core_id {AMONG}",
        sorted(core_ids),
    )
    return {core_id: bool(carries) for core_id, carries in rows}


def _has_carried(ledger: Ledger, core: Core, forgotten: list[str], going: Collection[str], *, is_known: bool) -> bool:
    staying = [source.quote for source in cores.evidence(ledger, core.id) if source.entry_id not in going]
    # A person who wrote the words out has said them anew.
    if not is_known and (not staying or is_reviewers_wording(ledger, core)):
        return False
    traces = Traces(forgotten, staying)
    wordings = [core.content, *(earlier.content for earlier in cores.wordings(ledger, core.id))]
    return any(traces.found_in(words, Strength.TERM if is_known else Strength.PAIR) for words in wordings)


def carrying(ledger: Ledger, core_ids: Collection[str], forgotten: list[str], going: Collection[str]) -> dict[str, str]:
    """Each core that took forgotten words from these, however many revisions later, with its own notes' words.

    `going` are the entries that are forgotten. A core that has no other is given no words.
    """
    found: dict[str, str] = {}
    earlier = set(core_ids)
    while earlier:
        successors = _successors(ledger, earlier)
        earlier = set()
        for core in cores.by_ids(ledger, successors.keys() - found.keys() - set(core_ids)):
            if _has_carried(ledger, core, forgotten, going, is_known=successors[core.id]):
                found[core.id] = " ".join(dict.fromkeys(own_quotes(ledger, core.id, going)))
                earlier.add(core.id)
    return found
