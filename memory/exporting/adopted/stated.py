"""Which cores the adopted files hold, so that nothing else gives an assistant the same rule again."""

from collections.abc import Iterable
from pathlib import Path

from ...store.ledger import Ledger
from .. import links, places
from ..links import Link
from ..marks import successors
from . import records

# The files and folders that each assistant reads by itself.
_READS = {
    "agents": ("AGENTS.md",),
    "claude": ("CLAUDE.md", "CLAUDE.local.md", ".claude"),
    "copilot": ("AGENTS.md", "CLAUDE.md", ".claude", ".github", ".copilot"),
    "cursor": ("AGENTS.md", "CLAUDE.md", ".cursor", ".cursorrules"),
}
_IMPORTERS = ("CLAUDE.md", ".claude/CLAUDE.md")


def _imported(root: Path) -> Iterable[Path]:
    from . import imports

    for name in _IMPORTERS:
        path = (root / name).resolve()
        if path.is_relative_to(root) and path.is_file():
            yield from imports.follow(path, root)[0]


def beside(ledger: Ledger, export: Link) -> dict[str, Path]:
    """The cores that this export's assistant gets from an adopted file, or will once its hand edits are settled."""
    adopted = records.active(ledger, export.scope)
    if not adopted or export.target not in _READS:
        return {}
    root = places.checkout_around(export.path)
    imported = set(_imported(root)) if root and export.target != "agents" else set()
    found: dict[str, Path] = {}
    for link in adopted:
        if places.checkout_around(link.path) != root:
            continue
        names = link.path.relative_to(root).parts if root else link.path.parts[-2:]
        if root:
            is_read = link.path in imported or not set(names).isdisjoint(_READS[export.target])
        else:
            is_read = export.path.is_relative_to(link.path.parent) and names[-1] in _READS[export.target]
        if is_read or link.path == export.path:
            record = links.records(ledger, link.id).get("")
            held = [mark.core_id for mark in record.marks] if record else []
            found |= dict.fromkeys([*held, *successors(ledger, held).values()], link.path)
    return found
