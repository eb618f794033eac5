"""Telling which one record a person means to forget. In any doubt, the candidates are listed and none is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput, NotFound, Refused
from ...base.text.phrases import encodable
from ..store import ids
from ..store.ledger import Ledger
from . import erasure, lookup, purge
from .lookup import Memory

_MOST_LISTED, _LISTED_WIDTH = 20, 100
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class Named:
    memory: Memory
    copy: Path | None = None
    """A backup that has it, if the home no longer does."""


def _listing(matches: Sequence[Memory]) -> str:
    lines = [f"  {ids.short(m.id)}  {m.kind}  {' '.join(m.content.split())[:_LISTED_WIDTH]}" for m in matches]
    more = [f"  and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return "\n".join(lines[:_MOST_LISTED] + more)


def is_purged_id(ledger: Ledger, name: str) -> bool:
    """A short word may start a tombstone's id by chance."""
    name = name.strip()
    return ids.was_purged(ledger, name) and (len(name) >= ids.SHORT or ids.kind_of(ledger, name) == "tombstone")


def _in_home(ledger: Ledger, name: str, scopes: Sequence[str] | None) -> list[Named]:
    by_id = [lookup.get(ledger, *found) for found in ids.starting(ledger, name, *purge.NAMEABLE)]
    by_words = [] if scopes is None else lookup.having_words(ledger, name, scopes)
    return [Named(memory) for memory in by_id + by_words]


def _in_copies(ledger: Ledger, home: Path, name: str, scopes: Sequence[str] | None) -> list[Named]:
    found = []
    for path in erasure.own_copies(ledger, home):
        found += [Named(memory, path) for memory in lookup.only_in_copy(ledger, path, name, scopes)]
    return found


def _refuse_a_near_miss(ledger: Ledger, name: str, scopes: Sequence[str]) -> None:
    near = lookup.nearly_having_words(ledger, name, scopes)
    if near:
        raise Refused(f"No memory has those very words, so none is forgotten; name one by id:\n{_listing(near)}")
    raise NotFound(f"No memory has the id or the words {name[:_LISTED_WIDTH]!r}.")


def is_short_prefix(name: str, record_id: str) -> bool:
    """Shorter than ids are shown, so it may have been meant as a word or a number."""
    return record_id.startswith(name) and record_id != name and len(name) < ids.SHORT


def _refuse_a_word_taken_for_an_id(ledger: Ledger, name: str, scopes: Sequence[str], by_id: Memory) -> None:
    """8080 may start one record's id, and be meant for another that has localhost:8080."""
    near = [memory for memory in lookup.nearly_having_words(ledger, name, scopes) if memory != by_id]
    if near:
        raise Refused(
            f"{name!r} starts an id and is also part of a memory, so none is forgotten; name one by id:\n"
            + _listing([by_id, *near])
        )


def find(ledger: Ledger, home: Path, name: str, scopes: Sequence[str] | None) -> Named:
    """By an id or a prefix of one. With scopes, also by its very words in those: "cafe" may be either."""
    name = encodable(name.strip())
    if scopes is None:
        ids.checked(name)
    elif not name:
        raise InvalidInput("Name the memory to forget, by its id or its words.")
    if ids.kind_of(ledger, name) or is_purged_id(ledger, name):
        return Named(lookup.get(ledger, *ids.resolve(ledger, name, *purge.NAMEABLE)))
    found = _in_home(ledger, name, scopes) or _in_copies(ledger, home, name, scopes)
    matches = list({named.memory.id: named for named in found}.values())
    memories = [named.memory for named in matches]
    if scopes is None and len(matches) != 1:
        ids.resolve(ledger, name, *purge.NAMEABLE)  # It says why not.
    if not matches:
        _refuse_a_near_miss(ledger, name, scopes or ())
    if len(matches) > 1:
        raise Refused(f"{len(matches)} memories match, so none is forgotten; name one by id:\n{_listing(memories)}")
    record_id = memories[0].id
    if record_id.startswith(name) and record_id != name and len(name) < _SHORTEST_PREFIX:
        raise Refused(
            f"{name!r} only starts an id, so nothing is forgotten; give {_SHORTEST_PREFIX} characters of it "
            f"or more:\n{_listing(memories)}"
        )
    if scopes is not None and is_short_prefix(name, record_id):
        _refuse_a_word_taken_for_an_id(ledger, name, scopes, memories[0])
    return matches[0]
