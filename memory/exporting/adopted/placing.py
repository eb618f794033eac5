"""Which section a new core fits best. By shared terms, so that it needs no model."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Generic, TypeVar

from ....base.text.terms import content_terms
from ...records import Core

_TOPIC_IS_HEADING = 100
_TERM_IN_HEADING = 3

Name = TypeVar("Name")


class Sections(Generic[Name]):
    def __init__(self, texts: Iterable[tuple[Name, str, str]]) -> None:
        """Each text comes with its section's name and headings."""
        self._headings: dict[Name, frozenset[str]] = {}
        self._terms: dict[Name, set[str]] = {}
        for name, headings, text in texts:
            self._headings[name] = content_terms(headings.rpartition(" > ")[2])
            self._terms.setdefault(name, set()).update(self._headings[name], content_terms(text))
        self._spread: Counter[str] = Counter()
        for terms in self._terms.values():
            self._spread.update(terms)

    def _fit(self, name: Name, topic: frozenset[str], terms: frozenset[str]) -> float:
        heading = self._headings[name]
        fit = float(_TOPIC_IS_HEADING) if topic and topic == heading else 0.0
        for term in terms & self._terms[name]:
            rarity = math.log(1 + len(self._terms) / self._spread[term])
            fit += rarity * (_TERM_IN_HEADING if term in heading else 1)
        # A long section shares some term with anything.
        return fit / math.log(2 + len(self._terms[name]))

    def best_for(self, core: Core) -> Name | None:
        """None if it shares no term with any."""
        topic = content_terms((core.topic or "").rpartition(" > ")[2])
        terms = topic | content_terms(core.content)
        fits = {name: self._fit(name, topic, terms) for name in self._terms}
        best = max(fits, key=lambda name: fits[name], default=None)
        return best if best is not None and fits[best] else None
