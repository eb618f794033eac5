"""What a caller adds by day: entries, intents and briefs."""

import json
from datetime import datetime, timedelta
from typing import Any

from ...api import Core, Entry, Intent, InvalidInput, NotFound
from ...base.text.terms import equivalent
from ...base.times import now, parse_future, parse_time
from ...memory.records import briefs, drafts, entries, intents, uses
from ...memory.records.entries import Note
from ...memory.review import acts
from ...memory.store import ids
from ...memory.store.admission import admit, admit_data, admit_optional
from ..access import Access
from . import bodies

GIVEN = "given"
"""The key in a record's `extra` for its writer's own, which must not pass for one of Nightcap's."""
_DEEPEST, _MOST_EXTRA_BYTES = 8, 100_000
_A_CONVERSATION = timedelta(hours=12)
_MOST_HANDED_OUT = 50


def _depth(value: object, most: int) -> int:
    if not isinstance(value, dict | list) or not most:
        return 0
    parts = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(part, most - 1) for part in parts), default=0)


def admit_extra(extra: dict[str, Any]) -> dict[str, Any]:
    """What could not be sent back as JSON would break every list that the record is in."""
    if not extra:
        return {}
    if _depth(extra, _DEEPEST + 1) > _DEEPEST:
        raise InvalidInput(f"The extra is nested more than {_DEEPEST} deep.")
    try:
        size = len(json.dumps(extra, ensure_ascii=False, allow_nan=False).encode())
    except ValueError as error:
        raise InvalidInput("The extra holds a number or a character that JSON cannot express.") from error
    if size > _MOST_EXTRA_BYTES:
        raise InvalidInput(f"The extra has {size:,} bytes; the limit is {_MOST_EXTRA_BYTES:,}.")
    admit_data(extra, "extra")
    return {GIVEN: extra}


def _echoed(access: Access, content: str, scope: str) -> str | None:
    """The same words in another scope are a new statement, and so are those of something forgotten since."""
    # A prompt's hook hands cores out from another process.
    access.echoes.served(uses.lately(access.ledger, _A_CONVERSATION, _MOST_HANDED_OUT))
    try:
        quoted = [access.record(i, "entry", "intent", "core") for i in access.echoes.quoted_by(content)]
    except NotFound:
        return None
    return next((record.id for record in quoted if record.scope == scope or ":" not in record.scope), None)


def add_entry(
    access: Access, body: bodies.Short, *, replaces: Core | None = None, until: datetime | None = None
) -> Entry:
    """An echo is kept, so that no write is lost, but no sleep takes it up."""
    ledger = access.ledger
    scope = replaces.scope if replaces and not body.scope else access.writing(body)
    note = Note(
        content=body.content,
        scope=scope,
        paths=replaces.paths if replaces else None,
        topic=body.topic,
        pinned=body.pinned,
        observed_at=None if body.ts is None else parse_time(body.ts).astimezone(),
        id=body.id,
        source=body.source,
        extra=admit_extra(body.extra),
        replaces_id=replaces.id if replaces else None,
        ends_at=until,
        position=access.position(body, scope),
    )
    echoed = None if replaces or until else _echoed(access, note.content, note.scope)
    with ledger.transaction():
        if access.is_repeat(body.id, "entry"):
            return entries.get(ledger, str(body.id))
        entry_id = entries.add(ledger, note)
        if echoed:
            reason = f"It repeats {ids.short(echoed)} as that was just recalled, which is no new evidence."
            entries.decline(ledger, entry_id, reason)
        return entries.get(ledger, entry_id)


def _trigger(body: bodies.Near) -> tuple[str, str | None]:
    """Seren's default is a time trigger with no time, and its clients write times such as "after the release"."""
    value = admit_optional(body.trigger_value, "trigger")
    if value is None:
        return "always", None
    if body.trigger_type != "event":
        try:
            return "time", parse_future(value).isoformat()
        except InvalidInput:
            pass
    return "event", value


def add_intent(access: Access, body: bodies.Near) -> Intent:
    trigger_type, trigger_value = _trigger(body)
    scope = access.writing(body)
    extra = admit_extra(body.extra)
    with access.ledger.transaction():
        access.is_repeat(body.id, "intent")
        return intents.add(
            access.ledger,
            body.intent,
            scope=scope,
            topic=body.topic,
            trigger_type=trigger_type,
            trigger_value=trigger_value,
            expires_at=None if body.expires_at is None else parse_time(body.expires_at),
            source=body.source,
            intent_id=body.id,
            extra=extra,
        )


def _draft_record_of(access: Access, intent: Intent) -> None:
    note = Note(
        content=f"Done on {now().astimezone().date()}: {intent.content}",
        topic=intent.topic,
        scope=intent.scope,
        source="intent",
        extra={"intent_id": intent.id},
    )
    entry = entries.get(access.ledger, entries.add(access.ledger, note))
    proposal = acts.own_words(entry, f"An assistant completed intent {ids.short(intent.id)}.")
    drafts.submit(access.ledger, [proposal], source="intent", terminal=access.workspace.settings.max_attempts == 1)
    intents.set_recorded(access.ledger, intent.id)


def complete_intent(access: Access, name: str) -> Intent:
    """A completed intent reaches long-term unreviewed, so where the user is the only gate it is drafted instead."""
    may_review = access.may_review
    with access.ledger.transaction():
        intent = intents.get(access.ledger, access.record(name, "intent").id)
        if not intent.completed_at:
            intents.complete(access.ledger, intent.id)
            if not may_review:
                _draft_record_of(access, intent)
        return intents.get(access.ledger, intent.id)


def _intent_named(access: Access, name: str, scope: str) -> str | None:
    found = access.lookup(name, "intent")
    if found:
        return found[1]
    seen = intents.in_scopes(access.ledger, [scope, "global", "user"], history=True)
    waiting = (intent for intent in seen if not intent.completed_at)
    return next((intent.id for intent in waiting if equivalent(intent.content, name)), None)


def add_brief(access: Access, body: bodies.Brief) -> tuple[str, list[str]]:
    """Its id, and the `completed_intents` that name no intent: they are kept as words, and complete nothing."""
    ledger = access.ledger
    scope = access.writing(body)
    with ledger.transaction():
        if access.is_repeat(body.id, "brief"):
            return str(body.id), []
        named = {name: _intent_named(access, name, scope) for name in body.completed_intents if name.strip()}
        completed = [complete_intent(access, i).id if i else admit(name, "intent") for name, i in named.items()]
        promote, noise = ([hint for hint in hints if hint.strip()] for hints in (body.promote_hints, body.noise_hints))
        brief = briefs.add(ledger, body.summary, scope=scope, promote_hints=promote, noise_hints=noise)
        briefs.amend(ledger, brief.id, body.id or brief.id, completed)
        return body.id or brief.id, [name for name, intent_id in named.items() if not intent_id]
