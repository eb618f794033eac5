"""The sleep: its stages in order, one sleep at a time."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ...base.errors import Busy, NightcapError
from ...memory.records import Decision, Draft, briefs, entries, intents, sleeps
from ...memory.review import acts
from ...memory.store.ledger import Ledger
from ..night import Night
from ..redraft.run import redraft
from ..reports import SleepReport
from . import gather, graph, triage
from .compose import compose
from .facts import failing_alone
from .submit import Plan, submit


@contextmanager
def alone(ledger: Ledger, wait_seconds: float = 0) -> Iterator[None]:
    """The system frees the lock if its holder dies."""
    if ledger.home is None:
        yield
        return
    lock = FileLock(ledger.home / "sleep.lock", mode=0o600)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout as error:
        raise Busy("Another sleep or redraft is running in this home; wait for it to finish.") from error
    try:
        yield
    finally:
        lock.release()


def _plan(night: Night, batch: gather.Batch) -> Plan:
    plan = Plan(night.drafter.read(night, batch.entries, triage.lowest_bar(batch.briefs)), batch.briefs)
    claims = [claim for claim in plan.claims if not claim.failed]
    if not claims:
        return plan
    with night.ledger.snapshot():
        known = gather.unreviewed_facts(night.ledger, batch)
    waiting = [node for fact in known for value in fact.values for node in value.nodes]
    waiting += [claim for fact in known for claim in fact.retractions]
    topics = plan.graph = graph.build(night, batch, claims, waiting)
    triage.triage(night, topics, claims, batch.briefs)
    facts = night.drafter.find_facts(night, topics, [claim for claim in claims if not claim.left], known)
    plan.withdrawn = [fact.pending for fact in facts if fact.pending and not fact.claims]
    plan.cancelling = [fact for fact in facts if fact.cancelled]
    for fact in sorted((fact for fact in facts if fact.claims), key=lambda fact: topics.topic(fact.claims[0])):
        with failing_alone(fact.claims):
            plan.proposals[fact] = compose(night, fact)
    return plan


def _tidy(night: Night) -> dict[str, int]:
    ledger = night.ledger
    with ledger.transaction():
        briefs.use_up(ledger)
        sleeps.expire_calls(ledger, night.settings.call_days)
        return {
            "aged_out": entries.age_out(ledger, night.settings.entry_days),
            "intents_expired": intents.expire(ledger),
        }


def _stages(night: Night, counts: Counter[str]) -> tuple[list[Draft], list[Decision]]:
    redrafted = redraft(night)
    batches = gather.gather(night.ledger, require_brief=night.settings.require_brief)
    plans: list[Plan] = []
    # The scope that has waited longest goes first, so that none starves when time is short.
    for batch in sorted(batches, key=lambda b: min((e.arrival for e in b.entries if not e.outcome), default=math.inf)):
        # However short the time, something is drafted, so that a backlog shrinks every night.
        if not (night.is_over and any(plan.proposals for plan in plans)):
            plans.append(_plan(night, batch))
    submitted, decisions = submit(night, plans)
    counts["intents_recorded"] = acts.record_completed_intents(night.ledger)
    counts.update(_tidy(night))
    counts.update({"drafted": 0, "left": 0, "failed": 0} | Counter(decision.outcome for decision in decisions))
    counts["gathered"] = sum(len(batch.entries) for batch in batches)
    counts["operations"] = sum(len(draft.operations) for draft in submitted)
    counts["redrafted"] = sum(len(draft.operations) for draft in redrafted.drafts)
    counts["withdrawn"] = len(redrafted.withdrawn)
    return [*redrafted.drafts, *submitted], decisions


def sleep(night: Night, prepare: Callable[[Night], Mapping[str, int]] = lambda night: {}) -> SleepReport:
    """The caller is `alone`. `prepare` is the purge, and whatever else brings in entries; it gives counts."""
    started, counts = time.monotonic(), Counter[str]()
    sleep_id = night.sleep_id = sleeps.begin(night.ledger, night.drafter.name)
    night.drafter = night.drafter.recording(night.ledger, sleep_id)
    try:
        counts.update(prepare(night))
        submitted, decisions = _stages(night, counts)
    except BaseException as error:
        # Only Nightcap's own messages are known to hold no note.
        said = str(error) if isinstance(error, NightcapError) else type(error).__name__
        sleeps.finish(night.ledger, sleep_id, "failed" if isinstance(error, Exception) else "interrupted", counts, said)
        raise
    totals = {
        **counts,
        **night.drafter.spent,
        "seconds": round(time.monotonic() - started, 2),
    }
    record = sleeps.finish(night.ledger, sleep_id, "stopped" if len(decisions) < counts["gathered"] else "done", totals)
    return SleepReport(sleep=record, drafts=tuple(submitted), decisions=tuple(decisions))
