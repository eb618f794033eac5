"""Stage 2: what kind of note is each entry, and which statements does it hold?"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, time, timedelta

from ...base.text import dates
from ...memory.records import Entry
from ..ask.judge import Query, opinions
from ..night import Night
from . import relate, triage
from .distil import distil
from .facts import Claim, failing_alone

_CHARACTERS_PER_TOKEN = 3
_READ_AT_ONCE = 8
_READING_SHARE = 0.6
_TEMPORARY, _TEMPORARY_IF_DATED = 0.6, 0.3
_DAYS_IF_UNSAID = 14


def _end_of(claim: Claim) -> datetime | None:
    """A rule that is wrongly given an end is lost by it, so one that names no day needs a surer judge."""
    written = claim.entry.observed_at
    named = dates.last_day(claim.quote, written.date())
    if claim.is_a("temporary") < (_TEMPORARY_IF_DATED if named else _TEMPORARY):
        return None
    last = named or written.date() + timedelta(days=_DAYS_IF_UNSAID)
    return datetime.combine(last + timedelta(days=1), time(), written.tzinfo)


def _claims(night: Night, whole: Claim, bar: float) -> list[Claim]:
    entry = whole.entry
    whole.reading = relate.kind(night, entry.content, [entry.id])
    whole.signals["lasting"] = whole.lasting
    if whole.lasting < bar and not triage.is_vouched_for(whole):
        return [whole]
    return distil(night, replace(whole, ends_at=whole.ends_at or _end_of(whole)))


def _unread(night: Night, entry: Entry) -> Claim:
    claim = Claim.of(entry)
    if entry.verbatim:
        return claim
    if len(entry.content) > night.settings.context_tokens * _CHARACTERS_PER_TOKEN:
        claim.failed = (
            f"At {len(entry.content):,} characters it is too long for the model's context; split it, "
            "`preserve` it or raise the context_tokens setting."
        )
    else:
        triage.leave_if_scrap(claim)
    return claim


def _read_together(night: Night, entries: Sequence[Entry], bar: float) -> list[Claim]:
    wholes = [_unread(night, entry) for entry in entries]
    found = {whole: [whole] for whole in wholes}
    asked = [whole for whole in wholes if not (whole.entry.verbatim or whole.left or whole.failed)]
    with ThreadPoolExecutor(1) as pool:
        # The embedder loads meanwhile, rather than after the judge.
        embedded = pool.map(night.vector, [each.quote for each in asked if not each.entry.outcome][:1])
        # One batch is quicker, and `_claims` finds the answers on record. If it fails, each is asked alone.
        with failing_alone([]):
            opinions(night.asker, [Query("lasting", (each.quote,), (each.entry.id,)) for each in asked])
    list(embedded)
    if asked:
        night.judge.weights()  # Any calibration happens once, before the work fans out.

    def read_one(whole: Claim) -> None:
        with failing_alone([whole]):
            found[whole] = _claims(night, whole, bar)

    night.for_each(read_one, asked)
    return [claim for claims in found.values() for claim in claims]


def read(night: Night, entries: Sequence[Entry], bar: float) -> list[Claim]:
    """Oldest first, for as long as time allows. Notes that are less lasting than `bar` are not worded."""
    claims: list[Claim] = []
    for start in range(0, len(entries), _READ_AT_ONCE):
        night.progress("reading", start, len(entries))
        claims += _read_together(night, entries[start : start + _READ_AT_ONCE], bar)
        has_news = not all(entry.outcome for entry in entries[: start + _READ_AT_ONCE])
        if has_news and night.has_used(_READING_SHARE):
            break
    night.progress("reading", len(entries), len(entries))
    return claims
