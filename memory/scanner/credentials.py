"""Secrets, found by their format or by the place where they stand."""

from collections.abc import Iterator

from . import formats, places
from .finding import Finding


def find(text: str) -> Iterator[Finding]:
    """Where several rules match one secret, the one that starts first names it."""
    reached = 0
    for rule, start, end in sorted([*formats.find(text), *places.find(text)], key=lambda found: found[1]):
        if end > reached:
            yield Finding("credential", rule, start, end, text[start:end])
            reached = end
