"""The model-labelled set that ships with Nightcap, split by project so that no project is on both sides."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Literal

from ...memory.search.vectors import Embedder

Part = Literal["train", "calibrate", "test"]
"""The adapter learns from `train`, weights are fitted on `calibrate`, and figures come from `test`."""

_FOLDER = Path(__file__).with_name("data")
_LOOK_ALIKES = 2


@dataclass(frozen=True)
class Pair:
    earlier: str
    later: str
    relation: str
    kind: str = ""
    language: str = "en"


@dataclass(frozen=True)
class Case:
    """Texts, and the right answer to one of the second opinion's questions about them."""

    texts: tuple[str, ...]
    answer: str


def rows(kind: str, part: Part | None = None) -> list[dict[str, Any]]:
    found = [
        json.loads(line)
        for file in sorted(_FOLDER.glob(f"{kind}/*.jsonl"))
        for line in file.read_text(encoding="utf-8").splitlines()
    ]
    return [row for row in found if part in (None, row["part"])]


def notes_of(project: dict[str, Any]) -> list[dict[str, Any]]:
    return [note for night in project["nights"] for note in night]


def _project_pairs(project: dict[str, Any], embedder: Embedder, chance: Random) -> Iterator[Pair]:
    """What a sleep would ask: each note against the fact it repeats or changes, and its nearest others."""
    notes = [note for note in notes_of(project) if note["fact"]]
    vectors = embedder.embed([note["content"] for note in notes])
    replaces = {note["fact"]: note["replaces"] for note in notes if note["replaces"]}
    stated: dict[str, list[int]] = {}
    for position, note in enumerate(notes):
        fact = note["fact"]
        wording = {seen: chance.choice(positions) for seen, positions in stated.items()}
        outdated = {replaces.get(seen) for seen in (*stated, fact)}
        others = [i for seen, i in wording.items() if seen != fact and seen not in outdated]
        others.sort(key=lambda i: -float(vectors[i] @ vectors[position]))
        related = [(wording.get(fact), "same"), (wording.get(replaces.get(fact, "")), "changed")]
        for other, relation in related + [(i, "different") for i in others[:_LOOK_ALIKES]]:
            if other is not None:
                yield Pair(notes[other]["content"], note["content"], relation, note["kind"], project["language"])
        stated.setdefault(fact, []).append(position)


def pairs(part: Part, embedder: Embedder, seed: int = 0) -> list[Pair]:
    """The seed picks which of a fact's notes stands for it."""
    chance = Random(seed)
    found = [Pair(r["earlier"], r["later"], r["relation"], r["kind"], r["language"]) for r in rows("pairs", part)]
    for project in rows("projects", part):
        found += _project_pairs(project, embedder, chance)
    return found


def plain_pairs(part: Part, chance: Random) -> Iterator[Pair]:
    """The labelled pairs are hard on purpose. These are the everyday ones: another number, and an unrelated fact."""
    for project in rows("projects", part):
        notes = [note for note in notes_of(project) if note["fact"]]
        replaces = {note["fact"]: note["replaces"] for note in notes if note["replaces"]}
        changing = {*replaces, *replaces.values()}
        for note in notes:
            text, other = note["content"], chance.choice(notes)
            figures = re.findall(r"\b\d+\b", text)
            if len(figures) == 1 and any(figures[0] in key for key in note["keys"]) and chance.random() < 0.7:
                new = str(int(figures[0]) + chance.randint(1, max(3, int(figures[0]))))
                yield Pair(text, re.sub(r"\b\d+\b", new, text), "changed")
            both = {note["fact"], other["fact"]}
            if len(both) == 2 and not both <= changing and chance.random() < 0.4:
                yield Pair(other["content"], text, "different")


def lasting_cases(part: Part) -> list[Case]:
    notes = [note for project in rows("projects", part) for note in notes_of(project)]
    labels = [(note["content"], note["fact"]) for note in notes]
    labels += [(row["content"], row["lasting"]) for row in rows("notes", part)]
    return [Case((content,), "lasting" if lasting else "chatter") for content, lasting in labels]
