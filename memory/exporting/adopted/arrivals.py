"""The cores that were made since a file was adopted, and which of the scope's files each goes into."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...records import Core
from ...store.ledger import Ledger
from .. import links
from ..links import FileRecord, Link
from ..marks import successors
from . import records
from .placing import Sections


@dataclass(frozen=True)
class _Home:
    link_id: str
    terms: records.Terms
    cores: list[Core]


def _choose(core: Core, homes: list[_Home]) -> str | None:
    homes = [home for home in homes if home.terms.since <= core.created_at.timestamp()]
    same_glob = [home for home in homes if home.terms.paths == core.paths]
    homes = same_glob or [home for home in homes if home.terms.paths is None]
    if len(homes) < 2:
        return homes[0].link_id if homes else None
    texts = []
    for home in homes:
        texts += [((home.link_id, other.topic), other.topic or "", other.content) for other in home.cores]
    best = Sections(texts).best_for(core)
    return best[0] if best else max(homes, key=lambda home: len(home.cores)).link_id


def arrivals(ledger: Ledger, link: Link, current: Mapping[str, Core], held: Collection[str]) -> list[Core]:
    """Those for this link's file, which has the cores `held`. A core that some file once had belongs there."""
    since = records.terms(ledger, link.id).since
    taken = {*held, *records.adopted_cores(ledger, link.scope)}
    new = [core for core in current.values() if core.id not in taken and core.created_at.timestamp() >= since]
    homes = []
    for other in records.active(ledger, link.scope) if new else ():
        record = links.records(ledger, other.id).get("") or FileRecord("made")
        marked = [mark.core_id for mark in record.marks]
        if other.id != link.id:
            taken.update(marked, successors(ledger, marked).values(), (each.core_id for each in record.layouts))
        if other.path.is_file():
            stated = [current[core_id] for core_id in marked if core_id in current]
            homes.append(_Home(other.id, records.terms(ledger, other.id), stated))
    return [core for core in new if core.id not in taken and _choose(core, homes) == link.id]
