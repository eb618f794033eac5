"""The latest topic graph, cut down to what one picture can show."""

from collections import Counter
from collections.abc import Sequence

from ...base.text.terms import content_terms, words
from ...memory.records import Core, Entry, cores, entries
from ...memory.store.ledger import AMONG, Ledger
from .forgotten import SHOWN
from .paging import Json, place

TOPICS_A_PAGE, NODES_A_TOPIC = 24, 40
_LIVE = f"""graph_nodes WHERE {SHOWN} AND (
    EXISTS (SELECT 1 FROM entries WHERE entries.id = graph_nodes.id AND status != 'aged')
    OR EXISTS (SELECT 1 FROM cores WHERE cores.id = graph_nodes.id))"""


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


def _topic(ledger: Ledger, number: int, size: int) -> Json:
    wanted = ledger.column(f"SELECT id FROM {_LIVE} AND topic = ? ORDER BY rowid LIMIT {NODES_A_TOPIC}", number)
    members: list[Entry | Core] = [*cores.by_ids(ledger, wanted), *entries.by_ids(ledger, wanted)]
    return {"name": _name(members), "size": size, "nodes": [_node(member) for member in members]}


def graph(ledger: Ledger, page: int) -> Json:
    """Largest topics first, with the edges among their nodes."""
    sizes = ledger.all(f"SELECT topic, count(*) FROM {_LIVE} GROUP BY topic ORDER BY 2 DESC, topic")
    where = place(page, len(sizes), TOPICS_A_PAGE)
    topics = [_topic(ledger, *row) for row in sizes[where["offset"] :][:TOPICS_A_PAGE]]
    drawn = [node["id"] for topic in topics for node in topic["nodes"]]
    edges = ledger.all(
        f"SELECT first_id, second_id, max(weight) FROM graph_edges WHERE first_id {AMONG} AND second_id {AMONG} "
        "AND first_id != second_id GROUP BY 1, 2",
        drawn,
        drawn,
    )
    return where | {"items": topics, "edges": [tuple(edge) for edge in edges]}
