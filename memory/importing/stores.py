"""The JSON that other memory stores write: the MCP reference server's graph, and mem0's exports."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...base.errors import InvalidInput
from .row import ENDS, FILE_DATE, FIRST_READ_AS, Record

Fields = dict[Any, Any]

_MEM0_FIELDS = {"hash", "categories", "user_id", "event"}
_OPAQUE = re.compile(r"[\da-fA-F-]{16,}|\d+")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _entity(entity: Fields) -> Iterator[object]:
    name, kind, observations = entity.get("name"), entity.get("entityType"), entity["observations"]
    if not (_is_text(name) and isinstance(observations, list) and all(isinstance(each, str) for each in observations)):
        yield InvalidInput("It is an entity, but has no name, or observations that are not a list of texts.")
        return
    subject = f"{name} ({kind})" if _is_text(kind) else name
    for observation in filter(_is_text, observations):
        yield {"content": f"{subject}: {observation.strip()}", "topic": name, "ts": entity.get("createdAt")}


def _relation(relation: Fields) -> object:
    start, kind, end = (relation.get(name) for name in ("from", "relationType", "to"))
    if not all(map(_is_text, (start, kind, end))):
        return InvalidInput("It is a relation, but lacks from, to or relationType.")
    verb = str(kind).replace("_", " ")
    return {"content": f"{start} {verb} {end}.", "topic": start, "ts": relation.get("createdAt")}


def _in_graph(given: Fields) -> Iterator[object]:
    if "relationType" in given:
        yield _relation(given)
    elif "observations" in given:
        yield from _entity(given)
    else:
        relations = given.get("relations")
        for part in (*given["entities"], *(relations if isinstance(relations, list) else ())):
            if isinstance(part, dict) and part.keys() & {"relationType", "observations"}:
                yield from _in_graph(part)
            else:
                yield InvalidInput("Its graph holds something that is neither an entity nor a relation.")


def _is_graph(given: Fields) -> bool:
    if given.keys() & {"content", "text", "memory"}:
        return False
    is_entity = "observations" in given and (given.get("type") == "entity" or "entityType" in given)
    return is_entity or "relationType" in given or (isinstance(given.get("entities"), list) and "relations" in given)


def _is_mem0(given: Fields) -> bool:
    from_openmemory = _is_text(given.get("content")) and "state" in given and bool(given.keys() & {"app", "app_id"})
    return from_openmemory or (_is_text(given.get("memory")) and bool(given.keys() & _MEM0_FIELDS))


def _mem0(given: Fields) -> Fields:
    """mem0 leaves out the subject, as in "Prefers tea", and keeps it in `user_id`."""
    words = given.get("content") or given["memory"]
    owner = str(given.get("user_id") or "").strip()
    note = given | {FIRST_READ_AS: words, ENDS: given.get("expiration_date")}
    is_named = owner and not _OPAQUE.fullmatch(owner)
    if is_named and not re.search(rf"(?i)\b{re.escape(owner)}\b", str(words)):
        note["content"] = f"{owner}: {words}"
    note.setdefault("topic", given.get("categories"))
    # mem0 rewrites a memory in place, so its words are as old as the last update.
    note.setdefault("ts", given.get("updated_at") or given.get("created_at"))
    return note


def as_notes(records: Iterable[Record], file: Path | None) -> Iterator[Record]:
    """Records of any other shape pass through."""
    withdrawn = 0
    for line, given in records:
        if isinstance(given, dict) and _is_graph(given):
            dated = {FILE_DATE: file and file.stat().st_mtime}
            yield from ((line, note | dated if isinstance(note, dict) else note) for note in _in_graph(given))
        elif not (isinstance(given, dict) and _is_mem0(given)):
            yield line, given
        elif given.get("state") in ("paused", "archived", "deleted") or given.get("event") == "DELETE":
            withdrawn += 1
        else:
            yield line, _mem0(given)
    if withdrawn:
        logging.getLogger("nightcap").warning("Deleted, archived or paused memories were left out: %d.", withdrawn)
