"""What the writer learns from: the labelled rows, put through the templates that a sleep uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import rows

from nightcap.base.text.terms import identifiers, names, numbers
from nightcap.prompts.loader import Messages, Prompts

PROMPTS = Prompts(tuned=True)
# The share of examples that are second tries, and of those with a reason that are told to leave it out.
WITH_KEEP, WITHOUT_REASON = 0.12, 0.15
# Families hold more one-fact notes than the writer needs, and every token costs training time.
FAMILY_NOTES_DISTILLED = 0.3
NO_REASON = " Leave out the reason."
_REASON = re.compile(r"(?<=[\w`])(?:,? because |, since |,? so that |: (?=[a-z]))[^;]*\.$")


@dataclass(frozen=True)
class Example:
    messages: Messages
    reply: str


def _example(template: str, statements: list[str], chance: Random, **values: Any) -> Example:
    reply = "\n".join(statements)
    literals = sorted(identifiers(reply) | names(reply) or numbers(reply))
    keep = chance.sample(literals, min(2, len(literals))) if chance.random() < WITH_KEEP else []
    messages = PROMPTS.render(template, keep=keep, **values).messages
    if template == "word" and not keep and _REASON.search(reply) and chance.random() < WITHOUT_REASON:
        # So that an instruction which a user adds to the template is not ignored.
        messages[0] = ("system", messages[0][1] + NO_REASON)
        reply = "\n".join(_REASON.sub(".", statement) for statement in statements)
    return Example(messages, reply)


def _distilled(note: rows.Row, chance: Random) -> Example:
    return _example("word", note.get("says") or [note["text"]], chance, notes=[note["text"]], fault=None)


def _of_family(family: rows.Row, chance: Random) -> Iterator[Example]:
    if family.get("first"):
        yield _distilled({"text": family["first"], "says": [family["core"]]}, chance)
    for note in family["notes"]:
        if note.get("out"):
            adds = note["rel"] == "adds"
            yield _example("revise", [note["out"]], chance, fact=family["core"], note=note["text"], adds=adds)
        elif note.get("says") and chance.random() < FAMILY_NOTES_DISTILLED:
            yield _distilled(note, chance)


def _redrafted(row: rows.Row, chance: Random) -> Example:
    critiques = [*row.get("earlier", []), row["critique"]]
    shown = {"notes": [row["note"]], "core": row.get("core"), "draft": row["draft"], "critiques": critiques}
    return _example("redraft", row["out"], chance, most_words=None, **shown)


def _kept_up(row: rows.Row, chance: Random) -> Example:
    return _example(row["task"], [row["out"]], chance, fact=row.get("text"), facts=row.get("texts"))


def examples(parts: range) -> list[Example]:
    chance = Random(parts.start)
    found = [_distilled(note, chance) for note in rows.read("notes", parts) if note.get("says")]
    for family in rows.read("families", parts):
        found += _of_family(family, chance)
    found += [_redrafted(row, chance) for row in rows.read("redrafts", parts) if row.get("out")]
    found += [_kept_up(row, chance) for row in rows.read("upkeep", parts)]
    return found
