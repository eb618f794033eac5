"""Long-term memory and redrafts, held against a scenario's labels."""

import re
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from ...base.text.terms import overlap
from ...memory.records import Core, Operation

_RESAMPLES = 1000


def mentions(text: str, phrase: str) -> bool:
    """Ignoring case. A number is not found inside a longer one."""
    digit_before = r"(?<!\d)(?<!\d\.)" * phrase[0].isdigit()
    digit_after = r"(?!\d|\.\d)" * phrase[-1].isdigit()
    return bool(re.search(f"(?i){digit_before}{re.escape(phrase)}{digit_after}", text))


def grade(notes: Mapping[str, Mapping[str, Any]], cores: Sequence[Core]) -> list[tuple[str, str]]:
    """A grade and a text for each current core, and for each true fact that has none."""
    outdated = {note["replaces"] for note in notes.values()}
    # A retraction must outdate its fact, and needs no core of its own.
    needless = outdated | {note["fact"] for note in notes.values() if note.get("kind") == "retraction"} | {None}
    unstated = {note["fact"]: note["content"] for note in notes.values() if note["fact"] not in needless}
    graded, retired = [], set()
    for core in cores:
        faithful = [notes[i] for i in core.source_ids if all(mentions(core.content, key) for key in notes[i]["keys"])]
        note = max(faithful, key=lambda note: overlap(note["content"], core.content), default=None)
        if core.status == "superseded":
            retired.add(note and note["fact"])
        elif note is None or note["fact"] is None:
            graded.append(("noise" if note else "unfaithful", core.content))
        elif note["fact"] in outdated:
            graded.append(("stale", core.content))
        else:
            graded.append(("right" if unstated.pop(note["fact"], None) else "duplicate", core.content))
    return graded + [("wrongly_retired" if fact in retired else "missing", text) for fact, text in unstated.items()]


def says_what_it_should(case: Mapping[str, Any], texts: Sequence[str]) -> bool:
    """Each group of `says` stands in one core, no core has a term of `never`, and none is too long."""

    def has(text: str, term: str) -> bool:
        return any(mentions(text, form) for form in term.split("|"))

    def is_said(group: Sequence[str]) -> bool:
        return any(all(has(text, term) for term in group) for text in texts)

    def is_fit(text: str) -> bool:
        return len(text) <= (case["max_chars"] or len(text)) and not any(has(text, term) for term in case["never"])

    return all(map(is_said, case["says"])) and all(map(is_fit, texts))


def is_right(operation: Operation, notes: Mapping[str, Mapping[str, Any]], target: Core | None) -> bool:
    """Whether a whole operation does what the labels of its notes call for."""
    stating = [notes[i] for i in operation.source_ids]
    known = {notes[i]["fact"] for i in target.source_ids} if target else set()
    text = operation.restated or (target.content if target and operation.kind == "attach" else operation.content)
    facts = {note["fact"] for note in stating}
    outdated = {notes[source.entry_id]["replaces"] for source in operation.sources} - {None}
    if operation.kind == "retire":
        return bool(outdated & known)
    keeps_keys = any(all(mentions(text, key) for key in note["keys"]) for note in stating)
    if None in facts or len(facts) > 1 or not keeps_keys:
        return False
    if operation.kind == "attach":
        return facts <= known
    if operation.kind == "supersede":
        return bool(outdated & known)
    cited = {notes[source.entry_id]["fact"] for source in operation.sources}
    earlier = list(notes)[: min(map(list(notes).index, operation.source_ids))]
    return outdated <= cited and not any(notes[i]["fact"] in facts for i in earlier)


def with_interval(hits: Sequence[bool], *, as_f1: bool) -> tuple[float, float, float]:
    """The share of hits, or the F1 that they amount to, with a 95% bootstrap interval.

    F1 follows from the share because each miss is one false core, or one fact without a core.
    """
    if not hits:
        return 0.0, 0.0, 0.0
    resampled = np.random.default_rng(0).binomial(len(hits), np.mean(hits), _RESAMPLES) / len(hits)
    shares = np.array([np.mean(hits), *np.quantile(resampled, [0.025, 0.975])])
    score, low, high = (2 * shares / (1 + shares) if as_f1 else shares).round(3).tolist()
    return score, low, high


def obeys(redrafted: Sequence[Operation], expected: Sequence[Mapping[str, Any]]) -> bool:
    def meets(operation: Operation, wanted: Mapping[str, Any]) -> bool:
        text = operation.content
        return (
            (operation.kind, operation.target_id) == (wanted["kind"], wanted["target"])
            and all(mentions(text, phrase) for phrase in wanted["contains"])
            and not any(mentions(text, phrase) for phrase in wanted["lacks"])
            and len(text) <= (wanted["max_chars"] or len(text))
        )

    return len(redrafted) == len(expected) and any(
        all(map(meets, order, expected)) for order in permutations(redrafted)
    )
