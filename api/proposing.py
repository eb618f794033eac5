"""A draft that someone else wrote, read into proposals."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ..base.errors import InvalidInput
from ..memory.records import Core, Entry, Kind, Proposal, Source, cores, entries
from ..memory.review import rewording
from ..memory.store import ids
from ..memory.store.ledger import Ledger
from ..pipeline.sleep import check


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind
    content: str | None = None
    source_ids: list[str] = []
    target_id: str | None = None
    target_ids: list[str] = []
    restated: str | None = Field(None, validation_alias=AliasChoices("restated", "restated_content"))
    rationale: str | None = None
    topic: str | None = None
    confidence: float | None = Field(None, ge=0, le=1)


def _proposal(ledger: Ledger, written: _Written, scope: str) -> Proposal:
    cited = [entries.get(ledger, ids.resolve(ledger, i, "entry")[1]) for i in dict.fromkeys(written.source_ids)]
    named = dict.fromkeys([written.target_id, *written.target_ids] if written.target_id else written.target_ids)
    targets = [cores.current(ledger, ids.resolve(ledger, i, "core")[1]) for i in named]
    records: list[Entry | Core] = [*cited, *targets]
    texts = [entry.content for entry in cited]
    copied = {"attach": texts, "verbatim": texts, "retire": [core.content for core in targets]}
    content = written.content or next(iter(copied.get(written.kind, [])), "")
    upkeep = written.kind in ("reword", "merge", "retire")
    warnings = check.warnings(content, texts + [core.content for core in targets if upkeep])
    if written.kind == "verbatim" and not any(content.strip() in text for text in texts):
        warnings += ("It is not its entry's exact words.",)
    harm = rewording.harm(targets[0], written.restated) if written.restated and targets else None
    if harm:
        warnings += (f"The rewording would {harm}.",)
    return Proposal(
        kind=written.kind,
        content=content,
        scope=records[0].scope if records else scope,
        paths=records[0].paths if records else None,
        topic=written.topic or next((record.topic for record in records if record.topic), None),
        sources=tuple(Source(entry.id, entry.content) for entry in cited),
        target_ids=tuple(core.id for core in targets),
        restated=written.restated,
        rationale=written.rationale or "Proposed from outside, with no rationale.",
        confidence=written.confidence,
        warnings=warnings,
    )


def proposals(ledger: Ledger, operations: Sequence[Mapping[str, Any]], scope: str) -> list[Proposal]:
    found = []
    for number, operation in enumerate(operations, start=1):
        try:
            found.append(_proposal(ledger, _Written.model_validate(operation), scope))
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInput(
                f"Operation {number}, {'.'.join(map(str, first['loc'])) or 'as a whole'}: {first['msg']}."
            ) from error
    return found
