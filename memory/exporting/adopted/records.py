"""What the ledger knows of each adopted file, beyond its link."""

from dataclasses import dataclass
from pathlib import Path

from ....base.times import now
from ...store.ledger import Ledger
from .. import links
from ..links import Link
from . import IN_A_FILE

SOURCE = "adopt"
"""Of a rule's entry, and who decided its operation."""


@dataclass(frozen=True)
class Terms:
    since: float
    """Cores made from then on go into the file."""
    folder_paths: str | None
    """The glob that its folder implies."""
    paths: str | None
    """The glob of the whole file, at its last refresh."""


def add(ledger: Ledger, scope: str, path: Path, folder_paths: str | None) -> Link:
    link = links.add(ledger, "adopted", scope, path, active=True)
    ledger.update("links", link.id, adopted_at=now(), folder_paths=folder_paths)
    return link


def resume(ledger: Ledger, link_id: str) -> None:
    ledger.run("UPDATE links SET active = 1, adopted_at = ? WHERE id = ? AND NOT active", now(), link_id)


def active(ledger: Ledger, scope: str) -> list[Link]:
    return links.select(ledger, "target = 'adopted' AND active AND scope = ?", scope)


def terms(ledger: Ledger, link_id: str) -> Terms:
    return Terms(*ledger.all("SELECT adopted_at, folder_paths, paths FROM links WHERE id = ?", link_id)[0])


def set_paths(ledger: Ledger, link_id: str, paths: str | None) -> None:
    ledger.run("UPDATE links SET paths = ?1 WHERE id = ?2 AND paths IS NOT ?1", paths, link_id)


def in_files(ledger: Ledger) -> set[str]:
    return set(ledger.column(f"SELECT id FROM cores WHERE {IN_A_FILE}"))


def adopted_cores(ledger: Ledger, scope: str) -> set[str]:
    return set(ledger.column("SELECT core_id FROM operations WHERE decided_by = ? AND scope = ?", SOURCE, scope))
