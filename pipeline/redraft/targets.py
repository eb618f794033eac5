"""Which core a redrafted operation should aim at."""

import re
from collections.abc import Collection

from ...base.text import sentences
from ...base.text.terms import content_terms, share
from ...memory.records import Core, cores
from ..ask.panel import Finding
from ..night import Claim
from .denial import Denial
from .nearby import compared, cores_near

_NEGATIVE = re.compile(r"(?i)\b(?:not|no|nothing|wrong|leave|alone|fine|unrelated|still)\b|n't")


def faulted(denial: Denial) -> set[str]:
    """Targets that the chain's earlier critiques turned down."""
    turned_down = [each for each in denial.earlier if each.repairs[0] in ("retarget", "to_new_core")]
    return {core_id for each in turned_down for core_id in each.operation.target_ids}


def choose(denial: Denial, claim: Claim, excluded: Collection[str]) -> tuple[Core, Finding] | None:
    """The core that the critique names, else the one that the claim and the critique point to together."""
    night, operation = denial.night, denial.operation

    def usable(core: Core) -> bool:
        return (core.status, core.flagged, core.scope) == ("current", None, operation.scope) and core.id not in excluded

    parts = sentences.clauses(operation.critique or "")
    named = [core for token, core in denial.named.items() if usable(core)]
    favoured = [
        core
        for token, core in denial.named.items()
        if usable(core) and any(token in p and not _NEGATIVE.search(p) for p in parts)
    ]
    own = [core for core in cores.by_ids(night.ledger, operation.target_ids) if usable(core)]
    options = (
        favoured
        or named
        or [
            core
            for core in {c.id: c for c in own + cores_near(night, operation, [claim.text, denial.critique])}.values()
            if usable(core)
        ]
    )
    said = (
        " ".join(part for part in sentences.clauses(denial.critique) if not _NEGATIVE.search(part)) or denial.critique
    )
    scored = []
    for core in options:
        likeness, finding = compared(night, claim, core)
        described, theirs = night.index.embedder.embed([said, core.content])
        pointed = float(described @ theirs) + share(content_terms(core.content), content_terms(said))
        scored.append(
            (likeness + 0.7 * pointed + 0.6 * (1 - finding.chances["different"]) + 0.3 * (core in own), core, finding)
        )
    return max(scored, key=lambda each: each[0])[1:] if scored else None
