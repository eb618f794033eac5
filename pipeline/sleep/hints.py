"""Matching a brief's hints to claims, by meaning."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...base.text.terms import content_terms, share
from ...memory.records import Brief
from ..night import Night
from .facts import Claim
from .graph import TopicGraph

_MATCH = 0.45
# A claim that is this close counts too when its topic as a whole matches.
_MATCH_IN_TOPIC = 0.33


def _strengths(night: Night, graph: TopicGraph, claims: Sequence[Claim], hint: str) -> list[float]:
    vector, terms = night.index.embedder.embed([hint])[0], content_terms(hint)
    members = defaultdict(list)
    for claim in claims:
        members[graph.topic(claim)].append(graph.vector(claim))
    centres = {topic: np.sum(vectors, axis=0) for topic, vectors in members.items()}
    strengths = []
    for claim in claims:
        likeness, centre = float(graph.vector(claim) @ vector), centres[graph.topic(claim)]
        labels = content_terms(claim.entry.topic or "")
        if terms and share(terms, content_terms(claim.text) | labels) == 1:
            likeness = max(likeness, _MATCH + 0.1)
        elif likeness >= _MATCH_IN_TOPIC and centre @ vector >= _MATCH * np.linalg.norm(centre):
            likeness = max(likeness, _MATCH)
        strengths.append(likeness)
    return strengths


def match(
    night: Night, graph: TopicGraph, claims: Sequence[Claim], briefs: Sequence[Brief]
) -> dict[Claim, tuple[bool, str]]:
    """For each claim that a hint is about: whether the closest such hint promotes it, and that hint's brief."""
    best: dict[Claim, float] = {}
    matched = {}
    for brief in briefs:
        for promotes, hints in ((False, brief.noise_hints), (True, brief.promote_hints)):
            for hint in hints:
                for claim, strength in zip(claims, _strengths(night, graph, claims, hint), strict=True):
                    if strength >= best.get(claim, _MATCH):
                        best[claim], matched[claim] = strength, (promotes, brief.id)
    return matched
