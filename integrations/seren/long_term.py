"""Seren's cores and satellites as Nightcap's cores, history and evidence."""

from collections.abc import Mapping
from dataclasses import replace

from ...base.errors import Refused
from ...memory.records import STATED, cores, entries, listings
from ...memory.review import effects
from ...memory.store import ids
from ...memory.store.admission import admit
from .arrivals import MARK, Arrivals
from .mirror import admitted, note_of
from .store import Store
from .wire import Row, moment


def cores_of(store: Store) -> list[Row]:
    """Current and superseded. Seren's purge of a core takes along those that it superseded, so they are left out."""
    flagged = {row.id for row in store.longs.values() if row.metadata.forget_flag}
    rows = [row for row in store.longs.values() if row.metadata.kind == "core" or row.metadata.superseded_by]
    return [row for row in rows if row.metadata.core_id not in flagged]


def copied_sources(store: Store, core: Row) -> list[str]:
    """Seren keeps no satellite for a source that the core copied word for word."""
    kept = {entry_id for each in store.satellites.get(core.id, []) for entry_id in each.metadata.source_short_ids}
    return [entry_id for entry_id in core.metadata.source_short_ids if entry_id not in kept]


class LongTerm:
    """`archived` holds those of the copied sources that the server still has."""

    def __init__(self, arrivals: Arrivals, store: Store, archived: Mapping[str, Row]) -> None:
        self._arrivals, self._ledger, self._store, self._archived = arrivals, arrivals.ledger, store, archived

    def _insert_core(self, row: Row, core_id: str, successor: str | None) -> None:
        about = row.metadata
        self._ledger.insert(
            "cores",
            id=core_id,
            content=admit(row.content, "core"),
            topic=admitted(about.topic, "topic"),
            scope=self._arrivals.scope,
            verbatim=about.preserved_verbatim,
            status="superseded" if successor else "current",
            superseded_by=successor,
            superseded_at=moment(about.demoted_at or about.created_at) if successor else None,
            observed_at=moment(self._store.observed_at(row)),
            created_at=moment(about.created_at),
        )
        self._arrivals.counts["history" if successor else "cores"] += 1

    def _add_wording(self, core_id: str, content: str, replaced_at: float | None) -> None:
        version = cores.get(self._ledger, core_id).version
        self._ledger.insert(
            "wordings", core_id=core_id, version=version, content=content, replaced_at=moment(replaced_at)
        )
        self._ledger.update("cores", core_id, version=version + 1)
        self._arrivals.counts["history"] += 1

    def _catch_up(self, row: Row) -> None:
        """Follow what the server did to a core since the last import, unless it has been changed here too."""
        core, about = cores.get(self._ledger, row.id), row.metadata
        if core.status != "current" or core.flagged:
            return
        said_here = {wording.content for wording in cores.wordings(self._ledger, core.id)} | {core.content}
        if (about.restated_from or "").strip() == core.content and row.content.strip() not in said_here:
            self._add_wording(core.id, core.content, about.restated_at)
            self._ledger.update("cores", core.id, content=admit(row.content, "core"))
            effects.make_stale(self._ledger, core.id, "reworded")
        if about.superseded_by:
            when = {"superseded_by": about.superseded_by, "superseded_at": moment(about.demoted_at)}
            self._ledger.update("cores", core.id, status="superseded", **when)
            effects.make_stale(self._ledger, core.id, "superseded")
            self._arrivals.counts["history"] += 1

    def _link(self, core_id: str, entry_id: str, quote: str) -> None:
        if cores.add_evidence(self._ledger, core_id, entry_id, quote):
            self._arrivals.counts["evidence"] += 1
            entries.settle(self._ledger, [entry_id])
            effects.retime(self._ledger, core_id)

    def _link_imported(self, core_id: str, entry_ids: list[str], text: str) -> dict[str, str]:
        """Make evidence of those entries that an import has brought, and give their texts."""
        imported = [e for e in entries.by_ids(self._ledger, entry_ids) if MARK.items() <= e.extra.items()]
        for entry in imported:
            if not entry.flagged:
                self._link(core_id, entry.id, text if text in entry.content else entry.content)
        return {entry.id: entry.content for entry in imported}

    def _add_evidence(self, core_id: str, row: Row, text: str, sources: list[str], own_id: str) -> None:
        """The text becomes an entry, under the id of the note that it came from if that is free."""
        kinds = {entry_id: ids.kind_of(self._ledger, entry_id) for entry_id in (*sources, own_id)}
        if kinds[own_id] or "tombstone" in kinds.values():
            return
        entry_id = sources[0] if len(sources) == 1 and not kinds[sources[0]] else own_id
        note = note_of(row, self._arrivals.scope)
        note = replace(note, id=entry_id, content=text, observed_at=moment(self._store.observed_at(row)), extra=MARK)
        self._link(core_id, entries.add(self._ledger, note), text)

    def _core(self, row: Row) -> None:
        about = row.metadata
        if about.forget_flag:
            raise Refused("It is flagged for purging on the server, so it stays behind with its satellites.")
        if self._arrivals.is_new(row.id, "core"):
            self._insert_core(row, row.id, about.superseded_by)
            retold = [each.content for each in self._store.satellites.get(row.id, []) if each.metadata.was_core]
            for earlier in dict.fromkeys(admitted(text, "wording") for text in (*retold, about.restated_from)):
                if earlier:
                    self._add_wording(row.id, earlier, about.restated_at)
        elif cores.by_ids(self._ledger, [row.id]):
            self._catch_up(row)

    def _is_outdated(self, satellite: Row) -> bool:
        """Whether Nightcap, drafting for this server, cited it as a value that the core had outdated."""
        step = self._store.origin(satellite)
        detail = step and step.draft.detail(step.operation)
        citations = detail.citations if detail else []
        values = {each.value for each in citations if each.entry_id in satellite.metadata.source_short_ids}
        return bool(values) and STATED not in values

    def _satellite(self, core_id: str, row: Row) -> None:
        if row.metadata.forget_flag:
            raise Refused("It is flagged for purging on the server.")
        text, sources = admit(row.content, "evidence"), row.metadata.source_short_ids
        if self._is_outdated(row):
            successor, core_id = core_id, f"{row.id}-core"
            if not self._arrivals.is_new(core_id, "core"):
                return
            self._insert_core(row, core_id, successor)
        if not any(text in said for said in self._link_imported(core_id, [*sources, row.id], text).values()):
            self._add_evidence(core_id, row, text, sources, row.id)

    def _own_sources(self, row: Row) -> None:
        """Where the server has lost the note that a core copied, the core's first words stand for it."""
        about, own_id = row.metadata, f"{row.id}-source"
        sources = copied_sources(self._store, row) if about.source_short_ids else [about.original_short_id or own_id]
        for source in filter(None, map(self._archived.get, sources)):
            if not ids.kind_of(self._ledger, source.id):
                entries.add(self._ledger, replace(note_of(source, self._arrivals.scope), extra=MARK))
        text = admitted(about.restated_from, "wording") or admit(row.content, "core")
        if sources and not self._link_imported(row.id, [*sources, own_id], text):
            self._add_evidence(row.id, row, text, sources, own_id)

    def bring(self) -> None:
        record, rows = self._arrivals.record, cores_of(self._store)
        for row in rows:
            with record(row.id):
                self._core(row)
        here = set(listings.long_term(history=True).ids(self._ledger)).difference(self._arrivals.skipped)
        rows = [row for row in rows if row.id in here]
        for row in rows:
            for satellite in self._store.satellites.get(row.id, []):
                if not satellite.metadata.was_core:
                    with record(satellite.id):
                        self._satellite(row.id, satellite)
        for row in rows:
            with record(f"{row.id}-source"):
                self._own_sources(row)
        for orphan in self._store.satellites.get(None, []):
            self._arrivals.skipped[orphan.id] = "It is a satellite of a core that the server no longer has."
