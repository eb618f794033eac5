"""The topic graph of the last sleep that had notes, cut down to what one picture can show."""

from collections import Counter
from collections.abc import Sequence

from ...base.plain import plain
from ...base.text.terms import content_terms, words
from ...memory.records import Core, Entry, cores, entries, graph
from ...memory.store.ledger import Ledger
from .paging import Json, place

TOPICS_A_PAGE, NODES_A_TOPIC = 24, 40


def _name(members: Sequence[Entry | Core]) -> str:
    """The commonest topic labels, or failing those the commonest words."""
    labels = Counter(member.topic for member in members if member.topic)
    said = Counter(word for member in members for word in dict.fromkeys(words(member.content)) if content_terms(word))
    return ", ".join(name for name, _ in (labels or said).most_common(2)) or members[0].content


def _node(member: Entry | Core) -> Json:
    if isinstance(member, Core):
        state = "core" if member.status == "current" else "superseded"
    else:
        state = "evidence" if member.status == "filed" else member.outcome or "waiting"
    return {"id": member.id, "content": member.content, "state": state}


def _topic(ledger: Ledger, member_ids: list[str]) -> Json:
    wanted = member_ids[:NODES_A_TOPIC]
    members: list[Entry | Core] = [*cores.by_ids(ledger, wanted), *entries.by_ids(ledger, wanted)]
    return {"name": _name(members), "size": len(member_ids), "nodes": [_node(member) for member in members]}


def page_of(ledger: Ledger, page: int) -> Json:
    """Largest topics first, with the edges among their nodes. A topic of old cores alone is no news of the night."""
    members: dict[int, list[str]] = {}
    for record_id, number in graph.topics(ledger).items():
        members.setdefault(number, []).append(record_id)
    of_notes = graph.topics_with_entries(ledger)
    numbers = sorted(of_notes, key=lambda number: (-len(members[number]), number))
    where = place(page, len(numbers), TOPICS_A_PAGE)
    topics = [_topic(ledger, members[number]) for number in numbers[where["offset"] :][:TOPICS_A_PAGE]]
    drawn = [node["id"] for topic in topics for node in topic["nodes"]]
    return where | {"items": topics, "edges": graph.edges(ledger, drawn), "drawn_at": plain(graph.drawn_at(ledger))}
