"""Entries as claims: an entry that states two facts gives two, and its asides give none."""

import math
import re
from collections.abc import Sequence

from ...base.text import sentences
from ...base.text.terms import content_terms
from ...memory.records import Entry
from ..ask.asker import Asker
from ..night import Claim, Night
from . import chatty

# Cutting wrongly loses meaning, while not cutting costs only tidiness.
_SURELY_NEW_FACT = 0.85
_SURELY_CHATTER, _CHATTER_IN_A_CHAT = 0.9, 0.6
_STANDS_ALONE, _IS_DIARY = 0.8, 0.05
_CHARACTERS_PER_TOKEN = 3
_LEAST_TERMS = 2
_JOTTING = 250
_PAST = re.compile(r"(?i)\b(?:was|were|had|did|came|went|got|broke|took|left|kept|made|[a-z]{2,}[^e\W]ed)\b")
_PRESENT = re.compile(r"(?i)\b(?:is|are|be|been|gets?|must|should|will|can|never|always|now|also|btw|separately)\b")


def _tells_the_story(entry: Entry, part: str) -> bool:
    """In a jotted note, a later sentence in the past tense is how the fact came about, and not another fact."""
    return len(entry.content) <= _JOTTING and bool(_PAST.search(part)) and not _PRESENT.search(part)


def _groups(asker: Asker, entry: Entry, parts: list[str], *, is_chat: bool) -> list[str]:
    """The parts without their chatter, joined wherever one goes on with the last."""
    stripped = [part.strip() for part in parts]
    cases = [((" ".join(stripped[max(0, i - 2) : i]), part), [entry.id]) for i, part in enumerate(stripped)]
    groups: list[str] = []
    for part, answer in zip(parts, asker.opine("piece", cases), strict=True):
        fact, _, chatter = map(math.exp, answer)
        if chatter < (_CHATTER_IN_A_CHAT if is_chat else _SURELY_CHATTER):
            starts = fact >= _SURELY_NEW_FACT and not _tells_the_story(entry, part)
            if not groups or (starts and min(len(content_terms(text)) for text in (part, groups[-1])) >= _LEAST_TERMS):
                groups.append("")
            groups[-1] += part
    return groups


def _standing(asker: Asker, entry: Entry, groups: list[str]) -> list[str]:
    """A group that is no fact by itself rejoins its neighbour, or goes if it is only an opening remark."""
    answers = asker.opine("lasting", [((sentences.standalone(group),), [entry.id]) for group in groups])
    facts, opening = list[str](), ""
    for group, (lasting, _) in zip(groups, answers, strict=True):
        if math.exp(lasting) >= _STANDS_ALONE:
            facts.append(opening + group)
            opening = ""
        elif facts:
            facts[-1] += group
        elif math.exp(lasting) >= _IS_DIARY:
            opening += group
    return facts or ["".join(groups)]


def _claims(night: Night, entry: Entry) -> list[Claim]:
    if entry.verbatim or night.panel is None:
        return [Claim(entry, entry.content)]
    if len(entry.content) > night.settings.context_tokens * _CHARACTERS_PER_TOKEN:
        reason = (
            f"At {len(entry.content):,} characters it is too long for the model's context; split it, "
            "`preserve` it or raise the context_tokens setting."
        )
        return [Claim(entry, entry.content, failed=reason)]
    asker, parts = night.panel.asker, sentences.statements(entry.content)
    if len(parts) == 1 or asker.opinion is None or "```" in entry.content:
        return [Claim(entry, entry.content)]
    is_chat = chatty.is_chat(entry.content)
    parts = (is_chat and chatty.told(entry.content)) or parts
    groups = _groups(asker, entry, parts, is_chat=is_chat) or ["".join(parts)]
    facts = _standing(asker, entry, groups) if len(groups) > 1 else groups
    if facts == [entry.content]:
        return [Claim(entry, entry.content)]
    whole = entry.content if len(facts) == 1 and len(entry.content) <= _JOTTING and not is_chat else None
    return [Claim(entry, sentences.standalone(fact), in_context=whole) for fact in facts]


def split(night: Night, entries: Sequence[Entry]) -> list[Claim]:
    return [claim for entry in entries for claim in _claims(night, entry)]
