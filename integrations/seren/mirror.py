"""A server's store as a ledger in memory, on which the ordinary pipeline runs."""

from contextlib import suppress

from ...base.errors import InvalidInput, Refused
from ...memory.records import TARGETED, Source, entries
from ...memory.records.entries import Note
from ...memory.records.scopes import GLOBAL
from ...memory.store.admission import admit_optional
from ...memory.store.ledger import Ledger
from .citations import source_of
from .client import Seren
from .store import KINDS, Chain, Step, Store
from .wire import Citation, Row, moment

DECLINED = "Its operation was withdrawn, or denied on the last attempt."
_WITHHELD_CRITIQUE = "Say it in other words."


def admitted(text: str | None, what: str) -> str | None:
    """For a text that can be done without."""
    with suppress(InvalidInput, Refused):
        return admit_optional(text, what)
    return None


def note_of(row: Row, scope: str) -> Note:
    about = row.metadata
    return Note(
        id=row.id,
        content=row.content,
        topic=admitted(about.topic, "topic"),
        scope=scope,
        verbatim=about.verbatim,
        pinned=about.pinned,
        observed_at=moment(about.ts),
        source=admitted(about.source, "source") or "assistant",
    )


class Mirror:
    """With `redrafting`, the denials of every chain that is due await their redraft. Otherwise none do."""

    def __init__(self, server: Seren, store: Store, *, redrafting: bool) -> None:
        self.ledger, self.store = Ledger(None), store
        self.texts: dict[str, str] = {}
        """Of the entries that are in the ledger."""
        self.refused: dict[str, str] = {}
        """Why the others are not."""
        self._cores: set[str] = set()
        chains = [chain for chain in store.chains if (chain.is_due if redrafting else chain.is_open)]
        steps = [step for chain in chains for step in chain.steps]
        cited = {entry_id for step in steps for entry_id in step.operation.source_short_ids}
        # Approving one of two operations on an entry takes the entry out of short-term.
        archived = filter(None, map(server.archived, sorted((cited & store.held).difference(store.shorts))))
        targets = {step.operation.target_core_id for step in steps}
        with self.ledger.transaction():
            for row in store.longs.values():
                if row.is_current_core or (row.id in targets and row.metadata.superseded_by):
                    self._add_core(row)
            for row in (*archived, *store.shorts.values()):
                if not redrafting or row.id in cited:
                    self._add_entry(row)
            for chain in chains:
                self._add_chain(chain, redrafting)
            for row in store.open_briefs:
                self._add_brief(row)

    def close(self) -> None:
        self.ledger.close()

    def _add_core(self, row: Row) -> None:
        content = admitted(row.content, "core")
        if content:
            evidence = [row, *self.store.satellites.get(row.id, [])]
            self.ledger.insert(
                "cores",
                id=row.id,
                content=content,
                topic=admitted(row.metadata.topic, "topic"),
                scope=GLOBAL,
                verbatim=row.metadata.preserved_verbatim,
                status="current" if row.is_current_core else "superseded",
                superseded_by=row.metadata.superseded_by,
                observed_at=max(moment(self.store.observed_at(each)) for each in evidence),
                created_at=moment(row.metadata.created_at),
            )
            self._cores.add(row.id)

    def _add_entry(self, row: Row) -> None:
        try:
            entries.add(self.ledger, note_of(row, GLOBAL))
        except (InvalidInput, Refused) as error:
            self.refused[row.id] = str(error)
            return
        self.texts[row.id] = entries.get(self.ledger, row.id).content
        if row.id in self.store.held:
            self.ledger.update("entries", row.id, status="filed")
        elif row.id in self.store.declined:
            entries.decline(self.ledger, row.id, DECLINED)

    def _add_brief(self, row: Row) -> None:
        about, chain = row.metadata, self.store.chain_of_brief.get(row.id)
        self.ledger.insert(
            "briefs",
            id=row.id,
            summary="",
            scope=GLOBAL,
            promote_hints=[hint for hint in about.promote_hints if admitted(hint, "hint")],
            noise_hints=[hint for hint in about.noise_hints if admitted(hint, "hint")],
            completed_intents=[],
            created_at=moment(about.created_at),
            chain_id=chain and chain.drafts[0].cluster_id,
        )

    def _add_chain(self, chain: Chain, redrafting: bool) -> None:
        for draft in chain.drafts:
            self.ledger.insert(
                "drafts",
                id=draft.id,
                chain_id=draft.cluster_id,
                attempt=draft.margin.attempt if draft.margin else draft.attempt,
                terminal=draft.terminal,
                source="seren",
                created_at=moment(draft.created_at),
            )
        earlier = {step.next_attempt.id: step.draft.id for step in chain.steps if step.next_attempt}
        for step in chain.steps:
            if step.operation.kind in KINDS and not step.is_purged and (step.is_open or step.standing == "redrafted"):
                follows = step.operation.redraft_of is not None and step.draft.id in earlier
                previous_id = f"{earlier[step.draft.id]}:{step.operation.redraft_of}" if follows else None
                self._add_operation(step, previous_id, redrafting)

    def _sources(self, step: Step) -> list[Source]:
        detail = step.draft.detail(step.operation)
        citations = detail.citations if detail else [Citation(entry_id=i) for i in step.operation.source_short_ids]
        return [source_of(each, self.texts[each.entry_id]) for each in citations if each.entry_id in self.texts]

    def _add_operation(self, step: Step, previous_id: str | None, redrafting: bool) -> None:
        """One that is left out gets no successor, which withdraws it."""
        operation, detail, sources = step.operation, step.draft.detail(step.operation), self._sources(step)
        content = admitted(operation.content or (sources[-1].quote if sources else None), "operation's content")
        if not content or (step.is_open and operation.source_short_ids and not sources):
            return
        aimed = operation.kind in TARGETED and operation.target_core_id in self._cores
        waits = redrafting and step.standing == "waiting"
        # Until its redraft, a denied operation counts as unreviewed, so that its fact is not drafted twice.
        status = "pending" if step.is_open and not waits else "stale" if step.is_stale else "denied"
        critique = admitted(operation.critique, "critique") or _WITHHELD_CRITIQUE
        self.ledger.insert(
            "operations",
            id=step.id,
            draft_id=step.draft.id,
            position=operation.index,
            kind=operation.kind if aimed or operation.kind not in TARGETED else "new_core",
            content=content,
            restated=admitted(operation.restated_content, "rewording")
            if aimed and operation.kind == "attach"
            else None,
            topic=admitted(operation.topic, "topic"),
            scope=GLOBAL,
            rationale="",
            confidence=detail and detail.confidence,
            signals={},
            warnings=[],
            worded_by=detail.worded_by if detail else "proposer",
            previous_id=previous_id,
            status=status,
            awaits_redraft=waits,
            critique=critique if status == "denied" else None,
            note="Its target changed." if status == "stale" else None,
        )
        for source in sources:
            self.ledger.insert("sources", operation_id=step.id, **vars(source))
        if aimed:
            self.ledger.insert("targets", operation_id=step.id, core_id=operation.target_core_id)
