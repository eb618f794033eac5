"""Rechecking what is stored, and the scanner's part in a sleep."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ..base.progress import Progress
from ..memory.scanner import Category, findings, masked
from ..memory.store import admission, overrides, stored
from .workspace import Workspace

if TYPE_CHECKING:
    from ..pipeline.night import Night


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


class Scanning(Workspace):
    def scan(self) -> list[ScanFinding]:
        """Recheck every stored text against today's rules, leaving out what a person has overridden."""
        with self._ledger.snapshot():
            waived, texts = overrides.waived(self._ledger), list(stored.texts(self._ledger))
        # The door has the last word, so that `scan --override` hears of each text.
        scanned, refused = cache(findings), cache(admission.objections)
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

    def _override(self, texts: Collection[str]) -> None:
        """Not public: only the command line, having asked a person, may call it."""
        overrides.grant(self._ledger, texts)

    def _records_an_intent(self, text: str) -> bool:
        """A completed intent passed the door when it was written, and a refusal now would stop every sleep."""
        done = self._ledger.all("SELECT content, topic FROM intents WHERE status = 'completed'")
        said = re.sub(r"^Done on [\d-]{10}: ", "", text)
        return any(said == content or text == topic for content, topic in done)

    @contextmanager
    def _night(self, progress: Progress | None, **flags: object) -> Iterator["Night"]:
        with super()._night(progress, **flags) as night, admission.vouching(self._records_an_intent):
            yield night
