"""The facts in an operation that a reviewer says holds several."""

import math
import re

from ...base.text import sentences
from ...base.text.terms import content_terms
from ..night import Claim
from ..sleep import diary, judge
from .denial import Denial

_SEAM = re.compile(r"(?i)(?:and|but|while|whereas|plus)\b")
_COUNTS = {"three": 3, "3": 3, "four": 4, "4": 4}


def _roles(denial: Denial, parts: list[str]) -> list[tuple[float, ...]]:
    """For each part, the chances that it starts a fact, goes on with one, or is chatter."""
    if denial.asker.opinion is None:
        return [(0.6, 0.4, 0.0)] * len(parts)
    cases = [(("".join(parts[max(0, i - 2) : i]).strip(), part.strip()), denial.quoted) for i, part in enumerate(parts)]
    return [tuple(map(math.exp, answer)) for answer in denial.asker.opine("piece", cases)]


def _by_sentence(denial: Denial, text: str) -> list[str]:
    parts, groups = sentences.statements(text), [""]
    for part, (fact, more, chatter) in zip(parts, _roles(denial, parts), strict=True):
        if chatter < 0.8 or len(parts) == 1:
            if fact > more and len(content_terms(groups[-1])) >= 2:
                groups.append("")
            groups[-1] += part
    return [group for group in groups if group] or [text]


def _likeliest_cut(denial: Denial, text: str) -> tuple[float, list[str]]:
    parts, cuts = sentences.clauses(text), [(0.0, [text])]
    for at in range(1, len(parts)):
        halves = ["".join(parts[:at]), "".join(parts[at:])]
        ends = halves[0].rstrip()[-1]
        seam = (
            1.0 if ends in ".;!。；" else 0.5 + 0.2 * (ends == ",") if _SEAM.match(halves[1]) else 0.1 * (ends in ",，")
        )
        if seam and (least := min(len(content_terms(half)) for half in halves)) >= 2:
            starts_fact = _roles(denial, [halves[0], sentences.standalone(halves[1])])[1][0]
            cuts.append((seam + starts_fact + 0.1 * min(least, 4), halves))
    return max(cuts, key=lambda cut: cut[0])


def _grouped(denial: Denial, claims: list[Claim]) -> list[list[Claim]]:
    vectors = dict(zip(claims, denial.night.index.embedder.embed([claim.text for claim in claims]), strict=True))
    groups: list[list[Claim]] = []
    for claim in claims:
        for group in groups:
            if all(other.entry.id != claim.entry.id for other in group):
                finding = judge.compare(denial.night, claim, group[0], float(vectors[claim] @ vectors[group[0]]))
                if finding.chances["same"] >= 0.7:
                    group.append(claim)
                    break
        else:
            groups.append([claim])
    return groups


def divide(denial: Denial) -> list[list[Claim]]:
    """The claims of each fact. Fewer than two facts means that no division was found."""
    wanted = max(
        [
            2,
            *(
                _COUNTS.get(word, 2)
                for word in re.findall(
                    r"(\w+) (?:\w+ )?(?:facts|things|cores|op|memories|rules)", denial.critique.lower()
                )
            ),
        ]
    )
    claims = [
        Claim(c.entry, sentences.standalone(text))
        for c in denial.claims
        for text in _by_sentence(denial, diary.trim(c.text))
    ]
    while claims and len(_grouped(denial, claims)) < wanted:
        cuts = [_likeliest_cut(denial, claim.text) for claim in claims]
        at = max(range(len(claims)), key=lambda i: cuts[i][0])
        if not cuts[at][0]:
            break
        claims[at : at + 1] = [Claim(claims[at].entry, sentences.standalone(half)) for half in cuts[at][1]]
    groups = _grouped(denial, claims)
    return groups if len(groups) > 1 else [[claim] for claim in claims]
