"""The cores near a statement, and how the judge relates it to them."""

from collections.abc import Collection

from ...memory.records import Core, Operation, cores
from ..ask.panel import Finding
from ..night import Claim, Fact, Night
from ..sleep import judge

_CANDIDATES = 4
_LEAST_LIKENESS = 0.15


def cores_near(night: Night, operation: Operation, texts: list[str]) -> list[Core]:
    found = night.index.nearest(night.index.embedder.embed(texts), [("current", operation.scope)], _CANDIDATES)
    near = cores.by_ids(night.ledger, {i for each in found for i, likeness in each if likeness >= _LEAST_LIKENESS})
    return [core for core in near if core.paths == operation.paths]


def compared(night: Night, claim: Claim, core: Core) -> tuple[float, Finding]:
    mine, theirs = night.index.embedder.embed([claim.text, core.content])
    return float(mine @ theirs), judge.compare(night, claim, core, float(mine @ theirs))


def placed(night: Night, operation: Operation, claim: Claim, excluded: Collection[str] = ()) -> judge.Comparison | None:
    """The core that the judge would attach this claim to, or supersede with it."""
    options = [core for core in cores_near(night, operation, [claim.text]) if core.id not in excluded]
    made = [judge.Comparison(Fact([[core]]), core, compared(night, claim, core)[1]) for core in options]
    return max((c for c in made if c.relation != "different"), key=lambda c: c.chance(c.relation), default=None)
