"""A server's store at one moment, and where each of its operations stands. Nothing else records that."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .client import Seren
from .wire import Draft, Operation, Row

# Seren's only verdicts are approve and deny, so an operation is taken back by a denial that starts so.
STALE = "Nightcap took this back, and drafts it again:"
RELEASED = "Nightcap took this back, and its entries are placed anew:"
KINDS = ("new_core", "attach", "supersede", "verbatim")
_PURGED = "[purged]"

Standing = Literal["pending", "approved", "waiting", "redrafted", "released", "declined"]


@dataclass(frozen=True, eq=False)
class Step:
    """An operation in its chain."""

    draft: Draft
    operation: Operation
    next_attempt: Draft | None

    @property
    def id(self) -> str:
        return f"{self.draft.id}:{self.operation.index}"

    @property
    def is_stale(self) -> bool:
        return (self.operation.critique or "").startswith(STALE)

    @property
    def is_purged(self) -> bool:
        return self.operation.content == _PURGED

    @cached_property
    def standing(self) -> Standing:
        """A chain's next attempt answers every denial at once, so one that it leaves out was withdrawn."""
        operation, draft = self.operation, self.draft
        if operation.status != "denied":
            return "approved" if operation.status == "approved" else "pending"
        if self.is_purged or operation.kind not in KINDS or (operation.critique or "").startswith(RELEASED):
            return "released"
        if self.next_attempt and any(
            later.redraft_of == operation.index
            or (later.redraft_of is None and set(later.source_short_ids) & set(operation.source_short_ids))
            for later in self.next_attempt.operations
        ):
            return "redrafted"
        if not self.next_attempt and draft.status != "closed" and (self.is_stale or not draft.terminal):
            return "waiting"
        return "released" if self.is_stale else "declined"

    @property
    def is_open(self) -> bool:
        return self.standing in ("pending", "waiting")


@dataclass(frozen=True, eq=False)
class Chain:
    drafts: list[Draft]
    """First attempt first."""

    @cached_property
    def steps(self) -> list[Step]:
        pairs = zip(self.drafts, [*self.drafts[1:], None], strict=True)
        return [Step(draft, operation, later) for draft, later in pairs for operation in draft.operations]

    @property
    def is_open(self) -> bool:
        return any(step.is_open for step in self.steps)

    @property
    def has_denials(self) -> bool:
        return any(step.standing == "waiting" for step in self.steps)

    @property
    def is_due(self) -> bool:
        """For a redraft, which waits until the latest attempt is decided to its end."""
        return self.has_denials and self.drafts[-1].status != "pending"


class Store:
    def __init__(self, server: Seren) -> None:
        # Drafts come first: if one is approved meanwhile, its entries look held for one more run, not free.
        attempts = defaultdict(list)
        for draft in sorted(server.drafts(), key=lambda draft: (draft.attempt, draft.created_at)):
            attempts[draft.cluster_id].append(draft)
        self.chains = [Chain(drafts) for drafts in attempts.values()]
        self.steps = {step.id: step for chain in self.chains for step in chain.steps}
        self.shorts = {row.id: row for row in server.shorts()[::-1]}
        self.longs = {row.id: row for row in sorted(server.longs(), key=lambda row: row.metadata.created_at or 0)}
        self.briefs = server.briefs()[::-1]

    def _cited(self, *standings: Standing) -> set[str]:
        steps = [step for step in self.steps.values() if step.standing in standings]
        return {entry_id for step in steps for entry_id in step.operation.source_short_ids}

    @cached_property
    def held(self) -> set[str]:
        return self._cited("pending", "waiting")

    @cached_property
    def declined(self) -> set[str]:
        """Entries whose operation was withdrawn or denied for good. A verbatim mark set since then frees one."""
        copied = {
            i for s in self.steps.values() if s.operation.kind == "verbatim" for i in s.operation.source_short_ids
        }
        turned_down = self._cited("declined").intersection(self.shorts) - self.held
        return {
            entry_id for entry_id in turned_down if entry_id in copied or not self.shorts[entry_id].metadata.verbatim
        }

    @cached_property
    def chain_of_brief(self) -> dict[str, Chain]:
        return {brief_id: chain for chain in self.chains for draft in chain.drafts for brief_id in draft.brief_ids}

    @property
    def open_briefs(self) -> list[Row]:
        return [brief for brief in self.briefs if not brief.metadata.consumed_at]

    @property
    def fresh_briefs(self) -> list[Row]:
        """Those that no draft has used."""
        return [brief for brief in self.open_briefs if brief.id not in self.chain_of_brief]

    def origin(self, row: Row) -> Step | None:
        """The operation that wrote a long-term row."""
        return self.steps.get(f"{row.metadata.from_draft_id}:{row.metadata.draft_op}")

    def observed_at(self, row: Row) -> float | None:
        """When a long-term row's evidence was written. Seren dates most rows by their approval, which is later."""
        step = self.origin(row)
        if step is None or row.metadata.kept_episode:
            return row.metadata.created_at
        detail = step.draft.detail(step.operation)
        return detail.observed_at if detail else step.draft.created_at

    def owner(self, satellite: Row) -> str | None:
        """The core that a satellite is evidence for. Seren hands it on to a core that supersedes that one."""
        step, about = self.origin(satellite), satellite.metadata
        first = step.operation.long_term_id if step and about.moved_from else None
        return next((i for i in (first, about.moved_from, about.core_id) if i in self.longs), None)

    @cached_property
    def satellites(self) -> dict[str | None, list[Row]]:
        """By owner, oldest first. A superseded core is not among them."""
        owned = defaultdict(list)
        for row in self.longs.values():
            if row.metadata.kind == "satellite" and not row.metadata.superseded_by:
                for core_id in dict.fromkeys([self.owner(row), *row.metadata.also_core_ids]):
                    owned[core_id].append(row)
        return dict(owned)

    def is_current(self, core_id: str) -> bool:
        return core_id in self.longs and self.longs[core_id].is_current_core

    def _objection(self, step: Step) -> str | None:
        operation, draft, target = step.operation, step.draft, step.operation.target_core_id
        if step.is_purged:
            return f"{RELEASED} what it rests on was purged."
        if target and not self.is_current(target):
            return f"{STALE} its target is no longer a current core."
        if draft.margin is None:
            return None
        if target and (self.longs[target].metadata.restated_at or 0) > draft.created_at:
            return f"{STALE} its target was reworded."
        cited = [self.shorts[entry_id] for entry_id in operation.source_short_ids if entry_id in self.shorts]
        if (
            draft.attempt == 1
            and cited
            and any(row.metadata.verbatim for row in cited) != (operation.kind == "verbatim")
        ):
            return f"{RELEASED} a source's verbatim mark changed."
        return None

    def outdated(self) -> Iterator[tuple[Step, str]]:
        """The pending operations that should no longer be approved, each with the critique that takes it back."""
        for step in self.steps.values():
            critique = self._objection(step) if step.standing == "pending" else None
            if critique:
                yield step, critique
