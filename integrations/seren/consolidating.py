"""The sleep and the redraft for a Seren server: mirror its store, run the pipeline, send back the draft."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from ...api import loading
from ...api.runs import open_night
from ...api.workspace import Workspace
from ...base.errors import InvalidInput
from ...base.progress import Progress
from ...base.settings import Settings
from ...memory.records import Decision, Draft, Operation, chains, drafts
from ...memory.search.index import Index
from ...pipeline.night import Night
from ...pipeline.redraft.run import redraft
from ...pipeline.reports import RedraftReport, SleepReport
from ...pipeline.sleep.run import alone, sleep
from . import housekeeping
from .answers import remembering
from .client import Seren
from .mirror import Mirror
from .outgoing import cited, publish, still_holds
from .store import RELEASED, Step, Store

_CHANGED = "The store changed while it was being drafted; the next sleep takes it up."
_WAITS = "It bears on an operation that is still in review, and is taken up after the verdict."
_REDRAFT_WAITS_SECONDS = 600
_log = logging.getLogger("nightcap")


def _may_be_taken_back(step: Step) -> bool:
    draft = step.draft
    return bool(step.standing == "pending" and draft.margin and draft.attempt == 1 and not draft.terminal)


def _hold_siblings(drafted: list[Operation], held: dict[str, str]) -> list[Operation]:
    """The operations that can go. An approval uses up its entries, so those that share one go all or none."""
    while True:
        blocked = [op for op in drafted if held.keys() & cited(op) and not held.keys() >= set(cited(op))]
        if not blocked:
            break
        for operation in blocked:
            reason = next(held[entry_id] for entry_id in cited(operation) if entry_id in held)
            held |= dict.fromkeys(cited(operation), reason)
    return [operation for operation in drafted if not held.keys() & cited(operation)]


@dataclass
class _Run:
    workspace: Workspace
    server: Seren
    settings: Settings
    progress: Progress
    deadline: float = float("inf")
    counts: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def _night(self, store: Store, *, redrafting: bool) -> Iterator[tuple[Mirror, Night]]:
        with (
            closing(Mirror(self.server, store, redrafting=redrafting)) as mirror,
            remembering(self.workspace.home, self.server.address, mirror.ledger, store),
        ):
            index = Index(mirror.ledger, loading.embedder(self.settings))
            with open_night(mirror.ledger, index, self.settings, self.progress, self.workspace.home) as night:
                night.deadline = self.deadline
                yield mirror, night

    def _redraft_due(self, store: Store) -> RedraftReport:
        posted: list[Draft] = []
        withdrawn: list[Operation] = []
        with self._night(store, redrafting=True) as (mirror, night):
            done, fresh = redraft(night), Store(self.server)
            unanswered = {operation.draft_id for operation in drafts.awaiting_redraft(mirror.ledger)}
            for chain in (chain for chain in store.chains if chain.is_due):
                latest = chain.drafts[-1]
                drafted = [op for new in done.drafts if new.chain_id == latest.cluster_id for op in new.operations]
                if latest.id in unanswered or not all(still_holds(op, mirror, fresh) for op in drafted):
                    _log.warning("Draft %s was not redrafted this time; the next run takes it up.", latest.id)
                    continue
                withdrawn += [operation for operation in done.withdrawn if operation.draft_id == latest.id]
                if drafted:
                    drafted.sort(key=lambda operation: store.steps[str(operation.previous_id)].operation.index)
                    posted.append(publish(self.server, mirror, drafted, chain=chain, brief_ids=latest.brief_ids))
                else:
                    housekeeping.close_chain(self.server, chain, self.counts)
        return RedraftReport(drafts=tuple(posted), withdrawn=tuple(withdrawn))

    def redraft(self) -> tuple[RedraftReport, Store]:
        store, report = housekeeping.open_up(self.server, self.counts), RedraftReport(drafts=(), withdrawn=())
        if any(chain.is_due for chain in store.chains):
            report, store = self._redraft_due(store), Store(self.server)
        for chain in store.chains:
            if chain.has_denials and not chain.is_due:
                _log.warning("Draft %s is redrafted once all of its operations are decided.", chain.drafts[-1].id)
        housekeeping.close_chains(self.server, store, self.counts)
        return report, Store(self.server)

    def _cleared(self, mirror: Mirror, drafted: list[Operation], held: dict[str, str]) -> list[Operation]:
        """The operations to send, having taken back those that they replace. `held` gets the others' entries."""
        fresh = Store(self.server)
        for operation in drafted:
            old = fresh.steps.get(operation.previous_id or "")
            if not still_holds(operation, mirror, fresh):
                held |= dict.fromkeys(cited(operation), _CHANGED)
            elif old and not _may_be_taken_back(old):
                held |= dict.fromkeys(cited(operation), _WAITS)
        for operation in _hold_siblings(drafted, held):
            old = fresh.steps.get(operation.previous_id or "")
            if old:
                critique = f"{RELEASED} new evidence arrived, so an operation in a new draft takes its place."
                if self.server.deny(old.draft.id, old.operation.index, critique):
                    self.counts["taken_back"] += 1
                else:
                    held |= dict.fromkeys(cited(operation), _CHANGED)
        return _hold_siblings(drafted, held)

    def _take_back_withdrawn(self, mirror: Mirror) -> None:
        for step in Store(self.server).steps.values():
            is_withdrawn = any(each.status == "withdrawn" for each in drafts.by_ids(mirror.ledger, [step.id]))
            if is_withdrawn and _may_be_taken_back(step):
                critique = f"{RELEASED} a later entry withdraws it."
                self.counts["taken_back"] += self.server.deny(step.draft.id, step.operation.index, critique)

    def _send(self, mirror: Mirror, done: SleepReport) -> tuple[list[Draft], list[Decision]]:
        held: dict[str, str] = {}
        drafted = [operation for draft in done.drafts for operation in draft.operations]
        going = self._cleared(mirror, drafted, held) if drafted else []
        if any(decision.outcome == "left" for decision in done.decisions):
            self._take_back_withdrawn(mirror)
        briefs = [brief.id for brief in mirror.store.fresh_briefs]
        posted = [publish(self.server, mirror, going, chain=None, brief_ids=briefs)] if going else []
        # The sleep stands in for the chain of a brief under which it found nothing to draft.
        for brief_id in chains.brief_ids(mirror.ledger, done.sleep.id):
            self.server.consume(brief_id, None)
        decisions = []
        for decision in done.decisions:
            reason = held.get(decision.entry_id)
            if reason:
                decision = replace(decision, outcome="left" if reason == _WAITS else "failed", reason=reason)
            elif decision.outcome == "drafted":
                named = [operation.id for operation in posted[0].operations if decision.entry_id in cited(operation)]
                decision = replace(decision, reason=f"It is in operation {', '.join(named)}.")
            decisions.append(decision)
        return posted, decisions

    def sleep(self) -> SleepReport:
        started, (redrafted, store) = time.monotonic(), self.redraft()
        housekeeping.complete_intents(self.server, store)
        with self._night(store, redrafting=False) as (mirror, night):
            done = sleep(night)
            posted, decisions = self._send(mirror, done)
        refused = {entry_id: why for entry_id, why in mirror.refused.items() if entry_id not in store.held}
        decisions += [Decision(entry_id=entry_id, outcome="failed", reason=why) for entry_id, why in refused.items()]
        store = Store(self.server)
        housekeeping.close_chains(self.server, store, self.counts)
        # What the scanner refuses will never be drafted, so nothing is gained by keeping it.
        left = {d.entry_id for d in decisions if d.outcome == "left" and d.reason != _WAITS}.union(refused)
        undecided = housekeeping.tidy(self.server, store, left, self.counts)
        if undecided:
            _log.warning("Nothing was aged out, because entry %s is old but not yet decided on.", undecided[0])
        outcomes = Counter(decision.outcome for decision in decisions)
        counts = {
            **done.sleep.counts,
            **self.counts,
            **{outcome: outcomes[outcome] for outcome in ("drafted", "left", "failed")},
            "gathered": done.sleep.counts["gathered"] + len(refused),
            "operations": sum(len(draft.operations) for draft in posted),
            "redrafted": sum(len(draft.operations) for draft in redrafted.drafts),
            "withdrawn": len(redrafted.withdrawn),
            "seconds": round(time.monotonic() - started, 2),
        }
        record = replace(done.sleep, counts=counts)
        return SleepReport(sleep=record, drafts=(*redrafted.drafts, *posted), decisions=tuple(decisions))


def sleep_for(
    workspace: Workspace, address: str, progress: Progress, *, max_minutes: float | None = None, **flags: object
) -> SleepReport:
    """The home lends its settings and its lock. Its own memory is neither read nor changed."""
    if max_minutes is not None and not max_minutes > 0:
        raise InvalidInput(f"The minutes must be more than 0, not {max_minutes}.")
    deadline = time.monotonic() + 60 * (max_minutes or float("inf"))
    with closing(Seren(address)) as server, alone(workspace.ledger):
        return _Run(workspace, server, workspace.settings_with(**flags), progress, deadline).sleep()


def redraft_for(workspace: Workspace, address: str, progress: Progress, **flags: object) -> RedraftReport:
    with closing(Seren(address)) as server, alone(workspace.ledger, _REDRAFT_WAITS_SECONDS):
        run = _Run(workspace, server, workspace.settings_with(**flags), progress)
        report, store = run.redraft()
        housekeeping.tidy(server, store, (), run.counts)
        return report
