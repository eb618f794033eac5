"""Changes to an operation beside its verdict. The caller holds a transaction."""

from collections.abc import Mapping
from typing import Any

from ..records import STATED, Core, Operation, Source, drafts, entries
from ..store.ledger import Ledger


def cite(ledger: Ledger, operation: Operation, wanted: Mapping[str, str]) -> None:
    """Rest it on these entries, given as their texts by id. Those that are dropped go back to short-term."""
    cited = {source.entry_id for source in operation.sources}
    kept = [source for source in operation.sources if source.entry_id in wanted]
    added = [Source(entry_id, text, STATED) for entry_id, text in wanted.items() if entry_id not in cited]
    ledger.run("DELETE FROM sources WHERE operation_id = ?", operation.id)
    for source in kept + added:
        ledger.insert("sources", operation_id=operation.id, **vars(source))
    drafts.link_quotes(ledger, operation.id, wanted)
    entries.settle(ledger, cited.difference(wanted))


def say_the_same(ledger: Ledger, operation: Operation, core: Core) -> None:
    """A new core in another's words joins that one when it is approved."""
    ledger.update("operations", operation.id, content=core.content, paths=core.paths)


def set_extra(ledger: Ledger, operation_id: str, extra: dict[str, Any]) -> None:
    ledger.update("operations", operation_id, extra=extra)


def add_to_note(ledger: Ledger, operation: Operation, sentence: str) -> None:
    ledger.update("operations", operation.id, note=f"{operation.note or ''} {sentence}".strip())
