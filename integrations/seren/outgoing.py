"""Operations from the mirror, as one draft on the server."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...base.errors import Busy
from ...base.times import end_in_words
from ...memory.records import STATED, Draft, Operation, entries
from .citations import cite
from .client import Seren
from .mirror import Mirror
from .store import Chain, Store
from .wire import Detail, Margin, moment


def _draft_id(*after: str) -> str:
    """It depends only on what it follows, and Seren keeps the first draft with an id, so no run can double one."""
    return hashlib.sha256("\n".join(("nightcap", *after)).encode()).hexdigest()[:32]


def cited(operation: Operation) -> list[str]:
    """Outdated values too: Seren keeps them under the core as satellites, which is its form of history."""
    return list(dict.fromkeys(source.entry_id for source in operation.sources))


def still_holds(operation: Operation, mirror: Mirror, fresh: Store) -> bool:
    """Whether nothing that it was drafted against has changed on the server while the model was thinking."""
    then = mirror.store
    replaced = fresh.steps.get(operation.previous_id or "")
    return (
        all(fresh.is_current(i) and fresh.longs[i].content == then.longs[i].content for i in operation.target_ids)
        and all(fresh.shorts.get(i) == then.shorts.get(i) for i in cited(operation))
        and not set(cited(operation)) & (fresh.held - then.held)
        and (not operation.previous_id or (replaced is not None and replaced.is_open and not replaced.is_purged))
    )


def _within_serens_kinds(operation: Operation) -> Operation:
    """Seren cannot retire a core or end one, so the words have to say it."""
    stating = [source.quote for source in operation.sources if source.value == STATED]
    if operation.kind == "retire" and stating:
        return replace(operation, kind="supersede", content=stating[-1], worded_by="own words")
    if operation.ends_at:
        return replace(operation, content=f"{operation.content} (until {end_in_words(operation.ends_at)})")
    return operation


def _written(operation: Operation, mirror: Mirror, chain: Chain | None) -> dict[str, Any]:
    """`contradicts` is never sent, because the words in it outlive a purge."""
    sources, content, said = cited(operation), operation.content, [operation.rationale, *operation.warnings]
    if operation.dropped:
        said.append(f"It drops: {'; '.join(operation.dropped)}")
    # Given content, Seren keeps that alone of an attach's sources, and refuses a rewording that equals it.
    several = len(sources) > 1 and all(entry_id in mirror.store.shorts for entry_id in sources)
    reworded = chain is not None and all(content != source.quote for source in operation.sources)
    if operation.kind == "attach" and ((several and not reworded) or content == operation.restated):
        content = ""
        said.append(f'Each source becomes a satellite; the main one says: "{operation.content}"')
    return {
        "kind": operation.kind,
        "content": content,
        "topic": operation.topic,
        "rationale": " ".join(said),
        "source_short_ids": sources,
        "evidence_count": max(1, len({source.entry_id for source in operation.sources if source.value == STATED})),
        "target_core_id": operation.target_id,
        "restated_content": operation.restated,
        "redraft_of": mirror.store.steps[str(operation.previous_id)].operation.index if chain else None,
    }


def _detail(operation: Operation, mirror: Mirror) -> Detail:
    times = [entry.observed_at for entry in entries.by_ids(mirror.ledger, cited(operation))]
    return Detail(
        citations=[cite(source, mirror.texts[source.entry_id]) for source in operation.sources],
        observed_at=max(times, default=moment(None)).timestamp(),
        worded_by=operation.worded_by,
        confidence=operation.confidence,
    )


def publish(
    server: Seren, mirror: Mirror, drafted: Sequence[Operation], *, chain: Chain | None, brief_ids: list[str]
) -> Draft:
    """Start a chain, or add its next attempt. Seren's chains do not branch, so one terminal operation makes all so."""
    drafted = [_within_serens_kinds(operation) for operation in drafted]
    earlier, first = chain.drafts if chain else [], drafted[0]
    starts = sorted(each.drafts[0].id for each in mirror.store.chains)
    draft_id = _draft_id("after", earlier[-1].id) if earlier else _draft_id("chain", *starts)
    margin = Margin(
        attempt=max(operation.attempt for operation in drafted),
        brief_ids=brief_ids,
        operations=[_detail(operation, mirror) for operation in drafted],
    )
    stamp = {
        "model_mode": "mechanical" if first.model == "none" else "model",
        "model_name": f"nightcap/{first.model}",
        "model_prompt": first.prompt_version,
    }
    kept = server.submit(
        {
            "id": draft_id,
            "cluster_id": earlier[0].cluster_id if earlier else draft_id,
            "attempt": earlier[-1].attempt + 1 if earlier else 1,
            "terminal": any(operation.terminal for operation in drafted),
            "previous_draft_ids": [draft.id for draft in earlier],
            "brief_id_used": brief_ids[-1] if brief_ids else None,
            "summary": f"{'Redrafted' if chain else 'Drafted'} by Nightcap.",
            "operations": [_written(operation, mirror, chain) for operation in drafted],
            "extra": stamp | {"nightcap": margin.model_dump()},
        }
    )
    if kept.margin != margin:
        raise Busy(f"Another Nightcap is drafting for {server.address}, and its draft was first; run only one.")
    place: dict[str, Any] = {"attempt": kept.attempt, "terminal": kept.terminal}
    operations = tuple(
        replace(operation, id=f"{kept.id}:{index}", draft_id=kept.id, position=index, **place)
        for index, operation in enumerate(drafted)
    )
    return Draft(
        id=kept.id,
        chain_id=kept.cluster_id,
        status="pending",
        source="redraft" if chain else "sleep",
        summary="",
        sleep_id=None,
        created_at=moment(kept.created_at),
        operations=operations,
        extra={},
        **place,
    )
