"""What an assistant is told of the changes that were noted on its branch, until they are approved."""

from collections.abc import Sequence

from ..records import Core, Operation
from ..store import ids
from . import markdown

_HEADING = "On this branch, not merged or reviewed yet"


def _words(change: Operation) -> str:
    words = change.restated or change.content
    if change.kind == "retire":
        return f"No longer holds: {words}"
    replaced = ", ".join(map(ids.short, change.target_ids))
    return f"{words} (Instead of memory {replaced}.)" if replaced else words


def unchanged(cores: Sequence[Core], changes: Sequence[Operation]) -> tuple[Core, ...]:
    changed = set[str]().union(*(change.target_ids for change in changes))
    return tuple(core for core in cores if core.id not in changed)


def section(changes: Sequence[Operation], budget: int) -> list[str]:
    """None or one. What changes a core comes first, since that core is left out; then the newest."""
    newest_first = changes[::-1]
    ordered = sorted(newest_first, key=lambda change: not change.target_ids)
    return markdown.section(_HEADING, (markdown.item(_words(change), change.paths) for change in ordered), budget)


def in_place_of(cores: Sequence[Core], changes: Sequence[Operation]) -> dict[str, str]:
    """An item for each of these cores that the branch changes."""
    items = {}
    for change in changes:
        for core in (core for core in cores if core.id in change.target_ids):
            items[core.id] = markdown.item(f"On this branch, not reviewed yet: {_words(change)}", change.paths)
    return items
