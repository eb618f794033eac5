"""An assistant reads the adopted files by itself. This is what it would get wrong from them alone."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...base.errors import InvalidInput
from ..records import Core, cores, scopes
from ..repository import citations
from ..store.ledger import AMONG, Ledger
from . import budgets, links
from .adopted import IN_A_FILE, records
from .disk import TextFile
from .marks import words_digest


def doubts(ledger: Ledger, covered: Sequence[str]) -> list[str]:
    """Each names its literal, so no rule is given twice."""
    held = budgets.in_order(
        ledger, f"id {AMONG} AND scope {AMONG} AND {IN_A_FILE}", citations.doubtful(ledger), covered
    )
    found = citations.doubts(ledger, [core.id for core in held])
    return list(dict.fromkeys(found[core.id] for core in held))


def _words_in(copy: Path, root: Path, known: set[str]) -> set[str]:
    from .adopted import rules

    with suppress(OSError, InvalidInput):
        if Path(os.path.realpath(copy)).is_relative_to(root):
            return {words_digest(rule.text) for rule in rules.read(TextFile.at(copy).text or "", None, known)}
    return set()


def lacking(ledger: Ledger, scope: str, project: str | os.PathLike[str] | None) -> list[Core]:
    """A file is written only in the checkout where it was adopted, so a worktree's or a clone's copy falls behind."""
    missing: set[str] = set()
    stated: set[str] = set()
    adopted = records.active(ledger, scope)
    here = scopes.working_tree(ledger, scope, project) if adopted else None
    for link in adopted:
        root = scopes.root_above(link.path.parent)
        record = links.records(ledger, link.id).get("")
        if record and here and root and root != here and link.path.is_relative_to(root):
            marks = [mark for mark in record.marks if not mark.away]
            words = _words_in(here / link.path.relative_to(root), here, {mark.words for mark in marks})
            for mark in marks:
                (stated if mark.words in words else missing).add(mark.core_id)
    return budgets.in_order(ledger, f"{cores.STANDING} AND id {AMONG}", list(missing - stated))
