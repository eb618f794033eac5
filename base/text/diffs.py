"""A diff of two texts, word by word."""

import difflib
import re
from typing import Literal

Change = tuple[Literal["same", "removed", "added"], str]


def word_diff(before: str, after: str) -> tuple[Change, ...]:
    old, new = (re.findall(r"[\u3040-\u9fff]|\w+|\s+|.", text) for text in (before, after))
    changes: list[Change] = []
    matcher = difflib.SequenceMatcher(str.isspace, old, new, autojunk=len(old) > 2000)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        changes += [("same", gone)] if tag == "equal" else [("removed", gone), ("added", come)]
    return tuple(change for change in changes if change[1])
