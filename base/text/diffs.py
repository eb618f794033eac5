"""How two texts differ, word by word."""

import difflib
import re
from typing import Literal

from .literals import absent
from .terms import STOP_WORDS, content_terms, is_negated, words

Change = tuple[Literal["same", "removed", "added"], str]


def word_diff(before: str, after: str) -> tuple[Change, ...]:
    old, new = (re.findall(r"[\u3040-\u9fff]|\w+|\s+|.", text) for text in (before, after))
    changes: list[Change] = []
    matcher = difflib.SequenceMatcher(str.isspace, old, new, autojunk=len(old) > 2000)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        changes += [("same", gone)] if tag == "equal" else [("removed", gone), ("added", come)]
    return tuple(change for change in changes if change[1])


def inserted(before: str, after: str) -> str:
    """The words that were put in past the start, if nothing else differs."""
    old, new = words(before), words(after)
    found, kept = [], 0
    for word in new:
        if old[kept : kept + 1] == [word]:
            kept += 1
        else:
            found.append(word)
    return " ".join(found) if kept == len(old) and old[:1] == new[:1] else ""


def phrases_only_in(text: str, other: str) -> list[str]:
    """The runs of words that say something which the other text does not."""
    known = content_terms(other)
    lacking = absent(text, other)
    negations = set() if is_negated(other) else set(filter(is_negated, text.split()))
    runs: list[list[str]] = [[]]
    for token in text.split():
        terms = content_terms(token)
        if terms - known or token in negations or any(literal in token for literal in lacking):
            runs[-1].append(token)
        elif terms and runs[-1]:
            runs.append([])
        elif runs[-1]:
            runs[-1].append(token)
    for run in runs:
        while run and run[-1].lower() in STOP_WORDS and run[-1] not in negations:
            run.pop()
    return [" ".join(run).rstrip(".,;:") for run in runs if run]
