"""Stage 3: the topic graph of tonight's claims and the cores near them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import combinations

import networkx as nx
import numpy as np

from ...base.text.terms import content_terms, identifiers, names, numbers
from ...memory.records import Core, cores
from ...memory.search.by_terms import term_scores
from ...memory.search.vectors import Vectors
from ..night import Night
from .facts import Claim, Node, record_of, text_of
from .gather import Batch

_NEIGHBOURS = 8
_CORES_BY_MEANING, _CORES_BY_NAME = 5, 3
LEAST_EDGE = 0.2
_TOPIC_EDGE = 0.4
_RARE = 6
_ROWS_AT_ONCE = 512
_TINY = 1e-9
_WORD_WEIGHT, _NAME_WEIGHT, _TOPIC_WEIGHT = 0.25, 0.1, 0.06
# A change may share no word with what it changes, but few other notes have its topic.
_RARE_TOPIC_WEIGHT = 0.14
# A vague note is tied to its subject by an old value that it mentions, its topic, or having just been written.
_NUMBER_WEIGHT_IF_VAGUE, _TOPIC_WEIGHT_IF_VAGUE, _TIME_WEIGHT_IF_VAGUE = 0.3, 0.2, 0.15
_JUST_BEFORE = timedelta(minutes=30)
_RECENT = 3


def _named(text: str) -> frozenset[str]:
    return frozenset(map(str.casefold, identifiers(text) | names(text)))


def _topics(node: Node) -> frozenset[str]:
    return content_terms(record_of(node).topic or "")


@dataclass
class TopicGraph:
    """The graph's vertices are positions in `nodes`."""

    nodes: list[Node]
    vectors: Vectors
    graph: nx.Graph

    def __post_init__(self) -> None:
        self._places = {id(node): place for place, node in enumerate(self.nodes)}
        close = nx.subgraph_view(self.graph, filter_edge=lambda a, b: self.graph[a][b]["weight"] >= _TOPIC_EDGE)
        communities = nx.community.louvain_communities(nx.Graph(close), seed=0)
        ordered = sorted(communities, key=lambda members: (-len(members), min(members)))
        self.topics = {place: topic for topic, members in enumerate(ordered) for place in members}

    def vector(self, node: Node) -> Vectors:
        found: Vectors = self.vectors[self._places[id(node)]]
        return found

    def similarity(self, first: Node, second: Node) -> float:
        return float(self.vector(first) @ self.vector(second))

    def topic(self, node: Node) -> int:
        return self.topics[self._places[id(node)]]

    def neighbours(self, node: Node) -> list[tuple[Node, float]]:
        """Strongest edge first."""
        edges = self.graph[self._places[id(node)]]
        return [(self.nodes[p], edges[p]["weight"]) for p in sorted(edges, key=lambda p: (-edges[p]["weight"], p))]


def named_core(night: Night, claim: Claim) -> Core | None:
    """The core that the claim's author said it changes, or whichever has taken that one's place."""
    entry = claim.entry
    line = cores.line_from(night.ledger, entry.replaces_id) if entry.replaces_id else []
    if not line or (line[-1].status, line[-1].scope, line[-1].paths) != ("current", entry.scope, entry.paths):
        return None
    # A passing rule leaves a standing one alone.
    return line[-1] if line[-1].ends_at or not claim.ends_at else None


def _telling_terms(claim: Claim) -> frozenset[str]:
    terms = _named(claim.quote) | {claim.entry.topic or ""}
    return terms | numbers(claim.quote) if claim.is_vague else terms


def _nearest_cores(night: Night, batch: Batch, vectors: Vectors) -> list[list[str]]:
    if batch.paths is None:
        shelf = ("current", batch.scope)
        nearest = night.index.nearest(vectors, [shelf], _CORES_BY_MEANING, exact=night.index.is_small(shelf))
        return [[core_id for core_id, _ in near] for near in nearest]
    # The few cores under one glob would be crowded out by the rest of their scope.
    stored = night.index.vectors(cores.ids_under(night.ledger, batch.scope, batch.paths))
    names = sorted(stored)
    scores = vectors @ np.array([stored[name] for name in names]).reshape(-1, vectors.shape[1]).T
    return [[names[place] for place in np.argsort(-row)[:_CORES_BY_MEANING]] for row in scores]


def _nearby_cores(night: Night, batch: Batch, claims: Sequence[Claim], vectors: Vectors) -> list[list[str]]:
    shelves = [("current", batch.scope)]
    found = _nearest_cores(night, batch, vectors)
    for claim, mine in zip(claims, found, strict=True):
        terms = " ".join(sorted(_telling_terms(claim))).strip()
        if night.uses("graph") and len(mine) == _CORES_BY_MEANING and terms:
            scores = term_scores(night.ledger, terms, shelves)
            mine += sorted(scores, key=lambda i: -scores[i])[: _CORES_BY_MEANING if claim.is_vague else _CORES_BY_NAME]
        core = named_core(night, claim)
        mine += [core.id] if core else []
    return found


def _likest(vectors: Vectors, count: int) -> Iterator[tuple[int, int]]:
    """Each of the first `count` rows with its nearest rows, and with its nearest earlier rows."""
    for start in range(0, count, _ROWS_AT_ONCE):
        for row, scores in enumerate(vectors[start : min(count, start + _ROWS_AT_ONCE)] @ vectors.T, start):
            for among in (scores, scores[:row]):
                most = min(_NEIGHBOURS, len(among))
                yield from ((row, int(other)) for other in np.argpartition(-among, most - 1)[:most] if most)


def _sharing_a_rare_term(nodes: Sequence[Node]) -> Iterator[tuple[int, int]]:
    holders = defaultdict(list)
    for place, node in enumerate(nodes):
        for term in _named(text_of(node)) | numbers(text_of(node)) | {f"topic {topic}" for topic in _topics(node)}:
            holders[term].append(place)
    for places in holders.values():
        if len(places) <= _RARE:
            yield from combinations(places, 2)


def _written_just_before(claims: Sequence[Claim]) -> Iterator[tuple[int, int]]:
    for place, claim in enumerate(claims):
        if claim.is_vague:
            yield from ((place, earlier) for earlier in range(max(0, place - _RECENT), place))


def _bonus_if_vague(node: Node, other: Node) -> float:
    if not (isinstance(node, Claim) and node.is_vague):
        return 0.0
    since = node.entry.observed_at - record_of(other).observed_at
    return (
        _NUMBER_WEIGHT_IF_VAGUE * bool(numbers(node.quote) & numbers(text_of(other)))
        + _TOPIC_WEIGHT_IF_VAGUE * bool(_topics(node) & (_topics(other) | content_terms(text_of(other))))
        + _TIME_WEIGHT_IF_VAGUE * (timedelta() <= since <= _JUST_BEFORE)
    )


def _words_of(node: Node) -> str:
    """A note's own words may name the old value, which its statement leaves out."""
    return node.quote if isinstance(node, Claim) else node.content


def _rare_topics(nodes: Sequence[Node]) -> set[str]:
    counts = Counter(topic for node in nodes for topic in _topics(node))
    return {topic for topic, count in counts.items() if count <= _RARE}


def _bonus(first: Node, second: Node, rare_topics: set[str]) -> float:
    a, b = content_terms(_words_of(first)), content_terms(_words_of(second))
    topics = _topics(first) & _topics(second)
    return (
        _WORD_WEIGHT * len(a & b) / max(2, min(len(a), len(b)))
        + _NAME_WEIGHT * bool(_named(_words_of(first)) & _named(_words_of(second)))
        + _TOPIC_WEIGHT * bool(topics)
        + _RARE_TOPIC_WEIGHT * bool(topics & rare_topics)
        + max(_bonus_if_vague(first, second), _bonus_if_vague(second, first))
    )


def embed(night: Night, nodes: Sequence[Node]) -> Vectors:
    night.index.embed_missing(night.vectors)
    stored = night.index.vectors(record_of(node).id for node in nodes)
    night.vectors |= {record.content: stored[record.id] for record in map(record_of, nodes) if record.id in stored}
    missing = list({text_of(node): None for node in nodes if text_of(node) not in night.vectors})
    night.vectors.update(zip(missing, night.index.embedder.embed(missing), strict=True))
    return np.array([night.vectors[text_of(node)] for node in nodes], np.float32)


def build(night: Night, batch: Batch, claims: Sequence[Claim], waiting: Sequence[Node]) -> TopicGraph:
    """`claims` are oldest first. `waiting` is what unreviewed operations rest on and aim at."""
    vectors = embed(night, claims) + embed(night, [Claim.of(claim.entry, claim.quote) for claim in claims])
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _TINY)
    nearby = _nearby_cores(night, batch, claims, vectors)
    wanted = {i for mine in nearby for i in mine} - {record_of(node).id for node in waiting}
    others = [*waiting, *(core for core in cores.by_ids(night.ledger, wanted) if core.paths == batch.paths)]
    nodes: list[Node] = [*claims, *others]
    vectors = np.concatenate([vectors, embed(night, others)]) if others else vectors
    places = {node.id: place for place, node in enumerate(nodes) if not isinstance(node, Claim)}
    pairs = {(row, places[i]) for row, mine in enumerate(nearby) for i in mine if i in places}
    pairs.update(_likest(vectors, len(claims)))
    if night.uses("graph"):
        pairs.update(_sharing_a_rare_term(nodes), _written_just_before(claims))
    graph = nx.empty_graph(len(nodes))
    rare_topics = _rare_topics(nodes)
    for a, b in sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}):
        weight = float(vectors[a] @ vectors[b]) + (
            _bonus(nodes[a], nodes[b], rare_topics) if night.uses("graph") else 0
        )
        # A vague note may share nothing with the fact that it is about.
        if weight >= LEAST_EDGE or (a < len(claims) and claims[a].is_vague):
            graph.add_edge(a, b, weight=weight)
    return TopicGraph(nodes, vectors, graph)
