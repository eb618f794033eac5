"""What the judge's adapters learn from: the labelled rows, and what follows from them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import rows

from nightcap.base.text.sentences import sentences
from nightcap.base.text.terms import content_terms, share
from nightcap.memory.search.vectors import Embedder
from nightcap.models.boundary import Question
from nightcap.pipeline.tuning import labelled

# Parts 60 to 79 are for the writer alone: a round on their stories had the judge take changes for status.
PLAIN_PARTS, HARD_PARTS = range(50), range(50, 60)
CLOSE_PARTS = (range(80, 90), range(90, 100))
"""One range for each epoch."""
PASSING_PARTS = range(100, 110)
CLOSE_SEEN_AGAIN = 0.12
# The shares of the plain parts' examples that the later rounds see.
SEVERAL_SEEN, MESSY_SEEN, OTHERS_SEEN, SEEN_AGAIN = 0.6, 0.35, 0.09, 0.25
CHANGES = ("replaces", "amends")
FACT = ("clean", "messy", "several", "fragment")
# A coarse label allows any of the finer answers.
ALLOWED = {
    "changes": CHANGES,
    "changed": (*CHANGES, "retracts"),
    "repeats": ("same", "adds"),
    "more": ("adds", "different"),
    "exception": ("different",),
    "sibling": ("different",),
    "unrelated": ("different",),
    "lasting": FACT,
    "chatter": ("guess", "plan", "status"),
}


@dataclass(frozen=True)
class Example:
    question: Question
    texts: tuple[str, ...]
    answers: tuple[str, ...]
    """Any of these is right."""


Weighted = tuple[float, Example]
"""With the chance that one epoch sees it."""


def _pair(later: str, earlier: str, label: str) -> Example:
    return Example("relation", (later, earlier), ALLOWED.get(label, (label,)))


def _note(text: str, label: str) -> Example:
    return Example("lasting", (text,), ALLOWED.get(label, (label,)))


def _statement(note: rows.Row) -> str | None:
    """The one core that the note would make by itself."""
    says = [note["text"]] if note.get("form") == "clean" else note.get("says", [])
    return says[0] if len(says) == 1 else None


def _is_vague(note: rows.Row) -> bool:
    return note.get("form") == "fragment" or note["rel"] == "retracts"


def _of_note(note: rows.Row, chance: float) -> Iterator[Weighted]:
    if "kind" in note:
        label = note.get("form", "lasting") if note["kind"] == "lasting" else note["kind"]
        label = "several" if label == "messy" and len(note.get("says", [])) > 1 else label
        yield chance if label in ("clean", "messy") else 0.9, _note(note["text"], label)
    if note.get("kind") == "lasting" and len(note.get("says", [])) == 1:
        yield 0.08, _pair(note["text"], note["says"][0], "same")
        yield 0.1, _note(note["says"][0], "clean")


def _of_revision(note: rows.Row, core: str) -> Iterator[Weighted]:
    """The questions that check a revised core: does it hold the note, and all that was to be kept?"""
    yield 0.15, _pair(note["text"], note["out"], "same")
    if note["rel"] == "adds":
        yield 0.3, _pair(core, note["out"], "same")
        yield 0.15, _pair(note["out"], core, "adds")
    else:
        yield 0.15, _pair(note["out"], core, "replaces")


def _of_family(family: rows.Row) -> Iterator[Weighted]:
    core, first = family["core"], family.get("first")
    yield 0.25, _note(core, "clean")
    if first:
        yield 0.5, _note(first, "messy")
        yield 0.25, _pair(first, core, "same")
    siblings = [_statement(note) for note in family["notes"] if note["rel"] == "sibling" and _statement(note)]
    for note in family["notes"]:
        text, relation = note["text"], note["rel"]
        yield from _of_note(note, 0.3)
        if relation == "none":
            continue
        yield 0.5 if relation == "changes" else 1.0, _pair(text, core, relation)
        if len(note.get("says", [])) == 1:
            yield 0.12, _pair(note["says"][0], core, relation)
        if note.get("out"):
            yield from _of_revision(note, core)
        if first:
            # A core keeps its story where no wording passed.
            yield 0.06, _pair(text, first, {"same": "repeats", "adds": "repeats"}.get(relation, relation))
        if relation in ("same", "sibling") and _statement(note):
            yield 0.15, _pair(first or core, _statement(note), "repeats" if relation == "same" else relation)
        if siblings and relation in ("same", *CHANGES) and not _is_vague(note):
            yield 0.1, _pair(text, siblings[0], "different")


def _of_neighbours(families: list[rows.Row], embedder: Embedder, chance: Random) -> Iterator[Weighted]:
    """Each note, or a core that has none, against a near core of its project that it does not bear on."""
    projects = defaultdict(list)
    for family in families:
        projects[family.get("project")].append(family)
    for project, members in projects.items():
        vectors = embedder.embed([family["core"] for family in members])
        # Outside a project, the very nearest other core may be the same fact by chance.
        nearest = (-vectors @ vectors.T).argsort()[:, 1:4] if project else (-vectors @ vectors.T).argsort()[:, 2:4]
        for family, near in zip(members, nearest, strict=True):
            if not family["notes"]:
                for chance_seen, other in zip((1.0, 0.6, 0.3), near, strict=False):
                    yield chance_seen, _pair(family["core"], members[other]["core"], "different")
            for note in family["notes"]:
                if note["rel"] != "none" and len(near):
                    other = members[chance.choice([near[0], *near])]["core"]
                    yield 0.5 if _is_vague(note) else 0.25 if project else 0.05, _pair(note["text"], other, "different")


def _of_short_notes(embedder: Embedder, seed: int) -> Iterator[Weighted]:
    """The set that calibration shares. Its repeats often add a reason, so they may count as adding."""
    for pair in (*labelled.pairs("train", embedder, seed), *labelled.plain_pairs("train", Random(seed))):
        relation = "repeats" if pair.relation == "same" else pair.relation
        yield 0.25 if relation == "different" else 0.55, _pair(pair.later, pair.earlier, relation)
    for case in labelled.lasting_cases("train"):
        yield 0.25 if case.answer == "lasting" else 0.5, _note(case.texts[0], case.answer)


def _of_story(text: str, statements: list[str]) -> Iterator[Weighted]:
    """A sentence that a story's lesson has nothing of is not a fact by itself."""
    said = content_terms(" ".join(statements))
    for sentence in sentences(text) if said and text.isascii() else ():
        if len(content_terms(sentence)) >= 4 and len(content_terms(sentence) & said) <= 1:
            yield 0.15, _note(sentence.strip(), "chatter")


def _of_wordings(text: str, statements: list[str], chance: Random) -> Iterator[Weighted]:
    """The question that checks a distilled note: does this one statement, or sentence, hold all that lasts in it?"""
    if len(statements) > 1:
        yield 0.8, _pair(text, chance.choice(statements), "adds")
    elif statements and len(sentences(text)) > 1:
        lesson = content_terms(statements[0])
        for sentence in map(str.strip, sentences(text)):
            held = share(lesson, content_terms(sentence))
            if held >= 0.85:
                yield 0.3, _pair(text, sentence, "same")
            elif held <= 0.55 and len(content_terms(sentence)) >= 4:
                yield 0.25 if held >= 0.25 else 0.04, _pair(text, sentence, "more")


def _varied(text: str, chance: Random) -> str:
    """A sleep compares jotted notes with worded cores, so a full stop or a backtick must not matter."""
    text = text.rstrip(".") if chance.random() < 0.12 else text
    return text.replace("`", "") if chance.random() < 0.15 else text


def about_notes(embedder: Embedder, seed: int, parts: range = PLAIN_PARTS) -> list[Example]:
    chance, families = Random(seed), rows.read("families", parts)
    found = list(_of_short_notes(embedder, seed)) if parts == PLAIN_PARTS else []
    found += _of_neighbours(families, embedder, chance)
    for family in families:
        found += _of_family(family)
        if family.get("first"):
            found += _of_wordings(family["first"], [family["core"]], chance)
    for note in rows.read("notes", parts):
        found += _of_note(note, 0.6)
        found += _of_story(note["text"], note.get("says", []))
        found += _of_wordings(note["text"], note.get("says", []), chance)
    chosen = [example for weight, example in found if chance.random() < weight]
    return [Example(e.question, tuple(_varied(text, chance) for text in e.texts), e.answers) for e in chosen]


def about_kinds(embedder: Embedder, seed: int) -> list[Example]:
    """A round on notes of one fact and of several, with a little of all else."""
    chance = Random(seed)
    shares = {("several",): SEVERAL_SEEN, ("messy",): MESSY_SEEN}
    return [each for each in about_notes(embedder, seed) if chance.random() < shares.get(each.answers, OTHERS_SEEN)]


def _seen_again(embedder: Embedder, parts: range, chance: Random) -> list[Example]:
    """Enough of an earlier round that none of it is forgotten."""
    found = about_notes(embedder, chance.getrandbits(32), parts)
    return [each for each in found if chance.random() < (SEVERAL_SEEN if each.answers == ("several",) else SEEN_AGAIN)]


def about_hard_notes(embedder: Embedder, seed: int) -> list[Example]:
    """A round on repeats and changes in quite other words."""
    return _seen_again(embedder, PLAIN_PARTS, Random(seed)) + about_notes(embedder, seed, HARD_PARTS)


def about_close_notes(embedder: Embedder, seed: int) -> list[Example]:
    """A round on edited lines, oblique changes, and separate facts on one narrow subject."""
    chance = Random(CLOSE_PARTS[seed].start)
    again = _seen_again(embedder, PLAIN_PARTS, chance) + _seen_again(embedder, HARD_PARTS, chance)
    return again + about_notes(embedder, seed, CLOSE_PARTS[seed])


def about_passing_notes(embedder: Embedder, seed: int) -> list[Example]:
    """The round before it has few notes that do not last or name no subject, and leaves the judge slow to see them."""
    chance = Random(PASSING_PARTS.start)
    again = _seen_again(embedder, PLAIN_PARTS, chance) + _seen_again(embedder, HARD_PARTS, chance)
    for parts in CLOSE_PARTS:
        again += [each for each in about_notes(embedder, parts.start, parts) if chance.random() < CLOSE_SEEN_AGAIN]
    return again + about_notes(embedder, seed, PASSING_PARTS)


def about_critiques(embedder: Embedder, seed: int) -> list[Example]:
    found = [row for row in (*rows.read("critiques"), *rows.read("redrafts")) if "repair" in row]
    chance = Random(seed)
    return [Example("repair", (_varied(row["critique"], chance),), (row["repair"],)) for row in found]
