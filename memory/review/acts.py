"""Explicit changes to long-term memory, which need no review. Each is an operation, so it can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ...base.errors import InvalidInput, NotFound, Refused
from ...base.times import now
from ..records import Core, Entry, Intent, Proposal, Source, cores, drafts, entries, intents, repeats
from ..records.entries import Note
from ..store import ids
from ..store.admission import MAX_CHARACTERS, admit, admit_optional
from ..store.ledger import AMONG, Ledger
from . import batches, effects

_CLOCK_WAS_SET = datetime(1972, 1, 1, tzinfo=UTC)


def enact(ledger: Ledger, proposal: Proposal, act: str) -> Core:
    with ledger.transaction():
        operation = drafts.operation(ledger, drafts.insert(ledger, proposal, None))
        return cores.get(ledger, str(effects.apply(ledger, operation, by=act).core_id))


def own_words(entry: Entry, rationale: str) -> Proposal:
    return Proposal(
        kind="verbatim" if entry.verbatim else "new_core",
        content=entry.content,
        topic=entry.topic,
        scope=entry.scope,
        paths=entry.paths,
        sources=(Source(entry.id, entry.content),),
        rationale=rationale,
        worded_by="own words",
        ends_at=entry.ends_at,
    )


def remember(ledger: Ledger, note: Note) -> tuple[Core, bool]:
    """The core that says this, and whether it is new."""
    content, paths = admit(note.content, "memory"), admit_optional(note.paths, "paths glob")
    with ledger.transaction():
        known = repeats.same(ledger, content, note.scope, paths)
        if known and not known.ends_at:
            return known, False
        entry = entries.get(ledger, entries.add(ledger, note))
        return enact(ledger, own_words(entry, "Stored at once on request."), "remember"), True


def promote(ledger: Ledger, entry_id: str) -> Core:
    """It supersedes the core that its author named, unless it only holds for a time and that core stands."""
    with ledger.transaction():
        entry = entries.free(ledger, entry_id)
        proposal = own_words(entry, "Promoted on request.")
        same_place = f"id = ? AND {cores.CURRENT} AND scope = ? AND paths IS ?"
        for core in cores.select(ledger, same_place, entry.replaces_id, entry.scope, entry.paths):
            if core.ends_at or not entry.ends_at:
                proposal = replace(proposal, kind="supersede", target_ids=(core.id,))
        return enact(ledger, proposal, "promote")


def promote_all(ledger: Ledger, entry_ids: Sequence[str]) -> list[Core]:
    """All of them or none, as one batch."""
    batch = ids.new_id()
    promoted = []
    with ledger.transaction():
        for entry_id in entry_ids:
            promoted.append(promote(ledger, entry_id))
            batches.join_latest(ledger, batch)
    return promoted


def retirement(core: Core, reason: str) -> Proposal:
    return Proposal(
        kind="retire",
        content=core.content,
        topic=core.topic,
        scope=core.scope,
        paths=core.paths,
        target_ids=(core.id,),
        rationale=reason,
    )


def retire(ledger: Ledger, core_id: str, reason: str | None) -> Core:
    reason = admit_optional(reason, "reason") or "Retired on request."
    with ledger.transaction():
        return enact(ledger, retirement(cores.current(ledger, core_id), reason), "retire")


def correct(ledger: Ledger, core_id: str, content: str) -> Core:
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        if core.content == content.strip():
            raise Refused(f"Core {ids.short(core_id)} already says that.")
        note = Note(content=content, topic=core.topic, scope=core.scope, paths=core.paths, ends_at=core.ends_at)
        proposal = own_words(entries.get(ledger, entries.add(ledger, note)), "Corrected on request.")
        return enact(ledger, replace(proposal, kind="supersede", target_ids=(core_id,)), "correct")


def move(ledger: Ledger, core_id: str, scope: str, paths: str | None) -> Core:
    """The core's history moves with it."""
    paths = admit_optional(paths, "paths glob")
    with ledger.transaction():
        core = cores.current(ledger, core_id)
        if (core.scope, core.paths) == (scope, paths):
            return core
        twin = repeats.same(ledger, core.content, scope, paths)
        if twin:
            raise Refused(f"Core {ids.short(twin.id)} already says that there; forget one of the two.")
        line = [core_id, *(earlier.id for earlier in cores.predecessors(ledger, core_id))]
        ledger.run(f"UPDATE cores SET scope = ?, paths = ? WHERE id {AMONG}", scope, paths, line)
        effects.make_stale(ledger, core_id, "moved")
        return cores.get(ledger, core_id)


def _record_completion(ledger: Ledger, intent: Intent) -> None:
    """The intent's id lives on in its entry's `extra`, so that a purge of either finds the other."""
    assert intent.completed_at is not None
    # A clock that was unset, or ahead, when it was completed gave it no true date.
    done = (intent.completed_at if _CLOCK_WAS_SET < intent.completed_at < now() else now()).astimezone()
    content = f"Done on {done.date()}: {intent.content}"
    note = Note(
        content=content if len(content) <= MAX_CHARACTERS else content[: MAX_CHARACTERS - 1] + "…",
        topic=intent.topic,
        scope=intent.scope,
        observed_at=done,
        source="intent",
        extra={"intent_id": intent.id},
    )
    entry = entries.get(ledger, entries.add(ledger, note))
    enact(ledger, own_words(entry, f"Intent {ids.short(intent.id)} was completed."), "intent")
    intents.set_recorded(ledger, intent.id)


def record_completed_intents(ledger: Ledger) -> int:
    """One that cannot be recorded fails alone, and is tried again by the next sleep."""
    recorded = 0
    with ledger.transaction():
        for intent in intents.select(ledger, "status = 'completed' AND flagged IS NULL"):
            try:
                with ledger.transaction():
                    _record_completion(ledger, intent)
                recorded += 1
            except (InvalidInput, NotFound, Refused) as error:
                intents.set_failure(ledger, intent.id, str(error))
    return recorded
