"""Which core a redrafted operation should aim at."""

from collections.abc import Collection

from ...base.text.terms import content_terms, share
from ...memory.records import Core, Operation, cores
from ..night import Night
from ..sleep import compare, relate
from ..sleep.compare import Comparison
from ..sleep.facts import Claim, Fact, Value
from . import reading
from .denial import Denial

_CANDIDATES = 4
_LEAST_LIKENESS = 0.15
_UNRELATED, _POINTED_AT = 0.9, 0.4
# Beside the claim's own likeness to a core: the critique's pointing at it, the judge's view, and being the target.
_POINTED_WEIGHT, _RELATED_WEIGHT, _TARGET_WEIGHT = 0.7, 0.6, 0.3


def _near(night: Night, operation: Operation, texts: list[str]) -> list[Core]:
    close = set()
    for found in night.index.nearest(night.index.embedder.embed(texts), [("current", operation.scope)], _CANDIDATES):
        close |= {core_id for core_id, likeness in found if likeness >= _LEAST_LIKENESS}
    return [core for core in cores.by_ids(night.ledger, close) if core.paths == operation.paths]


def _compared(denial: Denial, claim: Claim, core: Core) -> Comparison:
    return compare.compare(denial.night, claim, Fact([Value.of(core)], drafted_in=(denial.operation.id,)))


def placed(denial: Denial, claim: Claim, excluded: Collection[str]) -> Comparison | None:
    """The core that the judge would attach this claim to, or supersede with it."""
    operation = denial.operation
    near = [core for core in _near(denial.night, operation, [claim.text]) if core.id not in excluded]
    # A passing rule and a standing one leave each other alone.
    made = [_compared(denial, claim, core) for core in near if bool(core.ends_at) == bool(operation.ends_at)]
    related = [each for each in made if each.relation != "different"]
    return max(related, key=lambda each: each.chance(each.relation), default=None)


def faulted(denial: Denial) -> set[str]:
    """Targets that the chain's earlier critiques turned down."""
    found: set[str] = set()
    for each in denial.earlier:
        asked = reading.main(each)
        if asked and asked.repair in ("retarget", "to_new_core"):
            found.update(each.operation.target_ids)
    return found


def pointed_at(denial: Denial, text: str) -> float:
    """How much the critique speaks of this text."""
    return relate.likeness(denial.night, denial.critique, text) + share(
        content_terms(text), content_terms(denial.critique)
    )


def choose(denial: Denial, claim: Claim, excluded: Collection[str]) -> Comparison | None:
    """The core that the critique names, else the one that the claim and the critique point to together."""
    night, operation = denial.night, denial.operation

    def usable(found: Collection[Core]) -> list[Core]:
        current = [
            core for core in found if (core.status, core.flagged, core.scope) == ("current", None, operation.scope)
        ]
        return [core for core in current if core.id not in excluded]

    def merit(comparison: Comparison) -> float:
        return (
            relate.likeness(night, claim.text, comparison.fact.text)
            + _POINTED_WEIGHT * pointed_at(denial, comparison.fact.text)
            + _RELATED_WEIGHT * (1 - comparison.chance("different"))
            + _TARGET_WEIGHT * (comparison.fact.core == denial.target)
        )

    own = [denial.target] if denial.target else []
    options = usable(denial.named_others) or usable(denial.named.values())
    options = options or usable([*own, *_near(night, operation, [claim.text, denial.critique])])
    return max((_compared(denial, claim, core) for core in options), key=merit, default=None)


def is_unrelated(denial: Denial, found: Comparison) -> bool:
    """Neither the judge nor the critique ties the operation to this core."""
    is_pointed_at = bool(denial.named) or pointed_at(denial, found.fact.text) >= _POINTED_AT
    return found.chance("different") >= _UNRELATED and not is_pointed_at
