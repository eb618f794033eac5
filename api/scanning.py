"""Rechecking what is stored."""

from dataclasses import dataclass
from functools import cache

from ..memory.scanner import Category, findings, masked
from ..memory.store import admission, overrides, stored
from .workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ScanFinding:
    """Where the scanner objects to something stored. It never holds the text."""

    id: str
    kind: str
    field: str
    category: Category
    rule: str
    position: int
    """In characters, from 1."""


def scan(workspace: Workspace) -> list[ScanFinding]:
    with workspace.ledger.snapshot():
        waived = overrides.waived(workspace.ledger)
        texts = list(stored.texts(workspace.ledger))
    # Admission has the last word, so that `scan --override` hears of each text.
    scanned = cache(findings)
    refused = cache(admission.objections)
    return [
        ScanFinding(
            id=masked(held.record_id),
            kind=held.kind,
            field=held.field,
            category=finding.category,
            rule=finding.rule,
            position=finding.start + 1,
        )
        for held in texts
        for finding in scanned(held.text)
        if (held.record_id, finding.rule) not in waived and refused(held.text)
    ]
